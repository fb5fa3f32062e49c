// Runs machine code for any CPU under qemu-user, with every register and flag chosen beforehand and
// read back afterwards. It knows nothing of instruction rows, so it can judge them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/type.hpp"
#include "read/toolchain.hpp"
#include "system/files.hpp"

namespace byconst {

// On x86 these are SF, ZF, CF and OF. RISC-V has none.
struct MachineFlags {
  bool negative = false;
  bool zero = false;
  bool carry = false;
  bool overflow = false;

  bool operator==(const MachineFlags&) const = default;
};

struct MachineState {
  // By hardware number; AArch64 has sp at 31. The harness sets sp and the link register.
  std::array<std::uint64_t, 32> registers{};
  MachineFlags flags;
  std::array<std::uint8_t, 256> memory{};  // at harness_memory_address
};

inline constexpr std::uint64_t harness_stack_pointer = 0x1001'0000;
inline constexpr std::uint64_t harness_memory_address = harness_stack_pointer + 272;

struct MachineCall {
  std::size_t function = 0;  // an index into the names that the Harness was given
  MachineState state;
};

// A static Linux program that calls functions of other people's object files.
class Harness {
 public:
  // `inputs` are the paths of object files and libraries. Throws Error if they do not link.
  Harness(const Cpu& cpu, const CommandLine& inputs, std::vector<std::string> functions);

  std::string executable() const { return folder_.file("harness"); }

  // The state after each call. With no `qemu_options`, code that is native runs natively.
  // Throws Error, naming the function, if one faults. Safe on several threads.
  std::vector<MachineState> run(std::span<const MachineCall> calls,
                                const CommandLine& qemu_options = {}) const;

 private:
  const Cpu& cpu_;
  std::vector<std::string> functions_;
  TemporaryFolder folder_;
};

// The C type of a function of one argument. See Signature for where several results go.
struct FunctionType {
  Type argument;
  Type result;
  int result_count = 1;
};

// A call with the argument `x`, and junk made from `seed` wherever the convention allows it.
MachineState entry_state(const Cpu& cpu, const FunctionType& type, Int128 x, std::uint64_t seed);

// The results as the caller reads them. One that does not leave extended as it should comes out
// beyond the range of its type.
std::vector<Int128> returned_values(const Cpu& cpu, const FunctionType& type,
                                    const MachineState& state);

// Whether sp and the callee-saved registers end as they began.
bool keeps_callers_registers(const Cpu& cpu, const MachineState& before, const MachineState& after);

}  // namespace byconst
