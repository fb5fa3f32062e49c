#include "bench/trace.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "core/error.hpp"

namespace byconst {
namespace {

constexpr std::uint64_t page_bytes = 4096;

Int128 between(Int128 lo, Int128 hi, long double fraction) {
  return std::clamp(lo + static_cast<Int128>(static_cast<long double>(hi - lo) * fraction), lo, hi);
}

// Its magnitude is log-uniform, with 0 as likely as any one length of number. Where the range has
// both signs, `negative` picks one.
Int128 log_uniform(const Range& range, long double fraction, bool negative) {
  if (range.lo < 0 && (negative || range.hi <= 0)) {
    return -log_uniform({std::max<Int128>(-range.hi, 0), -range.lo}, fraction, false);
  }
  const Int128 lo = std::max<Int128>(range.lo, 0);
  const long double from = lo == 0 ? -1 : std::log2(static_cast<long double>(lo));
  const long double to = std::log2(static_cast<long double>(range.hi + 1));
  return std::clamp(static_cast<Int128>(std::exp2(from + (to - from) * fraction)), lo, range.hi);
}

// "Trace 0: 0x7f00c8000100 [00000000/000100b4/00000000/00000000] name": the second field.
std::optional<std::uint64_t> block_address(const std::string& log_line) {
  const std::size_t slash = log_line.find('/');
  if (!log_line.starts_with("Trace") || slash == std::string::npos) return std::nullopt;
  return std::strtoull(log_line.c_str() + slash + 1, nullptr, 16);
}

}  // namespace

std::vector<Sample> sample_inputs(const Problem& problem, int count) {
  std::vector<Sample> samples;
  if (std::ranges::contains(problem.spec.nodes, Rounding::exact, &SpecNode::rounding)) {
    const std::vector<Int128> kept_promises = probing_inputs(problem, count);
    const std::size_t edges = probing_inputs(problem, 0).size();
    for (const Int128 x : kept_promises) {
      samples.push_back({x, samples.size() >= edges || kept_promises.size() == edges});
    }
    return samples;
  }
  // One point in each equal slice. Steps of the golden ratio place it, so that its bits look
  // random.
  const Range& range = problem.range;
  const int slices = (count + 1) / 2;
  for (int slice = 0; slice < slices; ++slice) {
    const long double fraction =
        (slice + std::fmod(0.4L + slice * 0.6180339887498948482L, 1)) / slices;
    samples.push_back({between(range.lo, range.hi, fraction)});
    samples.push_back({log_uniform(range, fraction, slice % 2 != 0)});
  }
  for (const Int128 x : {range.lo, range.hi, std::clamp<Int128>(0, range.lo, range.hi)}) {
    samples.push_back({x, false});
  }
  return samples;
}

Tracer::Tracer(const Cpu& cpu, const CommandLine& inputs, const std::vector<std::string>& functions)
    : harness_(cpu, inputs, functions), routines_(disassemble(cpu, harness_.executable())) {
  std::erase_if(routines_, [](const Routine& r) { return r.name == "_start" || r.lines.empty(); });
  for (const Routine& routine : routines_) {
    starts_[routine.lines.front().address] = &routine;
    for (const CodeLine& line : routine.lines) lines_[line.address] = &line;
  }
}

const Routine& Tracer::routine(const std::string& name) const {
  const auto found = std::ranges::find(routines_, name, &Routine::name);
  if (found == routines_.end()) throw Error("the linked program has no function " + name);
  return *found;
}

const Routine* Tracer::routine_at(std::uint64_t address) const {
  const auto found = starts_.find(address);
  return found != starts_.end() ? found->second : nullptr;
}

// QEMU logs where each block starts. A block ends after a branch, taken or not, or where a page
// does.
void Tracer::follow_block(std::uint64_t start, std::uint64_t next_start,
                          std::vector<TraceStep>& steps) const {
  for (auto at = lines_.find(start); at != lines_.end();) {
    const CodeLine& line = *at->second;
    const std::uint64_t after = line.address + line.bytes;
    steps.push_back({&line, line.flow != Flow::next && after != next_start});
    const bool at_page_end = (after + line.bytes) / page_bytes != start / page_bytes;
    if (line.flow != Flow::next || (at_page_end && after == next_start)) return;
    at = lines_.find(after);
  }
}

std::vector<MachineState> Tracer::run(std::span<const MachineCall> calls,
                                      const Visitor& visit) const {
  const TemporaryFolder folder;
  std::vector<MachineState> states =
      harness_.run(calls, {"-d", "exec,nochain", "-D", folder.file("log")});

  std::ifstream log(folder.file("log"));
  std::size_t finished = 0;
  std::vector<TraceStep> steps;
  std::uint64_t block = 0;
  for (std::string log_line; std::getline(log, log_line);) {
    const std::optional<std::uint64_t> next_block = block_address(log_line);
    if (!next_block) continue;
    follow_block(std::exchange(block, *next_block), *next_block, steps);
    if (steps.empty() || lines_.contains(block) || finished == calls.size()) continue;
    visit(finished++, steps);
    steps.clear();
  }
  if (finished != calls.size() || !steps.empty()) {
    throw Error("QEMU's log does not match the calls made; is the temporary folder full?");
  }
  return states;
}

}  // namespace byconst
