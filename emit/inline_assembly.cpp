// The steps go into as few asm statements as will do. A statement ends where it would need too many
// registers, or where a value that it stores is overwritten or loaded; never where flags are live.
// Within one, an operand stands for a real register until a constant or a load replaces its value.
#include "emit/inline_assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "emit/asm_statement.hpp"
#include "emit/dataflow.hpp"
#include "emit/lifted.hpp"
#include "machine/assembly.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

int registers_used(const Solution& solution) {
  RegisterSet used = 0;
  for (const Instruction& instruction : solution.program) {
    for (const Use& use : effects(instruction).uses) used |= only(use.reg.number);
  }
  used &= ~only(solution.cpu->isa->stack_pointer.number);
  return std::popcount(used);
}

RegisterSet pinned_registers(const Solution& solution, int used) {
  const Isa& isa = *solution.cpu->isa;
  const bool has_pairs = solution.problem.type.bits == 64 || solution.problem.result.bits == 64;
  if (!isa.definition->inline_assembly.pins_registers || (used < 4 && !has_pairs)) return 0;
  RegisterSet pinned = 0;
  for (const std::uint16_t number : isa.scratch) pinned |= only(number);
  return pinned;
}

// All the state of the translation is in values, so that a copy can try the next steps.
class Translation {
 public:
  Translation(const Solution& solution, Language language, RegisterSet pinned)
      : problem_(&solution.problem),
        isa_(solution.cpu->isa),
        set_(&isa_->definition->inline_assembly),
        language_(language),
        pinned_(pinned),
        signature_(signature_of(solution)) {
    place_argument();
  }

  // False if the steps do not fit in the open statement.
  bool add(std::span<const FlowStep> steps) {
    return std::ranges::all_of(steps, [&](const FlowStep& step) { return add(step); }) &&
           operand_count() <= set_->most_operands && !has_clash();
  }

  // Those of the open statement that take one of the registers that most_operands counts.
  int operand_count() const {
    const auto is_high = [&](const AsmOperand& one) { return !one.pin.empty() && !is_low(one); };
    const auto high = set_->counts_only_low ? std::ranges::count_if(open_.operands, is_high) : 0;
    return static_cast<int>(std::ssize(open_.operands) - high);
  }

  // Whether an operand could not have its pinned register, since an earlier one has it.
  bool is_crowded() const { return is_crowded_; }

  // What the statement leaves is needed to `needed_bits`.
  void close_statement(int needed_bits) {
    if (!open_.instructions.empty()) {
      if (set_->passes_inputs && open_.operands.size() > 3) pass_inputs_through();
      for (AsmOperand& operand : open_.operands) choose_type(operand, needed_bits);
      closed_.push_back(open_);
    }
    open_ = {};
    operand_of_.clear();
    is_crowded_ = false;
  }

  std::optional<Body> finish() {
    close_statement(std::min(problem_->result.bits, isa_->word_bits));
    for (std::size_t i = 0; i < problem_->spec.results.size(); ++i) {
      const std::optional<TypedText> result = joined(result_words(i));
      if (!result) return std::nullopt;
      body_.results.push_back(cast(language_, problem_->result, *result).text);
    }
    for (const AsmStatement& statement : closed_ | std::views::reverse) {
      use_outputs(statement, body_);
      body_.statements.insert_range(body_.statements.begin(), c_lines(*isa_, statement));
    }
    const auto reads_x = [](const std::string& code) { return mentions(code, "x"); };
    if (std::ranges::none_of(body_.statements, reads_x) &&
        std::ranges::none_of(body_.results, reads_x)) {
      body_.statements.emplace_back("(void)x;");
    }
    return body_;
  }

 private:
  Type word() const { return {isa_->word_bits, false}; }

  void place_argument() {
    TypedText x{"x", problem_->type};
    if (isa_->definition->convention.signs_words && x.type.bits == 32) {
      x = cast(language_, {32, true}, x);
    }
    const auto& registers = signature_.argument;
    values_[registers[0].number] = cast(language_, {registers[0].bits, false}, x);
    if (registers.size() == 1) return;
    const TypedText whole = cast(language_, {64, false}, x);
    values_[registers[1].number] =
        cast(language_, word(), {whole.text + " >> 32", whole.type, false});
  }

  bool add(const FlowStep& step) {
    if (step.kind == FlowStep::Kind::compute) return compute(step);
    const int number = step.reg.number;
    if (step.kind == FlowStep::Kind::store) {
      if (operand_of_.contains(number)) open_.operands[operand_of_[number]].is_stored = true;
      cells_[step.cell] = number == isa_->definition->zero_register ? constant(0) : values_[number];
      return true;
    }
    if (is_own_literal(step)) return own_literal(step);
    return place(step);
  }

  // Gives a register the value of a constant or of a cell.
  bool place(const FlowStep& step) {
    const int number = step.reg.number;
    operand_of_.erase(number);
    values_[number] =
        step.kind == FlowStep::Kind::constant ? constant(step.value) : cells_[step.cell];
    // Asking for a literal where the program loads it keeps the wait for it hidden.
    const bool is_pinned_literal = step.kind == FlowStep::Kind::constant && pinned_ != 0;
    return !is_pinned_literal || bind({.reg = step.reg, .read = true, .allowed = ~RegisterSet{0}});
  }

  bool is_own_literal(const FlowStep& step) const {
    return set_->own_constant != nullptr && pinned_ != 0 && step.kind == FlowStep::Kind::constant &&
           !step.flags_cross && !step.instruction->hoisted;
  }

  // Clang saves a register to hold a literal that it makes with two instructions, or that it is
  // asked for twice. So we make the first kind ourselves, and ask for a neighbour of the second.
  bool own_literal(FlowStep step) {
    if (const auto own = set_->own_constant(step.value); !own.empty()) {
      return write_to(step.reg, /*reads=*/false, own);
    }
    const int repeats = literal_counts_[step.value]++ % 256;
    if (repeats == 0) return place(step);
    step.value = static_cast<std::uint32_t>(step.value + repeats);
    return place(step) && write_to(step.reg, /*reads=*/true,
                                   {fmt::format(fmt::runtime(set_->step_down), "{0}", repeats)});
  }

  bool write_to(Register reg, bool reads, const std::vector<std::string>& instructions) {
    if (!bind({.reg = reg, .read = reads, .written = true, .allowed = set_->low_registers}))
      return false;
    for (const std::string& text : instructions) {
      open_.instructions.push_back(fmt::format(fmt::runtime(text), name_of(reg)));
    }
    open_.sets_flags = true;
    return true;
  }

  std::string name_of(Register reg) const {
    if (!operand_of_.contains(reg.number)) return isa_->register_name(reg);
    return operand_reference(*isa_, open_.operands[operand_of_.at(reg.number)], reg.bits);
  }

  TypedText constant(std::uint64_t value) const {
    return cast(language_, word(), {bit_pattern(value) + "u", {32, false}});
  }

  bool is_pending(const std::optional<TypedText>& value) const {
    return value && std::ranges::contains(open_.operands, value->text, &AsmOperand::name);
  }

  bool compute(const FlowStep& step) {
    const Instruction& instruction = *step.instruction;
    Effects touched = effects(step);
    std::stable_partition(touched.uses.begin(), touched.uses.end(), needs_old_value);
    for (const Use& use : touched.uses) {
      if (use.reg.number != isa_->definition->zero_register && !bind(use)) return false;
    }
    const auto name = [this](Register reg) { return name_of(reg); };
    std::string line = isa_->print(instruction, {name});
    if (!isa_->definition->notation.second_syntax.empty()) {  // -masm=intel picks the second
      line = fmt::format("{{{}|{}}}", line, isa_->print(instruction, {name, true}));
    }
    if (step.skip != nullptr)
      open_.instructions.push_back(isa_->print(*step.skip, {name, false, skip_target}));
    open_.instructions.push_back(std::move(line));
    if (step.skip != nullptr) open_.instructions.emplace_back(skip_label);
    open_.sets_flags = open_.sets_flags || touched.writes_flags;
    return true;
  }

  std::string pin_for(Register reg) {
    if ((pinned_ & only(reg.number)) == 0) return "";
    const std::string name = isa_->register_name(reg);
    if (!std::ranges::contains(open_.operands, name, &AsmOperand::pin)) return name;
    is_crowded_ = true;
    return "";
  }

  bool bind(const Use& use) {
    const int number = use.reg.number;
    if (!operand_of_.contains(number)) {
      const auto initial = needs_old_value(use) ? values_[number] : std::nullopt;
      if (is_pending(initial)) return false;
      operand_of_[number] = open_.operands.size();
      open_.operands.push_back(
          {.name = fmt::format("t{}", ++names_made_), .initial = initial, .pin = pin_for(use.reg)});
    }
    AsmOperand& operand = open_.operands[operand_of_[number]];
    if (operand.letter == 'r' && operand.pin.empty())
      operand.letter = constraint_letter(*isa_, use);
    if (!use.written) return true;
    if (operand.is_stored && operand.written_bits != 0) return false;
    operand.is_stored = false;
    operand.written_bits = use.reg.bits < isa_->narrow_bits ? isa_->word_bits : use.reg.bits;
    values_[number] = TypedText{operand.name, word()};
    return true;
  }

  bool is_low(const AsmOperand& one) const {
    if (one.pin.empty()) return one.letter == 'l';
    return (set_->low_registers & only(find_register(*isa_, one.pin)->number)) != 0;
  }

  // Two operands that both need one register; or more than the low registers that there are beside
  // a frame pointer.
  bool has_clash() const {
    const auto low =
        std::ranges::count_if(open_.operands, [&](const auto& one) { return is_low(one); });
    return (low > 0 && low >= std::popcount(set_->low_registers)) ||
           std::ranges::any_of(set_->fixed_letters, [&](char letter) {
             return std::ranges::count(open_.operands, letter, &AsmOperand::letter) > 1;
           });
  }

  // GCC counts an early clobber that is also read as two of the low registers, and refuses
  // four. With every operand an output, none needs to be an early clobber.
  void pass_inputs_through() {
    for (AsmOperand& operand : open_.operands) operand.written_bits = word().bits;
    for (const auto& [number, index] : operand_of_)
      values_[number] = TypedText{open_.operands[index].name, word()};
  }

  // As narrow as may be, since widening the argument or narrowing a result can cost an instruction.
  void choose_type(AsmOperand& operand, int needed_bits) {
    const int bits_in = operand.initial ? operand.initial->type.bits : isa_->narrow_bits;
    operand.type = {std::max(bits_in, std::min(operand.written_bits, needed_bits)), false};
    const auto retype = [&](std::optional<TypedText>& value) {
      if (!value || value->text != operand.name) return;
      value->type = operand.type;
      if (needed_bits == isa_->word_bits) value = cast(language_, word(), *value);
    };
    for (auto& [number, value] : values_) retype(value);
    for (auto& [cell, value] : cells_) retype(value);
  }

  std::vector<std::optional<TypedText>> result_words(std::size_t index) {
    std::vector<std::optional<TypedText>> words;
    if (!signature_.result_array.exists()) {
      for (const Register reg : signature_.results[index]) words.push_back(values_[reg.number]);
      return words;
    }
    const int bytes = problem_->result.bits / 8;
    for (int offset = 0; offset < bytes; offset += isa_->word_bits / 8) {
      words.push_back(cells_[{false, static_cast<std::int64_t>(index) * bytes + offset}]);
    }
    return words;
  }

  std::optional<TypedText> joined(const std::vector<std::optional<TypedText>>& words) const {
    if (!words.front() || !words.back()) return std::nullopt;
    if (words.size() == 1) return words[0];
    const TypedText high = cast(language_, {64, false}, *words[1]);
    return TypedText{fmt::format("({} << 32) | {}", high.text, words[0]->text), high.type, false};
  }

  const Problem* problem_;
  const Isa* isa_;
  const InlineAssembly* set_;
  Language language_;
  RegisterSet pinned_;
  Signature signature_;
  Body body_;
  std::map<int, std::optional<TypedText>> values_;  // by register
  std::map<Cell, std::optional<TypedText>> cells_;
  std::map<std::uint64_t, int> literal_counts_;
  int names_made_ = 0;

  std::vector<AsmStatement> closed_;
  AsmStatement open_;
  std::map<int, std::size_t> operand_of_;  // by register
  bool is_crowded_ = false;
};

}  // namespace

std::optional<Body> inline_assembly_body(const Solution& solution, const Lifted& lifted,
                                         Language language) {
  const Isa& isa = *solution.cpu->isa;
  const int used = registers_used(solution);
  const RegisterSet pinned = pinned_registers(solution, used);
  const InlineAssembly& set = isa.definition->inline_assembly;
  const bool keeps_moves = pinned != 0 || set.keeps_moves;
  const auto all_steps =
      essential_steps(solution, lifted, keeps_moves ? TakeOut::literals : TakeOut::constants);
  if (!all_steps) return std::nullopt;
  std::span<const FlowStep> steps = *all_steps;
  // No more than the program itself uses, so that constants do not make the compiler save any.
  const int comfortable =
      std::min(std::max<int>(used, set.free_operands != 0 ? set.free_operands : isa.scratch.size()),
               set.most_operands - 1);
  Translation translation(solution, language, pinned);
  while (!steps.empty()) {
    std::size_t count = 1;
    while (count < steps.size() && steps[count].flags_cross) ++count;
    Translation longer = translation;
    if (longer.add(steps.first(count)) && longer.operand_count() <= comfortable &&
        !longer.is_crowded()) {
      translation = std::move(longer);
    } else {
      translation.close_statement(isa.word_bits);
      if (!translation.add(steps.first(count))) return std::nullopt;
    }
    steps = steps.subspan(count);
  }
  return translation.finish();
}

}  // namespace byconst
