#include "read/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "machine/definition.hpp"
#include "read/assembly/object.hpp"
#include "read/assembly/places.hpp"
#include "read/assembly/readings.hpp"
#include "system/files.hpp"

namespace byconst {

using namespace assembly;

struct AssemblyFile::Input {
  Text text;
  std::optional<Elf> elf;
  std::string lower;  // the whole text in lower case
  std::mutex mutex;
  std::map<const Cpu*, std::vector<Interpretation>> ways;

  bool mentions(std::string_view mark) const { return lower.contains(mark); }
  bool mentions_any(std::span<const std::string_view> marks) const {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return mentions(mark); });
  }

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

std::string_view architecture(const Cpu& cpu) { return cpu.isa->family->architecture; }

// An object, a listing's heading or an attribute may name it. Nothing else tells some apart.
std::optional<std::string_view> stated_architecture(const Input& input) {
  if (input.elf) return architecture_of(*input.elf);
  for (const Isa* isa : real_sets()) {
    if (input.mentions_any(isa->definition->toolchain.marks)) return isa->family->architecture;
  }
  return std::nullopt;
}

// The file as one CPU reads it.
struct Attempt {
  std::optional<AssemblyCode> code;
  Encoding state = Encoding::unstated;
  bool may_move = false;  // its result might depend on where it lies
  std::string failure;
};

Attempt lift_unit(const Cpu& cpu, const Unit& unit, const AssemblyRequest& request) {
  const Isa& isa = *cpu.isa;
  const Notation& notation = isa.definition->notation;
  Function function = read_function(unit, request.function);
  Program& program = function.program;
  if (function.state == Encoding::full && notation.encoding != Encoding::full &&
      request.cpu != nullptr) {
    throw LineError(program[function.surroundings.entry].origin,
                    fmt::format("this is {} code, and the CPU runs only {}", notation.full.name,
                                notation.compact.name));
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
      const bool is_compact = way.syntax == "divided" || way.syntax == "unified";
      throw Error(
          fmt::format("it has two readings that differ; choose one with --syntax {} or --syntax {}",
                      is_compact ? "unified" : first_syntax, is_compact ? "divided" : way.syntax));
    }
  }
  if (!first) std::rethrow_exception(failure);
  return std::move(*first);
}

Attempt attempt(Input& input, const Cpu& cpu, const AssemblyRequest& request) {
  const Notation& notation = cpu.isa->definition->notation;
  const bool is_foreign = input.mentions_any(notation.foreign_marks);
  std::string failure;
  try {
    if (const auto family = stated_architecture(input); family && family != architecture(cpu)) {
      throw Error(fmt::format("it says that it is {} code", *family));
    }
    Attempt result = agreed(input, cpu, request);
    if (!is_foreign || result.code->circuit.is_wholly_read()) return result;
    failure = input.text.name + ": not all of it can be read";
  } catch (const LineError& error) {
    failure = error.in(input.text.name).what();
  } catch (const Error& error) {
    failure = fmt::format("{}: {}", input.text.name, error.what());
  }
  if (is_foreign) failure += fmt::format("; {}", notation.foreign_note);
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

// The usual CPUs of an architecture's sets, in turn.
std::vector<const Cpu*> usual_cpus(std::string_view name) {
  std::vector<const Cpu*> cpus;
  for (const Isa* isa : real_sets()) {
    if (isa->family->architecture != name) continue;
    for (const std::string_view usual : isa->definition->toolchain.usual_cpus)
      cpus.push_back(&find_cpu(isa->family->host != nullptr &&
                                       isa->definition->notation.encoding == Encoding::unstated
                                   ? "host"
                                   : usual));
  }
  return cpus;
}

// Much code suits both encodings. It is compact if it says so, or if it sets the flags just where
// the smallest set has to.
Attempt attempt_encodings(Input& input, const Cpu& full_cpu, const Cpu& small_cpu,
                          const Cpu& large_cpu, const AssemblyRequest& request) {
  Attempt full = attempt(input, full_cpu, request);
  const bool is_full = full.code && full.state != Encoding::compact;
  const bool is_stated =
      full.code && (full.code->assembler.empty()
                        ? full.state == Encoding::full
                        : input.mentions(full_cpu.isa->definition->notation.full.directives[0]));
  if (is_full && is_stated) return full;
  Attempt small = attempt(input, small_cpu, request);
  if (small.code && (!is_full || count_flag_writers(*small.code) == count_flag_writers(*full.code)))
    return small;
  if (is_full) return full;
  Attempt large = attempt(input, large_cpu, request);
  return large.code || (!full.code && likeness(input, large_cpu) >= likeness(input, full_cpu))
             ? large
             : full;
}

Attempt attempt_architecture(Input& input, std::span<const Cpu* const> cpus,
                             const AssemblyRequest& request) {
  if (cpus[0]->isa->definition->notation.encoding == Encoding::full)
    return attempt_encodings(input, *cpus[0], *cpus[1], *cpus.back(), request);
  Attempt last;
  for (const Cpu* cpu : cpus) {
    if (!last.code) last = attempt(input, *cpu, request);
  }
  return last;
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
  using Ranked = std::pair<int, std::vector<const Cpu*>>;
  std::vector<Ranked> ranked;
  for (const Isa* isa : real_sets()) {
    const std::vector<const Cpu*> cpus = usual_cpus(isa->family->architecture);
    if (!std::ranges::contains(ranked, cpus, &Ranked::second))
      ranked.emplace_back(likeness(input, *cpus.back()), cpus);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &Ranked::first);
  if (ranked[0].first == 0 && input.text.lines.size() > 1000) {
    return {{.failure = input.text.name + ": there is no instruction in it"}};
  }
  std::vector<Attempt> all;
  for (const auto& [count, cpus] : ranked) {
    if (2 * count >= ranked[0].first) all.push_back(attempt_architecture(input, cpus, request));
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
    if (is_object_file(bytes)) architecture_of(input_->elf.emplace(std::string(bytes)));
    text.lines = split_lines(text.whole);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
  for (const Line& line : text.lines) input_->lower += lower_case(line.text);
  text.is_listing = read_listing(text.lines);
}

AssemblyCode AssemblyFile::read(const AssemblyRequest& request) const {
  if (request.cpu != nullptr) toolchain_of(*request.cpu);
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
