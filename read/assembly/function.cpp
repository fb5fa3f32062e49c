#include "read/assembly/function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "machine/definition.hpp"
#include "machine/runtime.hpp"
#include "read/assembly/entry.hpp"
#include "read/assembly/statement.hpp"

namespace byconst::assembly {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t longest_function = 10'000;

bool is_fixed_address(const Operand& operand) {
  return operand.kind == Kind::memory && !operand.reg.exists();
}

// Gathers what control can reach. A piece is keyed by its statement or, below 0, by its place among
// those that stand for another file's code.
class Gatherer {
 public:
  explicit Gatherer(const Unit& unit, std::map<std::int64_t, Origin> origins = {})
      : unit_(unit), origins_(std::move(origins)) {}

  Function gather(const Label& entry) && {
    function_.name = entry.name;
    function_.state = unit_.statements[entry.statement].state;
    function_.surroundings.must_return = entry.is_declared;
    for (pending_ = {entry.statement}; !pending_.empty();) {
      const std::size_t index = pending_.extract(pending_.begin()).value();
      if (pieces_.size() == longest_function) {
        throw Error(fmt::format("the function has more than {} instructions", longest_function));
      }
      if (!pieces_.contains(key(index))) read(index);
    }
    if (unit_.lines_between && origins_.empty()) {
      auto origins = unit_.lines_between(unit_.statements[pieces_.lower_bound(0)->first].address,
                                         unit_.statements[pieces_.rbegin()->first].address);
      if (!origins.empty()) return Gatherer(unit_, std::move(origins)).gather(entry);
    }
    for (const auto& [from, to] : arrivals_at_data_) {
      if (!is_end(to))
        pieces_[from].program.push_back(
            stand_in(to, "control runs into data, which is not decoded"));
    }
    join(key(entry.statement));
    add_constants(unit_.statements[entry.statement].section);
    return std::move(function_);
  }

 private:
  struct Piece {
    Program program;
    std::int64_t target = 0;
  };

  static std::int64_t key(std::size_t index) { return static_cast<std::int64_t>(index); }

  Origin origin(std::size_t index) const {
    const auto found = origins_.find(unit_.statements[index].address);
    return found != origins_.end() && found->second.line > 0 ? found->second
                                                             : origin_of(unit_, index);
  }

  // It is known by its operand, the index of the reason.
  Instruction stand_in(std::size_t index, std::string why) {
    Instruction nothing = unit_.isa->match("nop", {}).value();
    nothing.origin = origin(index);
    nothing.hoisted = true;
    nothing.operands.push_back({.value = std::ssize(reasons_)});
    reasons_.push_back(std::move(why));
    return nothing;
  }

  void read(std::size_t index) {
    Piece& piece = pieces_[key(index)];
    Parsed parsed;
    try {
      if (unit_.statements[index].is_data)
        throw Error("control runs into data, which is not decoded");
      const Notation& notation = unit_.isa->definition->notation;
      if (unit_.statements[index].state != function_.state)
        throw Error(fmt::format("this changes between {} and {}", notation.full.name,
                                notation.compact.name));
      parsed = parse_statement(unit_, index);
    } catch (const Error& error) {
      piece.program = {stand_in(index, error.what())};
      return;
    }
    piece.program = parsed.program;
    for (Instruction& instruction : piece.program) instruction.origin = origin(index);
    const Flow way = flow(piece.program.back());
    if (way == Flow::jump || way == Flow::call) piece.target = target_of(parsed, index);
    if (!parsed.falls_through()) return;
    const std::size_t next = index + parsed.length;
    if (next == unit_.statements.size()) return;
    if (only_data_from(next)) {
      arrivals_at_data_.emplace_back(key(index), next);
    } else if (follows(next - 1, parsed)) {
      pending_.insert(next);
    } else {
      piece.program.push_back(
          stand_in(index, "what follows this instruction in memory is not known"));
    }
  }

  bool only_data_from(std::size_t index) const {
    return std::ranges::all_of(std::span(unit_.statements).subspan(index), &Statement::is_data);
  }

  // Whether the next statement starts where this one ends.
  bool follows(std::size_t index, const Parsed& parsed) const {
    const Statement& before = unit_.statements[index];
    const Statement& after = unit_.statements[index + 1];
    if (before.section != after.section) return false;
    if (!before.line.listed || !after.line.listed) return true;
    const Int128 distance = Int128{after.address} - before.address;
    if (!before.line.listed->bytes.empty())
      return distance == std::ssize(before.line.listed->bytes);
    // IDA shows several moves as one.
    const std::int64_t count =
        lower_case(before.line.text).starts_with("mov") ? 4 : std::ssize(parsed.program);
    return distance <=
           std::min<std::int64_t>(count * unit_.isa->definition->longest_bytes,
                                  std::max<std::int64_t>(16, 4 * std::ssize(parsed.program)));
  }

  // A fragment may end in its pool, or in padding.
  bool is_end(std::size_t index) const {
    for (; index < unit_.statements.size(); ++index) {
      const Statement& data = unit_.statements[index];
      const auto is_loaded = [&](const auto& piece) {
        return std::ranges::any_of(piece.second.program, [&](const Instruction& one) {
          return std::ranges::any_of(one.operands, [&](const Operand& operand) {
            return is_fixed_address(operand) && operand.value == data.address;
          });
        });
      };
      if (data.is_labelled || std::ranges::any_of(pieces_, is_loaded)) return true;
      if (!data.line.listed || data.line.listed->bytes.empty() ||
          std::ranges::any_of(data.line.listed->bytes, std::identity{})) {
        return false;
      }
    }
    return true;
  }

  std::int64_t target_of(const Parsed& parsed, std::size_t index) {
    if (parsed.target) {
      if (*parsed.target < unit_.statements.size()) pending_.insert(*parsed.target);
      return key(*parsed.target);
    }
    std::string name = parsed.target_name.substr(0, parsed.target_name.find('@'));
    std::optional<Instruction> routine = runtime_routine(*unit_.isa, name);
    if (routine) routine->origin = origin(index);
    if (routine && !std::ranges::contains(function_.routines, name))
      function_.routines.push_back(name);
    const std::string why = fmt::format(
        "{} {} cannot be verified, since the file does not define it",
        flow(parsed.program.back()) == Flow::call ? "a call to" : "a jump to", quote(name));
    pieces_[--outside_].program = {routine ? *routine : stand_in(index, why)};
    return outside_;
  }

  void join(std::int64_t entry) {
    Program& program = function_.program;
    std::map<std::int64_t, std::int64_t> starts;
    std::int64_t size = 0;
    for (const auto& [at, piece] : pieces_)
      starts[at] = std::exchange(size, size + std::ssize(piece.program));
    function_.surroundings.entry = starts.at(entry);
    for (const auto& [at, piece] : pieces_) {
      for (Instruction instruction : piece.program) {
        if (std::exchange(instruction.hoisted, false)) {
          function_.surroundings.unread[program.size()] = reasons_[instruction.operands[0].value];
          instruction.operands.clear();
        } else if (flow(instruction) == Flow::jump || flow(instruction) == Flow::call) {
          instruction.operands.back().value =
              starts.contains(piece.target) ? starts[piece.target] : size;
        }
        function_.takes_addresses |= effects(instruction).transfers == 0 &&
                                     std::ranges::any_of(instruction.operands, is_fixed_address);
        program.push_back(std::move(instruction));
      }
    }
    function_.is_whole = outside_ == 0 && reasons_.empty();
  }

  // An instruction that runs is no constant in a listing: it is where an unlinked load points.
  void add_constants(int section) {
    Constants& constants = function_.surroundings.constants;
    constants = unit_.constants;
    for (std::size_t index = 0; index < unit_.statements.size() && !unit_.is_object; ++index) {
      const Statement& statement = unit_.statements[index];
      const auto& listed = statement.line.listed;
      if (!listed || statement.section != section || listed->is_writable ||
          !listed->relocation.empty() || pieces_.contains(key(index))) {
        continue;
      }
      constants.add(statement.address, listed->bytes.empty() ? unit_.bytes_of(index)
                                                             : std::string(listed->bytes.begin(),
                                                                           listed->bytes.end()));
    }
  }

  const Unit& unit_;
  std::map<std::int64_t, Origin> origins_;  // by address
  Function function_;
  std::map<std::int64_t, Piece> pieces_;
  std::set<std::size_t> pending_;
  std::vector<std::pair<std::int64_t, std::size_t>> arrivals_at_data_;
  std::vector<std::string> reasons_;
  std::int64_t outside_ = 0;
};

// The hardware follows the `it`, and the lifter the conditions that are written.
void check_it_blocks(const Function& function) {
  const Program& program = function.program;
  std::set<std::int64_t> targets;
  for (const Instruction& one : program) {
    if (flow(one) == Flow::jump) targets.insert(one.operands.back().value);
  }
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (program[i].row->timing != Timing::if_then) continue;
    const std::string_view name = mnemonic(program[i]);
    const auto condition = static_cast<Condition>(program[i].operands[0].value);
    for (std::size_t n = 1; n < name.size() && i + n < program.size(); ++n) {
      if (function.surroundings.unread.contains(i + n)) break;
      const Origin& origin = program[i + n].origin;
      if (targets.contains(static_cast<std::int64_t>(i + n)))
        throw LineError(origin, "a branch leads into this IT block");
      const Condition due = name[n] == 't' ? condition : opposite(condition);
      if (program[i + n].condition == due) continue;
      throw LineError(origin, fmt::format("the IT block above needs the condition {} here",
                                          quote(condition_name(due))));
    }
  }
}

// `ldr r0, .L3` costs what `ldr r0, =value` does.
void name_literals(const Isa& isa, Program& program, const Constants& constants) {
  for (Instruction& instruction : program) {
    if (mnemonic(instruction) != "ldr" || instruction.operands[1].kind != Kind::memory ||
        instruction.operands[1].reg.exists()) {
      continue;
    }
    const auto value =
        constants.read(instruction.operands[1].value, instruction.operands[0].reg.bits);
    if (!value) continue;
    const std::array<Operand, 2> operands = {
        instruction.operands[0],
        {.kind = Kind::literal, .value = static_cast<std::int64_t>(*value)}};
    if (const auto literal = isa.match("ldr", operands)) {
      instruction.row = literal->row;
      instruction.operands = literal->operands;
    }
  }
}

}  // namespace

Function read_function(const Unit& unit, const std::string& name) {
  Function function = Gatherer(unit).gather(choose_entry(unit, name));
  check_it_blocks(function);
  name_literals(*unit.isa, function.program, function.surroundings.constants);
  return function;
}

}  // namespace byconst::assembly
