#include "verify/read/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "core/files.hpp"
#include "verify/read/assembly/object.hpp"
#include "verify/read/assembly/places.hpp"
#include "verify/read/assembly/readings.hpp"

namespace byconst {

using namespace assembly;

struct AssemblyFile::Input {
  Text text;
  std::optional<Elf> elf;
  std::string lower;  // the whole text in lower case
  std::mutex mutex;
  std::map<const Cpu*, std::vector<Interpretation>> ways;

  bool mentions(const char* mark) const { return lower.contains(mark); }

  std::vector<Interpretation>& ways_for(const Cpu& cpu, const AssemblyRequest& request) {
    const std::scoped_lock lock(mutex);
    std::vector<Interpretation>& all = ways[&cpu];
    if (all.empty() && !elf) all = interpretations(cpu, text, request);
    if (all.empty())
      all.push_back({.make_unit = [&](int layout) { return read_object(cpu, *elf, layout); }});
    return all;
  }

  const Unit& unit(Interpretation& way, int layout) {
    const std::scoped_lock lock(mutex);
    std::optional<Unit>& made = way.units.at(layout);
    return made ? *made : made.emplace(way.make_unit(layout));
  }
};

namespace {

using Input = AssemblyFile::Input;

Family architecture(const Cpu& cpu) {
  return cpu.isa->family <= Family::thumb2 ? Family::a32 : cpu.isa->family;
}

// An object, a listing's heading or an attribute may name it. Nothing else tells most code for RV32
// from code for RV64.
std::optional<Family> stated_architecture(const Input& input) {
  if (input.elf) return family_of(*input.elf);
  for (const auto& [mark, family] : {std::pair{"format elf32-littlearm", Family::a32},
                                     {"format elf64-littleaarch64", Family::aarch64},
                                     {"format elf64-x86-64", Family::x86_64},
                                     {"format elf32-littleriscv", Family::rv32},
                                     {"format elf64-littleriscv", Family::rv64},
                                     {", \"rv32", Family::rv32},
                                     {", \"rv64", Family::rv64}}) {
    if (input.mentions(mark)) return family;
  }
  return std::nullopt;
}

// The file as one CPU reads it.
struct Attempt {
  std::optional<AssemblyCode> code;
  ArmState state = ArmState::unstated;
  bool may_move = false;  // its result might depend on where it lies
  std::string failure;
};

Attempt lift_unit(const Cpu& cpu, const Unit& unit, const AssemblyRequest& request) {
  const Isa& isa = *cpu.isa;
  Function function = read_function(unit, request.function);
  Program& program = function.program;
  if (function.state == ArmState::a32 && isa.family != Family::a32 && request.cpu != nullptr) {
    throw LineError(program[function.surroundings.entry].origin,
                    "this is Arm code, and the CPU runs only Thumb");
  }
  for (Instruction& instruction : program) {
    instruction.origin = traced(instruction.origin, request.origins);
  }
  const Signature places = find_places(unit, function, request);
  function.surroundings.inputs = request.inputs;
  if (request.constant_time) function.surroundings.timed_on = &cpu;
  Lifted lifted = lift(isa, program, places, request.type, request.result, request.result_count,
                       function.surroundings);
  AssemblyCode code{.circuit = std::move(lifted.circuit),
                    .cpu = &cpu,
                    .function = function.name,
                    .routines = function.routines};
  for (const Register reg : lifted.clobbered) {
    if (returns(program)) code.clobbered.push_back(isa.register_name(reg));
  }
  // An assembler pads a fragment. A return that also restores registers is still a cost.
  while (unit.is_object && program.size() > 1 && mnemonic(program.back()) == "nop")
    program.pop_back();
  if (flow(program.back()) == Flow::leave && effects(program.back()).transfers <= 1) {
    program.pop_back();
  }
  if (function.is_whole && !lifted.repeats) code.program = std::move(program);
  return {std::move(code), function.state,
          unit.has_addresses || (unit.is_object && function.takes_addresses)};
}

Attempt lift_anywhere(Input& input, const Cpu& cpu, Interpretation& way,
                      const AssemblyRequest& request) {
  Attempt first = lift_unit(cpu, input.unit(way, 0), request);
  first.code->assembler = way.assembler;
  if (first.may_move &&
      !first.code->circuit.is_like(lift_unit(cpu, input.unit(way, 1), request).code->circuit)) {
    throw Error("what it computes depends on an address, or on a symbol that it does not define");
  }
  return first;
}

// A way of reading that fails is no way in which the text was meant.
Attempt agreed(Input& input, const Cpu& cpu, const AssemblyRequest& request) {
  std::vector<Interpretation>& ways = input.ways_for(cpu, request);
  std::optional<Attempt> first;
  std::string first_syntax;
  std::exception_ptr failure;
  for (Interpretation& way : ways) {
    Attempt next;
    try {
      next = lift_anywhere(input, cpu, way, request);
    } catch (const Error&) {
      // What a real assembler built is a way all the same, unless it lacked the preprocessor.
      if (!way.assembler.empty() && (way.syntax != "gnu" || ways.back().syntax != "cpp")) throw;
      if (!failure) failure = std::current_exception();
      continue;
    }
    if (!first) {
      first = std::move(next);
      first_syntax = way.syntax;
    } else if (!first->code->circuit.is_like(next.code->circuit)) {
      const bool is_thumb = way.syntax == "divided" || way.syntax == "unified";
      throw Error(
          fmt::format("it has two readings that differ; choose one with --syntax {} or --syntax {}",
                      is_thumb ? "unified" : first_syntax, is_thumb ? "divided" : way.syntax));
    }
  }
  if (!first) std::rethrow_exception(failure);
  return std::move(*first);
}

Attempt attempt(Input& input, const Cpu& cpu, const AssemblyRequest& request) {
  const auto marks = {"[esp", "(%esp", "[ebp", "(%ebp", "ebp, esp", "ebp,esp", "%esp,"};
  const bool is_32_bit =
      cpu.isa->family == Family::x86_64 &&
      std::ranges::any_of(marks, [&](const char* mark) { return input.mentions(mark); });
  std::string failure;
  try {
    if (const auto family = stated_architecture(input); family && family != architecture(cpu)) {
      throw Error(fmt::format("it says that it is {} code",
                              family == Family::a32 ? "Arm" : family_name(*family)));
    }
    Attempt result = agreed(input, cpu, request);
    if (!is_32_bit || result.code->circuit.is_wholly_read()) return result;
    failure = input.text.name + ": not all of it can be read";
  } catch (const LineError& error) {
    failure = error.in(input.text.name).what();
  } catch (const Error& error) {
    failure = fmt::format("{}: {}", input.text.name, error.what());
  }
  if (is_32_bit) failure += "; x86 is read as 64-bit code only";
  return {.failure = failure};
}

// ---- Which instruction set

// How many of its lines have the looks of the CPU's instructions, as far as that needs counting.
int likeness(const Input& input, const Cpu& cpu) {
  constexpr int enough = 2000;
  if (const auto family = stated_architecture(input)) return family == architecture(cpu) ? 1 : -1;
  int count = 0;
  for (const Line& line : input.text.lines) {
    if (line.text.size() < 4) continue;
    Scanner in(std::string_view(line.text).substr(0, 200));
    bool has_mnemonic = false;
    bool has_register = false;
    while (!in.at_end()) {
      const std::string_view word = in.peek_word().empty() ? in.take(1) : in.word();
      has_register |= has_mnemonic && (word == "\\" || find_register(*cpu.isa, word));
      has_mnemonic = has_mnemonic || is_mnemonic(*cpu.isa, word);
    }
    if (has_register && ++count == enough) break;
  }
  return count;
}

int count_flag_writers(const AssemblyCode& code) {
  return static_cast<int>(
      std::ranges::count_if(code.program.value_or(Program{}),
                            [](const Instruction& one) { return effects(one).writes_flags; }));
}

// Much code suits A32 and Thumb alike. It is Thumb if it says so, or if it sets the flags just
// where Thumb-1 has to.
Attempt attempt_arm(Input& input, const AssemblyRequest& request) {
  Attempt a32 = attempt(input, find_cpu("arm1176"), request);
  const bool is_a32 = a32.code && a32.state != ArmState::thumb;
  const bool is_stated = a32.code && (a32.code->assembler.empty() ? a32.state == ArmState::a32
                                                                  : input.mentions(".arm"));
  if (is_a32 && is_stated) return a32;
  Attempt thumb1 = attempt(input, find_cpu("cortex-m0"), request);
  if (thumb1.code &&
      (!is_a32 || count_flag_writers(*thumb1.code) == count_flag_writers(*a32.code))) {
    return thumb1;
  }
  if (is_a32) return a32;
  Attempt thumb2 = attempt(input, find_cpu("cortex-m4"), request);
  const bool is_thumb =
      likeness(input, find_cpu("cortex-m4")) >= likeness(input, find_cpu("arm1176"));
  return thumb2.code || (!a32.code && is_thumb) ? thumb2 : a32;
}

// The CPU that a `.cpu` directive names, if we know it.
const Cpu* named_cpu(const Input& input) {
  for (const Line& line : input.text.lines) {
    const auto [directive, name] = leading_words(line.text);
    if (directive != ".cpu") continue;
    for (const Cpu* cpu : known_cpus()) {
      if (cpu->name == name || std::ranges::contains(cpu->aliases, name)) return cpu;
    }
  }
  return nullptr;
}

// One for each architecture that the file has the looks of, the likeliest first.
std::vector<Attempt> attempt_all(Input& input, AssemblyRequest request) {
  request.cpu = nullptr;
  std::vector<std::pair<int, const Cpu*>> ranked;
  for (const char* name : {is_native(find_cpu("zen3")) ? "host" : "zen3", "cortex-m4", "cortex-a53",
                           "rv32im", "sifive-u74"}) {
    ranked.emplace_back(likeness(input, find_cpu(name)), &find_cpu(name));
  }
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<int, const Cpu*>::first);
  if (ranked[0].first == 0 && input.text.lines.size() > 1000) {
    return {{.failure = input.text.name + ": there is no instruction in it"}};
  }
  std::vector<Attempt> all;
  for (const auto& [count, cpu] : ranked) {
    if (2 * count < ranked[0].first) break;
    const Family family = architecture(*cpu);
    all.push_back(family == Family::a32 ? attempt_arm(input, request)
                                        : attempt(input, *cpu, request));
    if (!all.back().code && family == Family::rv32) {
      all.back() = attempt(input, find_cpu("rv32im-zba"), request);
    }
  }
  return all;
}

std::string targets_of(const std::vector<Attempt>& all) {
  std::string text;
  for (const Attempt& one : all) {
    if (one.code) {
      text += fmt::format("{}--target {}", text.empty() ? "" : " or ", one.code->cpu->name);
    }
  }
  return text;
}

}  // namespace

bool is_object_file(std::string_view bytes) {
  // ELF, an archive, Mach-O, and COFF for x86-64 and AArch64.
  constexpr std::array magics = {"\177ELF",          "!<arch>\n", "\xCF\xFA\xED\xFE",
                                 "\xCE\xFA\xED\xFE", "\x64\x86",  "\x64\xAA"};
  return std::ranges::any_of(magics, [&](const char* magic) { return bytes.starts_with(magic); });
}

AssemblyFile::AssemblyFile(const std::string& name, std::string_view bytes)
    : input_(std::make_shared<Input>()) {
  Text& text = input_->text;
  text.name = name;
  if (!is_object_file(bytes)) text.whole = as_text(std::string(bytes), name);
  try {
    if (is_object_file(bytes)) family_of(input_->elf.emplace(std::string(bytes)));
    text.lines = split_lines(text.whole);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
  for (const Line& line : text.lines) input_->lower += lower_case(line.text);
  text.is_listing = read_listing(text.lines);
}

AssemblyCode AssemblyFile::read(const AssemblyRequest& request) const {
  if (request.cpu != nullptr && request.cpu->isa->family == Family::adders) {
    throw Error("adders is a model with no assembly language; give --target a real CPU");
  }
  Input& input = *input_;
  if (const Cpu* cpu = request.cpu != nullptr ? request.cpu : named_cpu(input)) {
    Attempt result = attempt(input, *cpu, request);
    if (result.code) return std::move(*result.code);
    const bool may_be_other = !request.is_ours && !request.stores_results &&
                              request.build.compiler.empty() &&
                              !result.failure.contains("assembling it takes");
    const std::string others = may_be_other ? targets_of(attempt_all(input, request)) : "";
    throw Error(others.empty()
                    ? result.failure
                    : fmt::format("{} (read for {}; try {})", result.failure, cpu->name, others));
  }
  std::vector<Attempt> all = attempt_all(input, request);
  const auto has_code = [](const Attempt& one) { return one.code.has_value(); };
  const auto count = std::ranges::count_if(all, has_code);
  if (count == 1) return std::move(*std::ranges::find_if(all, has_code)->code);
  if (count == 0) throw Error(all[0].failure);
  throw Error(fmt::format("{}: several instruction sets fit it, with different meanings; give {}",
                          input.text.name, targets_of(all)));
}

}  // namespace byconst
