#include "machine/runtime.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "machine/definition.hpp"
#include "machine/machine.hpp"

namespace byconst {
namespace {

enum class Job : std::uint8_t {
  binary,
  both,
  shift,
  leading,
  trailing,
  ones,
  parity,
  swap,
  copy,
  fill
};

struct Routine {
  Job job = Job::binary;
  int bits = 0;  // of its operands; 0 for a word
  Op op = Op::add;
};

// libgcc names a routine for its operation and its width; the Arm EABI has names of its own.
std::optional<Routine> find_routine(std::string_view name) {
  static const std::map<std::string, Routine, std::less<>> all = [] {
    std::map<std::string, Routine, std::less<>> known = {
        {"__aeabi_uidiv", {Job::binary, 32, Op::udiv}},
        {"__aeabi_idiv", {Job::binary, 32, Op::sdiv}},
        {"__aeabi_uidivmod", {Job::both, 32, Op::udiv}},
        {"__aeabi_idivmod", {Job::both, 32, Op::sdiv}},
        {"__aeabi_uldivmod", {Job::both, 64, Op::udiv}},
        {"__aeabi_ldivmod", {Job::both, 64, Op::sdiv}},
        {"__aeabi_lmul", {Job::binary, 64, Op::mul}},
        {"__aeabi_llsl", {Job::shift, 64, Op::shl}},
        {"__aeabi_llsr", {Job::shift, 64, Op::lshr}},
        {"__aeabi_lasr", {Job::shift, 64, Op::ashr}},
        {"__aeabi_memcpy", {Job::copy}},
        {"__aeabi_memcpy4", {Job::copy}},
        {"__aeabi_memcpy8", {Job::copy}},
        {"memcpy", {Job::copy}},
        {"memset", {Job::fill}}};
    for (const auto& [mode, bits] : {std::pair{"si", 32}, {"di", 64}, {"ti", 128}}) {
      const auto add = [&, mode = mode, bits = bits](std::string stem, Job job, Op op = Op::add) {
        stem = "__" + stem + mode + (job <= Job::shift ? '3' : '2');
        known[stem] = {job, bits, op};
      };
      add("mul", Job::binary, Op::mul);
      add("udiv", Job::binary, Op::udiv);
      add("div", Job::binary, Op::sdiv);
      add("umod", Job::binary, Op::urem);
      add("mod", Job::binary, Op::srem);
      add("ashl", Job::shift, Op::shl);
      add("lshr", Job::shift, Op::lshr);
      add("ashr", Job::shift, Op::ashr);
      add("clz", Job::leading);
      add("ctz", Job::trailing);
      add("popcount", Job::ones);
      add("parity", Job::parity);
      add("bswap", Job::swap);
    }
    return known;
  }();
  const auto found = all.find(name);
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

Register word_view(const Isa& isa, int number) {
  return {static_cast<std::uint16_t>(number), isa.stack_pointer.bits};
}

int words_in(const Isa& isa, int bits) { return std::max(1, bits / isa.word_bits); }

// The argument that starts in the register at `place`.
Value argument(const Machine& m, int place, int bits) {
  const auto word = [&](int at) {
    return m.reg(word_view(m.isa(), m.isa().definition->convention.arguments.at(at)));
  };
  return bits > m.isa().word_bits ? join(word(place + 1), word(place)) : word(place).low(bits);
}

std::vector<Value> move_bytes(Machine& m, Job job) {
  constexpr int most_bytes = 4096;
  const int bits = m.isa().word_bits;
  const Value to = argument(m, 0, bits);
  const Value from = argument(m, 1, bits);
  const auto size = argument(m, 2, bits).known();
  if (!size || *size > most_bytes) throw Error("this moves an unknown or large number of bytes");
  for (Uint128 at = 0; at < *size; ++at) {
    const Value offset = to.like(static_cast<Int128>(at));
    m.store(to + offset, job == Job::fill ? from.low(8) : m.load(from + offset, 8));
  }
  return m.row().name.starts_with("mem") ? std::vector{to} : std::vector<Value>{};
}

std::vector<Value> compute(Machine& m, const Routine& routine) {
  const auto [job, bits, op] = routine;
  if (job >= Job::copy) return move_bytes(m, job);
  const Value a = argument(m, 0, bits);
  const int second = words_in(m.isa(), bits);
  if (job == Job::swap) return {reversed(a, 8, bits)};
  if (job == Job::ones) return {population(a).low(32)};
  if (job == Job::parity) return {population(a).low(1).zext(32)};
  if (job == Job::leading || job == Job::trailing) {
    const Value count = job == Job::leading ? leading_zeros(a) : trailing_zeros(a);
    return {select(a.is_zero(), m.undefined("the count", 32), count.low(32))};
  }
  if (job == Job::shift) {
    const Value count = argument(m, second, 32).zext(bits);
    return {select(apply(Op::ult, count, a.like(bits)), apply(op, a, count),
                   m.undefined("the result", bits))};
  }
  const Value b = argument(m, second, bits);
  if (op != Op::mul) m.require(~b.is_zero(), "division by zero");
  if (job == Job::binary) return {apply(op, a, b)};
  return {apply(op, a, b), apply(op == Op::udiv ? Op::urem : Op::srem, a, b)};
}

void run_routine(Machine& m) {
  const Isa& isa = m.isa();
  const Convention& convention = isa.definition->convention;
  const std::vector<Value> results = compute(m, find_routine(m.row().name).value());
  const Value stack = m.reg(isa.stack_pointer);
  m.jump(convention.link >= 0 ? m.reg(word_view(isa, convention.link))
                              : m.load(stack, isa.word_bits));
  for (const std::uint16_t number : isa.scratch) {
    const Register reg = word_view(isa, number);
    m.set_reg(reg, m.undefined(isa.register_name(reg), isa.word_bits));
  }
  m.leave_undefined({Flag::negative, Flag::zero, Flag::carry, Flag::overflow});
  // Only Arm returns two values, in the registers of the arguments.
  auto place = (results.size() > 1 ? convention.arguments : convention.results).begin();
  for (const Value result : results) {
    const Value whole = result.sext(std::max(result.bits(), isa.word_bits));
    for (int lowest = 0; lowest < whole.bits(); lowest += isa.word_bits) {
      m.set_reg(word_view(isa, *place++), whole.field(lowest, isa.word_bits));
    }
  }
}

}  // namespace

std::optional<Instruction> runtime_routine(const Isa& isa, std::string_view name) {
  const std::optional<Routine> routine = find_routine(name);
  constexpr std::string_view eabi = "__aeabi";
  const bool is_foreign =
      name.starts_with(eabi) && isa.definition->convention.runtime_prefix != eabi;
  if (!routine || routine->bits > 2 * isa.word_bits || is_foreign) return std::nullopt;
  static std::mutex mutex;
  static std::map<std::pair<const Isa*, std::string>, Row> rows;
  const std::scoped_lock lock(mutex);
  const auto [place, is_new] = rows.try_emplace({&isa, std::string(name)});
  Row& row = place->second;
  if (is_new) {
    row = {.name = std::string(name), .timing = Timing::call, .semantics = run_routine};
    row.going(Flow::leave);
    const int words = words_in(isa, routine->bits);
    const int count = routine->job >= Job::copy    ? 3
                      : routine->job <= Job::both  ? 2 * words
                      : routine->job == Job::shift ? words + 1
                                                   : words;
    for (const int number : std::span(isa.definition->convention.arguments).first(count)) {
      row.implying(slots::source(isa.word_bits, only(number)));
    }
  }
  return Instruction{&row};
}

}  // namespace byconst
