#include "read/harness.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/error.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

// The program reads one Record, of `size` bytes, at a time from the file `calls` to the top of its
// stack, loads the registers from it, calls, stores them back and writes it to standard output.
struct Record {
  std::array<std::uint64_t, 32> registers;
  std::uint64_t flags;     // at 256
  std::uint64_t function;  // at 264
  decltype(MachineState::memory) memory;
};
static_assert(offsetof(Record, memory) == harness_memory_address - harness_stack_pointer);

constexpr std::uint64_t stack_bytes = 0x1'0000;

const Platform& platform(const Cpu& cpu) { return toolchain_of(cpu).platform; }

constexpr std::array flag_members = {&MachineFlags::negative, &MachineFlags::zero,
                                     &MachineFlags::carry, &MachineFlags::overflow};

Record to_record(const Cpu& cpu, const MachineCall& call) {
  Record record = {call.state.registers, 0, call.function, call.state.memory};
  for (std::size_t i = 0; i < flag_members.size(); ++i) {
    if (call.state.flags.*flag_members[i]) record.flags |= 1ULL << platform(cpu).flag_bits[i];
  }
  return record;
}

MachineState to_state(const Cpu& cpu, const Record& record) {
  MachineState state = {record.registers, {}, record.memory};
  for (std::uint64_t& value : state.registers) value &= low_mask(cpu.isa->word_bits);
  for (std::size_t i = 0; i < flag_members.size(); ++i) {
    state.flags.*flag_members[i] = (record.flags >> platform(cpu).flag_bits[i] & 1) != 0;
  }
  return state;
}

std::string harness_source(const Cpu& cpu, const std::vector<std::string>& functions) {
  return fmt::format(R"(word = {}; size = {}
  .text; .global _start{}
  .data; .balign 8
file: .8byte 0
functions: .dc.a {}
path: .asciz "calls"
  .section .record, "aw"
  .fill {}, 1, 0xA5
record: .space 1024
)",
                     cpu.isa->word_bits / 8, sizeof(Record), platform(cpu).program,
                     fmt::join(functions, ", "), stack_bytes);
}

// SplitMix64.
std::uint64_t next_junk(std::uint64_t& seed) {
  std::uint64_t z = seed += 0x9E37'79B9'7F4A'7C15;
  z = (z ^ (z >> 30)) * 0xBF58'476D'1CE4'E5B9;
  z = (z ^ (z >> 27)) * 0x94D0'49BB'1331'11EB;
  return z ^ (z >> 31);
}

int words_of(const Cpu& cpu, Type type) { return type.bits > cpu.isa->word_bits ? 2 : 1; }

bool returns_in_memory(const Cpu& cpu, const FunctionType& type) {
  return type.result_count * words_of(cpu, type.result) > 2;
}

// Some 64-bit families hold every 32-bit value sign-extended. The others leave the top half open.
Int128 value_in_register(const Cpu& cpu, Type type, std::uint64_t word) {
  if (type.bits == 64) return type.wrap(word);
  const bool is_badly_extended =
      platform(cpu).signs_words && sign_extend(word, 32) != sign_extend(word, 64);
  return Type{32, type.is_signed}.wrap(word) + (is_badly_extended ? Int128{1} << 64 : 0);
}

}  // namespace

Harness::Harness(const Cpu& cpu, const CommandLine& inputs, std::vector<std::string> functions)
    : cpu_(cpu), functions_(std::move(functions)) {
  const std::string object = folder_.file("harness.o");
  run_checked(
      assembler_command(cpu) +
      CommandLine{folder_.write("harness.s", harness_source(cpu, functions_)), "-o", object});
  CommandLine link = linker_command(cpu);
  // Any global pointer holds junk, and the harness may be built for another profile than the code.
  link = link + CommandLine{"--defsym=__global_pointer$=0", "--no-warn-mismatch"};
  link.push_back(fmt::format("--section-start=.record={:#x}", harness_stack_pointer - stack_bytes));
  run_checked(link + CommandLine{"-static", "-o", executable(), object} + inputs);
}

std::vector<MachineState> Harness::run(std::span<const MachineCall> calls,
                                       const CommandLine& qemu_options) const {
  std::string records(calls.size() * sizeof(Record), '\0');
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Record record = to_record(cpu_, calls[i]);
    std::memcpy(&records[i * sizeof(Record)], &record, sizeof(Record));
  }
  const TemporaryFolder folder;
  folder.write("calls", records);

  const bool emulated = !is_native(cpu_) || !qemu_options.empty();
  const CommandLine runner = emulated ? qemu_command(cpu_) + qemu_options : CommandLine{};
  const RunResult result =
      byconst::run(runner + CommandLine{executable()}, {.directory = folder.path()});
  const std::size_t finished = result.out.size() / sizeof(Record);
  if (finished < calls.size()) {
    throw Error(fmt::format("{} stopped with status {} when run as {} code; is it for that CPU? {}",
                            functions_[calls[finished].function], result.status, cpu_.name,
                            result.err.substr(0, result.err.find('\n'))));
  }

  std::vector<MachineState> states(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Record record{};
    std::memcpy(&record, &result.out[i * sizeof(Record)], sizeof(Record));
    states[i] = to_state(cpu_, record);
  }
  return states;
}

MachineState entry_state(const Cpu& cpu, const FunctionType& type, Int128 x, std::uint64_t seed) {
  MachineState state;
  const Uint128 word_mask = low_mask(cpu.isa->word_bits);
  for (std::uint64_t& value : state.registers) value = next_junk(seed) & word_mask;
  for (const auto member : flag_members) state.flags.*member = (next_junk(seed) & 1) != 0;
  state.memory.fill(static_cast<std::uint8_t>(next_junk(seed)));

  const auto& arguments = platform(cpu).arguments;
  std::uint64_t& first = state.registers[arguments[0]];
  if (type.argument.bits == 64) {
    first = x & word_mask;
  } else if (platform(cpu).signs_words) {
    first = sign_extend(x, 32);
  } else {
    first = (first & ~low_mask(32)) | (x & low_mask(32));
  }
  const int words = words_of(cpu, type.argument);
  if (words == 2) state.registers[arguments[1]] = (x >> 32) & word_mask;
  if (returns_in_memory(cpu, type)) state.registers[arguments[words]] = harness_memory_address;
  return state;
}

std::vector<Int128> returned_values(const Cpu& cpu, const FunctionType& type,
                                    const MachineState& state) {
  const auto result = [&](int index) { return state.registers[platform(cpu).results[index]]; };
  const std::size_t bytes = type.result.bits / 8;
  std::vector<Int128> values;
  for (int index = 0; index < type.result_count; ++index) {
    if (returns_in_memory(cpu, type)) {
      std::uint64_t stored = 0;
      std::memcpy(&stored, &state.memory.at(index * bytes), bytes);
      values.push_back(type.result.wrap(stored));
    } else if (words_of(cpu, type.result) == 2) {
      values.push_back(type.result.wrap(result(0) | result(1) << 32));
    } else {
      values.push_back(value_in_register(cpu, type.result, result(index)));
    }
  }
  return values;
}

bool keeps_callers_registers(const Cpu& cpu, const MachineState& before,
                             const MachineState& after) {
  for (std::size_t number = 0; number < before.registers.size(); ++number) {
    const bool is_saved = (platform(cpu).callee_saved >> number & 1) != 0;
    if (is_saved && before.registers[number] != after.registers[number]) return false;
  }
  return after.registers[platform(cpu).stack_pointer] == harness_stack_pointer;
}

}  // namespace byconst
