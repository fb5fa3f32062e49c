// Every row against the real tools: GNU as for its text and size, an emulator for its meaning.
#include <fmt/format.h>

#include <random>
#include <sstream>

#include "machine/assembly.hpp"
#include "machine/definition.hpp"
#include "machine/family.hpp"
#include "machine/machine.hpp"
#include "machine/parse.hpp"
#include "system/process.hpp"
#include "tests/isa/samples.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/emulator.hpp"

namespace byconst::test {
namespace {

using Kind = Operand::Kind;

const Operand* find_operand(const Instruction& instruction, Kind kind) {
  const auto found = std::ranges::find(instruction.operands, kind, &Operand::kind);
  return found == instruction.operands.end() ? nullptr : &*found;
}

RegisterSet program_counter(const Isa& isa) {
  return isa.definition->program_counter < 0 ? 0 : only(isa.definition->program_counter);
}

// Rows that take a fixed address are tried by the tests of the reader, which has literal pools.
bool takes_fixed_address(const Row& row) {
  return std::ranges::any_of(
      row.slots, [](const Slot& slot) { return slot.kind == Kind::memory && slot.allowed == 0; });
}

// ---- Text and size

struct Disassembled {
  int bytes = 0;
  std::string text;
};

// The first instruction, other than an `it`, of each symbol.
std::vector<Disassembled> assemble_and_list(const Cpu& cpu, const std::string& source) {
  const TemporaryFolder folder;
  run_checked(assembler_command(cpu) +
              CommandLine{folder.write("rows.s", source), "-o", folder.file("rows.o")});
  CommandLine objdump = objdump_command(cpu) + CommandLine{"-dzw", folder.file("rows.o")};
  std::istringstream listing(run_checked(objdump));
  std::vector<Disassembled> all;
  bool is_first = false;
  for (std::string line; std::getline(listing, line);) {
    if (line.contains("<row_") && line.ends_with(">:")) is_first = true;
    const std::size_t start = line.find(":\t");
    if (!is_first || start == std::string::npos || line.contains("\tit\t")) {
      continue;
    }
    const std::size_t end = line.find('\t', start + 2);
    const auto digits =
        std::count_if(&line[start + 2], &line[end], [](char c) { return c != ' '; });
    all.push_back({static_cast<int>(digits / 2), line.substr(end + 1)});
    is_first = false;
  }
  return all;
}

bool same(const Instruction& a, const Instruction& b, const Isa& isa) {
  return isa.print(a) == isa.print(b) || mnemonic(a) == "negs" ||
         find_operand(a, Kind::list) != nullptr;
}

TEST_CASE("every row assembles to its size, and reads back from its text and from objdump's") {
  for (const Cpu& cpu : cpus_with_every_row()) {
    const Isa& isa = *cpu.isa;
    Program all;
    std::string source = assembly_opening(isa);
    for (const Row& row : isa.definition->rows) {
      if (takes_fixed_address(row) || row.timing == Timing::if_then || row.flow == Flow::call) {
        continue;
      }
      const Program samples =
          sample_row(isa, row, row.size != nullptr ? 60 : 12, program_counter(isa));
      if (samples.empty()) FAIL_CHECK(cpu.name << ": nothing fits a row of " << row.name);
      for (Instruction instruction : samples) {
        if (row.flow == Flow::jump) instruction.operands.back().value = std::ssize(all);
        source += fmt::format("row_{}:\n{}", all.size(), assembler_text(isa, instruction));
        if (row.flow == Flow::jump) source += fmt::format("nop\n.L{}:\nnop\n", all.size());
        if (find_operand(instruction, Kind::literal) != nullptr) source += ".ltorg\n";
        all.push_back(instruction);
      }
    }
    const std::vector<Disassembled> listed = assemble_and_list(cpu, source);
    REQUIRE(listed.size() == all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string text = isa.print(all[i]);
      const bool is_branch = flow(all[i]) == Flow::jump;
      const auto fail = [&](const std::string& what) {
        FAIL_CHECK(cpu.name << ": " << text << ": " << what);
      };
      if (!is_branch && encoded_bytes(all[i]) != listed[i].bytes) {
        fail(fmt::format("is {} bytes", listed[i].bytes));
      }
      if (!try_parse_instruction(isa, listed[i].text)) fail("cannot read " + listed[i].text);
      for (const bool intel : {false, true}) {
        const Program again = parse_instruction(isa, isa.print(all[i], {.intel = intel}),
                                                {.compact = isa.family->name != "a32"});
        if (!is_branch && !same(all[i], again[0], isa)) fail("does not read back");
      }
    }
  }
}

TEST_CASE("an immediate matches exactly when the assembler can encode it") {
  const auto [target, form] = GENERATE(table<std::string, std::string>({
      {"arm1176", "eor r0, r1, #1"},
      {"cortex-m4", "eor r0, r1, #1"},
      {"cortex-a53", "eor w0, w1, #1"},
      {"cortex-a53", "eor x0, x1, #1"},
      {"cortex-a53", "mov w0, #1"},
      {"cortex-a53", "mov x0, #1"},
  }));
  const Cpu& cpu = find_cpu(target);
  const Instruction model = parse_instruction(*cpu.isa, form).at(0);
  std::vector<Operand> operands(model.operands.begin(), model.operands.end());
  const int bits = operands[0].reg.bits;
  std::string source = assembly_opening(*cpu.isa);
  auto line = std::ranges::count(source, '\n');
  std::vector<std::pair<std::string, bool>> expected;
  for (const std::int64_t edge : edge_values()) {
    for (int rotation = 0; rotation < bits; rotation += 3) {
      const auto word = static_cast<std::uint64_t>(edge);
      const std::uint64_t value = bits == 32 ? std::rotl(static_cast<std::uint32_t>(word), rotation)
                                             : std::rotl(word, rotation);
      operands.back().value = static_cast<std::int64_t>(value);
      source += fmt::format("{}{:#x}\n", form.substr(0, form.size() - 1), value);
      expected.emplace_back(fmt::format(":{}: Error", ++line),
                            cpu.isa->match(mnemonic(model), operands).has_value());
    }
  }
  const TemporaryFolder folder;
  // Errors found while parsing hide those found while encoding, but each set has only one kind.
  const std::string errors = run(assembler_command(cpu) +
                                 CommandLine{folder.write("i.s", source), "-o", folder.file("i.o")})
                                 .err;
  for (const auto& [message, matches] : expected) {
    if (matches != (!errors.contains(message))) {
      FAIL_CHECK(target << ' ' << form << message);
    }
  }
}

// ---- Meaning

constexpr int index_value = 3;
constexpr int memory_middle = 128;

// One instruction, lifted once and then evaluated on states. A branch skips a second instruction.
class RowRun {
 public:
  RowRun(const Isa& isa, const Instruction& instruction, std::mt19937_64& random)
      : isa_(isa), machine_(isa, circuit_, constants_) {
    for (std::uint8_t& byte : memory_) byte = static_cast<std::uint8_t>(random());
    prepare_memory(instruction);
    snippet.instructions = assembler_text(isa, instruction);
    const Value acts = machine_.guard(instruction);
    Machine acting = machine_;
    acting.path().assume(acts);
    machine_.path().assume(~acts);
    acting.execute(instruction);
    const auto number = instruction.operands.empty() ? 0 : instruction.operands.back().value;
    if (flow(instruction) == Flow::jump) {
      const Instruction skipped = marker();
      machine_.execute(skipped);
      snippet.instructions += fmt::format("{}\n.L{}:\n", isa.print(skipped), number);
    }
    if (find_operand(instruction, Kind::literal) != nullptr) {
      snippet.instructions += "b 1f\n.ltorg\n1:\n";
    }
    machine_.merge(acting);
    collect_outputs();
    for (int i = 0; i < 16; ++i) add_state(random);
  }

  // What differs from the emulator's state; empty if nothing does.
  std::string compare(const MachineState& before, const MachineState& after) const {
    const std::vector<Uint128> zeros = values(before, "?");
    const std::vector<Uint128> ones = values(before, "the");
    const std::vector<Uint128> mixed = values(before, "the sign");
    for (const Output& output : outputs_) {
      const bool is_undefined =
          zeros[output.term] != ones[output.term] || zeros[output.term] != mixed[output.term];
      const auto actual = static_cast<std::uint64_t>(output.read(after) &
                                                     low_mask(circuit_.graph.bits(output.term)));
      if (is_undefined || zeros[output.term] == actual) continue;
      return fmt::format("{} is {:#x}, not {:#x}", output.name, actual,
                         static_cast<std::uint64_t>(zeros[output.term]));
    }
    return "";
  }

  Snippet snippet;

 private:
  struct Output {
    std::string name;
    Term term = 0;
    std::function<std::uint64_t(const MachineState&)> read;
  };

  Register word(int number) const {
    return {static_cast<std::uint16_t>(number), isa_.stack_pointer.bits};
  }

  Instruction marker() const {
    for (const char* text : {"notq %rdx", "mvn x2, x2", "not a2, a2", "mvns r2, r2"}) {
      if (const auto instruction = try_parse_instruction(isa_, text)) return *instruction;
    }
    throw Error("no marker");
  }

  // The base points so that the access falls in the middle of the harness's memory.
  void prepare_memory(const Instruction& instruction) {
    const Operand* at = find_operand(instruction, Kind::memory);
    if (find_operand(instruction, Kind::list) != nullptr) at = instruction.operands.data();
    if (at == nullptr || effects(instruction).transfers == 0) return;
    base_ = at->reg;
    index_ = at->index;
    reach_ = at->writeback == Writeback::after ? 0 : at->value;
    if (index_.exists()) {
      machine_.set_reg(index_, machine_.constant(index_value, index_.bits));
      reach_ += machine_.reg(index_).known() == 0 ? 0 : index_value << at->amount;
    }
    machine_.admit_memory(base_);
    for (std::size_t i = 0; i < memory_.size(); ++i) {
      machine_.store(address(i), machine_.constant(memory_[i], 8));
    }
  }

  Value address(std::size_t byte) const {
    const Value base = machine_.initial(base_.number);
    return base + base.like(reach_ - memory_middle + static_cast<Int128>(byte));
  }

  void collect_outputs() {
    for (const auto& numbers : {isa_.scratch, isa_.saved}) {
      for (const int number : numbers) {
        if (number == isa_.definition->convention.link) continue;
        outputs_.push_back(
            {isa_.register_name(word(number)), machine_.reg(word(number)).term,
             [number](const MachineState& state) { return state.registers[number]; }});
      }
    }
    for (const auto& [name, which, member] : flags()) {
      outputs_.push_back({name, machine_.flag(which).term,
                          [m = member](const MachineState& state) { return state.flags.*m; }});
    }
    if (!flags().empty()) {
      outputs_.push_back({"less", machine_.flag(Flag::less).term, [](const MachineState& state) {
                            return state.flags.negative != state.flags.overflow;
                          }});
    }
    for (std::size_t i = 0; base_.exists() && i < memory_.size(); ++i) {
      outputs_.push_back({"memory", machine_.load(address(i), 8).term,
                          [i](const MachineState& state) { return state.memory[i]; }});
    }
  }

  std::vector<std::tuple<std::string, Flag, bool MachineFlags::*>> flags() const {
    if (isa_.family->name.starts_with("rv")) return {};
    return {{"the sign flag", Flag::negative, &MachineFlags::negative},
            {"the zero flag", Flag::zero, &MachineFlags::zero},
            {"the carry flag", Flag::carry, &MachineFlags::carry},
            {"the overflow flag", Flag::overflow, &MachineFlags::overflow}};
  }

  // Of the undefined flags, those whose names start with `set` are 1.
  std::vector<Uint128> values(const MachineState& state, std::string_view set) const {
    std::vector<Uint128> unknowns;
    for (const std::string& name : circuit_.graph.unknown_names()) {
      const auto reg = name.size() < 5 ? find_register(isa_, name) : std::nullopt;
      unknowns.push_back(reg ? state.registers[reg->number % 32]
                             : std::uint64_t{name.starts_with(set)});
      for (const auto& [flag_name, which, member] : flags()) {
        if (name == flag_name) unknowns.back() = state.flags.*member ? 1 : 0;
      }
    }
    return evaluate(circuit_.graph, 0, unknowns);
  }

  void add_state(std::mt19937_64& random) {
    MachineState state{.memory = memory_};
    const std::uint64_t common = random() % 3 == 0 ? ~std::uint64_t{0} << random() % 64 : 0;
    for (std::uint64_t& value : state.registers) {
      const std::array<std::uint64_t, 4> kinds = {
          random(), random() >> random() % 64, common,
          static_cast<std::uint64_t>(edge_values()[random() % edge_values().size()])};
      value = kinds.at(random() % 4) & static_cast<std::uint64_t>(low_mask(isa_.word_bits));
    }
    for (const auto& [name, which, member] : flags()) state.flags.*member = random() % 2 == 0;
    if (index_.exists()) state.registers[index_.number] = index_value;
    if (base_.exists()) {
      state.registers[base_.number] = harness_memory_address + memory_middle - reach_;
    }
    const std::vector<Uint128> all = values(state, "?");
    const bool traps = std::ranges::any_of(circuit_.obligations,
                                           [&](const Obligation& o) { return all[o.holds] == 0; });
    if (!traps) snippet.states.push_back(state);
  }

  const Isa& isa_;
  Circuit circuit_;
  Constants constants_;
  Machine machine_;
  decltype(MachineState::memory) memory_{};
  Register base_;
  Register index_;
  std::int64_t reach_ = 0;
  std::vector<Output> outputs_;
};

// The harness owns sp and the link register; the tests of the reader run code that uses them.
RegisterSet reserved(const Isa& isa) {
  RegisterSet usable = isa.definition->zero_register < 0 ? 0 : only(isa.definition->zero_register);
  for (const auto& numbers : {isa.scratch, isa.saved}) {
    for (const int number : numbers) {
      usable |= number == isa.definition->convention.link ? 0 : only(number);
    }
  }
  return ~usable;
}

bool can_run(const Isa& isa, const Instruction& instruction) {
  const Operand* at = find_operand(instruction, Kind::memory);
  if (at != nullptr && (at->reg == at->index || at->reg.number == isa.definition->zero_register)) {
    return false;
  }
  const auto is_reserved = [&](const Use& use) {
    return (reserved(isa) & only(use.reg.number)) != 0;
  };
  const Effects all = effects(instruction);
  return flow(instruction) <= Flow::jump && all.timing != Timing::if_then &&
         std::ranges::none_of(all.uses, is_reserved);
}

TEST_CASE("every row means what the emulator does") {
  for (const Cpu& cpu : cpus_with_every_row()) {
    const Isa& isa = *cpu.isa;
    std::mt19937_64 random(1);
    std::vector<std::unique_ptr<RowRun>> trials;
    std::vector<Snippet> snippets;
    for (const Row& row : isa.definition->rows) {
      const bool has_shifter = std::ranges::any_of(row.slots, [](const Slot& slot) {
        return slot.kind == Kind::reg && slot.rule != nullptr;
      });
      for (Instruction instruction :
           sample_row(isa, row, has_shifter || row.name == "b" ? 20 : 5, reserved(isa))) {
        if (!can_run(isa, instruction)) continue;
        if (row.flow == Flow::jump) instruction.operands.back().value = std::ssize(trials);
        INFO(isa.print(instruction));
        trials.push_back(std::make_unique<RowRun>(isa, instruction, random));
        snippets.push_back(trials.back()->snippet);
      }
    }
    CHECK(trials.size() > 3 * isa.definition->rows.size());
    const auto after = run_snippets(cpu, snippets);
    for (std::size_t i = 0; i < trials.size(); ++i) {
      for (std::size_t n = 0; n < after[i].size(); ++n) {
        const std::string difference = trials[i]->compare(snippets[i].states[n], after[i][n]);
        if (difference.empty()) continue;
        FAIL_CHECK(cpu.name << ": " << snippets[i].instructions << difference);
        break;
      }
    }
  }
}

}  // namespace
}  // namespace byconst::test
