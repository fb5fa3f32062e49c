#include "bench/measure.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "bench/careful_c.hpp"
#include "bench/trace.hpp"
#include "core/error.hpp"
#include "emit/lifted.hpp"
#include "read/assembly.hpp"
#include "system/process.hpp"
#include "verify/prove.hpp"

namespace byconst {
namespace {

constexpr std::size_t functions_per_compile = 128;
constexpr std::size_t calls_per_trace = 1024;  // keeps QEMU's log to tens of megabytes

FunctionType type_of(const Problem& problem) {
  return {problem.type, problem.result, result_count(problem)};
}

// A compiler owes its caller only the bits of the result type.
bool is_right(const Problem& problem, Int128 x, const std::vector<Int128>& values) {
  std::vector<BigInt> results;
  results.reserve(values.size());
  for (const Int128 value : values) results.emplace_back(problem.result.wrap(value));
  return results == expected(problem, x);
}

// The flash that the linker takes from the runtime library for these routines.
int library_bytes(const Cpu& cpu, const std::string& runtime, const CommandLine& routines) {
  const TemporaryFolder folder;
  CommandLine link = linker_command(cpu) + CommandLine{"--gc-sections", "-e", routines.front()};
  for (const std::string& routine : routines) link.push_back("--undefined=" + routine);
  run_checked(link + CommandLine{"-o", folder.file("routines"), runtime});

  std::istringstream rows(
      run_checked(objdump_command(cpu) + CommandLine{"-h", folder.file("routines")}));
  int bytes = 0;
  for (std::string row; std::getline(rows, row);) {
    std::string index;
    std::string section;
    int size = 0;
    std::istringstream(row) >> index >> section >> std::hex >> size;
    if (section == ".text" || section == ".rodata") bytes += size;
  }
  return bytes;
}

// One run of the compiler.
class Batch {
 public:
  Batch(const Cpu& cpu, const Compiler& compiler, std::span<const CFunction> functions,
        const MeasureOptions& options)
      : cpu_(cpu), compiler_(compiler), functions_(functions), options_(options) {
    std::string source;
    for (const CFunction& function : functions) source += function.source;
    compile(compiler, source, object_);
    for (Routine& routine : disassemble(cpu, object_)) {
      const std::string name = routine.name;
      routines_[name] = std::move(routine);
    }
  }

  std::vector<Figures> measure() {
    std::vector<Figures> all(functions_.size());
    std::vector<std::size_t> to_run;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Routine& routine = routine_of(i);
      const Check check =
          options_.proves && routine.callees.empty() ? prove_inline(i) : Check::unknown;
      if (routine.is_straight()) all[i] = price_straight(i);
      all[i].check = check;
      if (!routine.is_straight() || check == Check::unknown) to_run.push_back(i);
    }
    if (to_run.empty()) return all;

    const Tracer tracer = link();
    const std::size_t group = std::max<std::size_t>(calls_per_trace / options_.samples, 1);
    for (std::size_t first = 0; first < to_run.size(); first += group) {
      trace(tracer, std::span(to_run).subspan(first, std::min(group, to_run.size() - first)), all);
    }
    return all;
  }

 private:
  const Routine& routine_of(std::size_t index) const {
    const auto found = routines_.find(functions_[index].name);
    if (found == routines_.end()) throw Error(compiler_.command_text() + " made no machine code");
    return found->second;
  }

  // Unknown where the reader does not know an instruction, or the code has a loop.
  Check prove_inline(std::size_t index) const {
    const Problem& problem = *functions_[index].problem;
    const Routine& routine = routine_of(index);
    const AssemblyRequest request = {&cpu_, problem.type, problem.result, result_count(problem),
                                     routine.name};
    try {
      // A listing may lack constants, or the targets of branches.
      const bool is_whole = routine.outside_constants == 0 && routine.is_straight();
      const std::string code = is_whole ? routine.listing : read_bytes(object_);
      Circuit circuit = read_assembly(routine.name, code, request).circuit;
      if (!circuit.is_wholly_read()) return Check::unknown;
      for (Term& result : circuit.results) {
        result = circuit.graph.resize(Op::trunc, result, problem.result.bits);
      }
      const Verdict verdict = prove(problem, circuit, {.long_runs = false}).verdict;
      if (verdict == Verdict::unknown) return Check::unknown;
      return verdict == Verdict::proved ? Check::proved : Check::wrong;
    } catch (const Error&) {
      return Check::unknown;
    }
  }

  // Adds the listing and the bytes of the function itself. `steps` are those of any one run.
  void add_own_code(std::size_t index, const Routine& routine, std::span<const TraceStep> steps,
                    Figures& figures) const {
    const auto& lines = routine.lines;
    const auto left_out =
        std::find_if(lines.rbegin(), lines.rend(), std::mem_fn(&CodeLine::is_plain_return));
    for (const CodeLine& line : lines) {
      const bool is_left_out = left_out != lines.rend() && &line == &*left_out;
      if (line.kind == CodeLine::Kind::padding || (is_left_out && routine.is_straight())) continue;
      figures.listing.push_back(line.text);
      const auto step = std::ranges::find(steps, &line, &TraceStep::line);
      const bool is_free =
          line.kind == CodeLine::Kind::data ? options_.hoist : step != steps.end() && step->hoisted;
      if (!is_left_out && !is_free) figures.bytes += line.bytes;
    }
    if (!options_.hoist)
      figures.bytes += routine_of(index).outside_constants * cpu_.isa->word_bits / 8;
  }

  Figures price_straight(std::size_t index) const {
    std::vector<TraceStep> steps;
    for (const CodeLine& line : routine_of(index).lines) {
      steps.push_back({&line});
      if (line.flow == Flow::leave) break;
    }
    if (options_.hoist) hoist_constants(*cpu_.isa, *functions_[index].problem, steps);
    Tally tally(cpu_);
    tally.add(steps);
    Figures figures = tally.figures();
    add_own_code(index, routine_of(index), steps, figures);
    return figures;
  }

  Tracer link() const {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      names.push_back(functions_[i].name);
      const bool lacks_runtime = compiler_.runtime.empty() && !routine_of(i).callees.empty();
      if (lacks_runtime) require_program(gcc_command(cpu_).front());
    }
    return {
        cpu_,
        compiler_.runtime.empty() ? CommandLine{object_} : CommandLine{object_, compiler_.runtime},
        names};
  }

  // What the runs of one function have shown so far.
  struct Runs {
    Tally tally;
    std::vector<std::string> calls;
    std::vector<TraceStep> last_steps;
    bool all_right = true;
  };

  // The routines that library code goes on to, beyond those that the function itself names.
  static void add_calls(const Tracer& tracer, const Routine& own, std::span<const TraceStep> steps,
                        std::vector<std::string>& calls) {
    for (std::size_t i = 1; i < steps.size(); ++i) {
      const CodeLine* from = steps[i - 1].line;
      if (from->flow != Flow::call || (from >= own.lines.data() && from <= &own.lines.back()))
        continue;
      const Routine* callee = tracer.routine_at(steps[i].line->address);
      if (callee != nullptr && !std::ranges::contains(calls, callee->name)) {
        calls.push_back(callee->name);
      }
    }
  }

  void trace(const Tracer& tracer, std::span<const std::size_t> indexes,
             std::vector<Figures>& all) {
    std::map<std::size_t, Runs> runs;
    std::vector<MachineCall> calls;
    std::vector<Sample> samples;
    for (const std::size_t index : indexes) {
      runs.emplace(index, Runs{Tally(cpu_), routine_of(index).callees});
      const Problem& problem = *functions_[index].problem;
      for (const Sample& sample : sample_inputs(problem, options_.samples)) {
        calls.push_back({index, entry_state(cpu_, type_of(problem), sample.x, calls.size())});
        samples.push_back(sample);
      }
    }
    const auto states = tracer.run(calls, [&](std::size_t call, std::span<TraceStep> steps) {
      const CFunction& function = functions_[calls[call].function];
      Runs& run = runs.at(calls[call].function);
      if (options_.hoist) hoist_constants(*cpu_.isa, *function.problem, steps);
      run.tally.add(steps, samples[call].counts_in_mean);
      add_calls(tracer, tracer.routine(function.name), steps, run.calls);
      run.last_steps.assign(steps.begin(), steps.end());
    });
    for (std::size_t call = 0; call < calls.size(); ++call) {
      const Problem& problem = *functions_[calls[call].function].problem;
      runs.at(calls[call].function).all_right &=
          is_right(problem, samples[call].x, returned_values(cpu_, type_of(problem), states[call]));
    }
    for (const auto& [index, run] : runs) all[index] = finish(tracer, index, run, all[index].check);
  }

  Figures finish(const Tracer& tracer, std::size_t index, const Runs& run, Check proof) {
    Figures figures = run.tally.figures();
    add_own_code(index, tracer.routine(functions_[index].name), run.last_steps, figures);
    figures.calls = run.calls;
    figures.check = !run.all_right ? Check::wrong : proof == Check::unknown ? Check::tested : proof;

    CommandLine library = routine_of(index).callees;
    if (!library.empty()) figures.timing_hazards.emplace("a call");
    // Without optimisation, a helper of the same file stays a function of its own.
    std::erase_if(library, [&](const std::string& name) { return routines_.contains(name); });
    if (library.empty()) return figures;
    if (!library_bytes_.contains(library)) {
      library_bytes_[library] = library_bytes(cpu_, compiler_.runtime, library);
    }
    figures.bytes += library_bytes_[library];
    return figures;
  }

  const Cpu& cpu_;
  const Compiler& compiler_;
  std::span<const CFunction> functions_;
  MeasureOptions options_;
  TemporaryFolder folder_;
  std::string object_ = folder_.file("functions.o");
  std::map<std::string, Routine> routines_;
  std::map<CommandLine, int> library_bytes_;
};

}  // namespace

std::string c_source(const Task& task, const Isa& isa, const std::string& name) {
  const CBody body = task.expression.empty() ? careful_body(task.problem, isa)
                                             : body_of_expression(task.problem, task.expression);
  return c_function(task.problem, isa, name, body);
}

std::vector<CFunction> c_functions(std::span<const Task> tasks, const Isa& isa) {
  std::vector<CFunction> functions;
  for (const Task& task : tasks) {
    const std::string name = "f" + std::to_string(functions.size());
    functions.push_back({name, c_source(task, isa, name), &task.problem});
  }
  return functions;
}

std::vector<Figures> measure(const Cpu& cpu, const Compiler& compiler,
                             std::span<const CFunction> functions, const MeasureOptions& options,
                             Progress* progress) {
  std::vector<Figures> all(functions.size());
  tbb::parallel_for(
      std::size_t{0}, functions.size(), functions_per_compile, [&](std::size_t first) {
        const auto some =
            functions.subspan(first, std::min(functions_per_compile, functions.size() - first));
        std::ranges::move(Batch(cpu, compiler, some, options).measure(), &all[first]);
        if (progress != nullptr) progress->advance(some.size());
      });
  return all;
}

}  // namespace byconst
