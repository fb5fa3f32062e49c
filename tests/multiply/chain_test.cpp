#include "search/multiply/chain.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <random>

#include "search/multiply/atlas.hpp"
#include "search/multiply/builder.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

using Bits = std::uint64_t;

const Cpu& arm() { return find_cpu("arm1176"); }
const Cpu& aarch64() { return find_cpu("cortex-a53"); }
const Cpu& rv32i() { return find_cpu("rv32i"); }
const Cpu& zba() { return find_cpu("rv32im-zba"); }
const Cpu& x86() { return find_cpu("zen3"); }
const Cpu& adders() { return find_cpu("adders"); }

bool is_one_instruction(const StepForms& forms, const ShiftAdd& step) {
  if (step.right.sign == 0) return step.left.sign > 0 || forms.takes(forms.negate, step.left.shift);
  if (step.left.shift != 0 || (step.left.sign < 0 && step.right.sign < 0)) return false;
  const Shifts difference = step.left.sign < 0 ? forms.reverse : forms.subtract;
  return forms.takes(step.left.sign == step.right.sign ? forms.add : difference, step.right.shift);
}

bool computes(const StepForms& forms, const Chain& chain, const std::vector<Bits>& constants) {
  std::vector<Uint128> values{1};
  for (const ShiftAdd& step : chain.steps) {
    const bool in_range =
        forms.unbounded || std::max(step.left.shift, step.right.shift) < forms.bits;
    if (!in_range || !is_one_instruction(forms, step)) return false;
    values.push_back(step_value(step, values));
  }
  return std::ranges::equal(chain.outputs, constants, [&](int output, Bits constant) {
    return ((values.at(output) ^ constant) & forms.mask()) == 0;
  });
}

struct Found {
  int length = 0;
  int lower_bound = 0;
};

// Checks every chain on the way.
Found search(const Cpu& cpu, int bits, const std::vector<Bits>& constants,
             const ChainLimits& limits = {}) {
  const StepForms forms = step_forms(cpu, bits);
  const Chains found = find_chains(forms, constants, limits);
  for (const Chain& chain : found.chains) {
    if (!computes(forms, chain, constants)) FAIL("a wrong chain for " << constants.front());
  }
  return {chain_length(forms, found.chains.front()), found.lower_bound};
}

int optimal_length(const Cpu& cpu, int bits, Bits constant) {
  const Found found = search(cpu, bits, {constant});
  if (found.lower_bound != found.length) FAIL("no proof of the length of " << constant);
  return found.length;
}

// Runs every program of up to `depth` steps, with no cleverness to go wrong.
class NaiveLengths {
 public:
  NaiveLengths(const StepForms& forms, int depth)
      : lengths(std::size_t{1} << forms.bits, depth + 1), forms_(forms), depth_(depth) {
    take(1);
  }
  std::vector<int> lengths;  // depth + 1 for those that need more

 private:
  void take(Bits value) {
    value &= lengths.size() - 1;
    const int steps = static_cast<int>(values_.size());
    lengths[value] = std::min(lengths[value], steps);
    if (steps == depth_ || std::ranges::contains(values_, value)) return;
    values_.push_back(value);
    for (int shift = 0; shift < forms_.bits; ++shift) {
      for (int b = 0; b <= steps; ++b) combine(values_[b] << shift, shift, steps + 1);
    }
    values_.pop_back();
  }

  void combine(Bits shifted, int shift, int count) {
    take(shifted);
    if (forms_.takes(forms_.negate, shift)) take(-shifted);
    for (int a = 0; a < count; ++a) {
      if (forms_.takes(forms_.add, shift)) take(values_[a] + shifted);
      if (forms_.takes(forms_.subtract, shift)) take(values_[a] - shifted);
      if (shift > 0 && forms_.takes(forms_.reverse, shift)) take(shifted - values_[a]);
    }
  }

  StepForms forms_;
  int depth_;
  std::vector<Bits> values_;
};

void require_naive_lengths(const Cpu& cpu, int bits, int depth) {
  const std::vector<int> lengths = NaiveLengths(step_forms(cpu, bits), depth).lengths;
  for (Bits constant = 1; constant < lengths.size(); ++constant) {
    CAPTURE(cpu.name, bits, constant);
    const int length = optimal_length(cpu, bits, constant);
    REQUIRE(std::min(length, depth + 1) == lengths[constant]);
    REQUIRE(estimate_steps(step_forms(cpu, bits), constant) >=
            search(cpu, bits, {constant}, {1}).length);
  }
}

// The least constant of each length from 1 on, among those up to `last`.
std::vector<Bits> first_constants(const Cpu& cpu, int bits, Bits last) {
  std::vector<Bits> firsts;
  for (Bits constant = 1; constant <= last; ++constant) {
    if (optimal_length(cpu, bits, constant) > std::ssize(firsts)) firsts.push_back(constant);
  }
  return firsts;
}

std::vector<Bits> random_odd_constants(int bits, int count) {
  std::mt19937_64 random(bits);
  std::vector<Bits> constants(count);
  for (Bits& constant : constants) constant = random() >> (64 - bits) | 1;
  return constants;
}

TEST_CASE("step forms are read from the rules") {
  const auto forms_of = [](const Cpu& cpu) {
    const StepForms forms = step_forms(cpu, cpu.isa->word_bits);
    return std::array{forms.add, forms.subtract, forms.reverse, forms.negate};
  };
  using Forms = std::array<Shifts, 4>;
  CHECK(forms_of(arm()) == Forms{0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 1});
  CHECK(forms_of(find_cpu("cortex-m3")) == forms_of(arm()));
  CHECK(forms_of(aarch64()) == Forms{all_shifts, all_shifts, 1, all_shifts});
  CHECK(forms_of(rv32i()) == Forms{1, 1, 1, 1});
  CHECK(forms_of(find_cpu("cortex-m0")) == forms_of(rv32i()));
  CHECK(forms_of(zba()) == Forms{15, 1, 1, 1});
  CHECK(forms_of(x86()) == forms_of(zba()));
}

TEST_CASE("lengths are those of a naive enumerator") {
  for (int bits = 1; bits <= 7; ++bits) {
    for (const Cpu* cpu : {&arm(), &aarch64(), &rv32i(), &zba()}) {
      require_naive_lengths(*cpu, bits, 3);
    }
  }
  require_naive_lengths(arm(), 12, 3);
  require_naive_lengths(aarch64(), 12, 3);
  require_naive_lengths(rv32i(), 9, 5);
  require_naive_lengths(zba(), 10, 4);
}

TEST_CASE("the first constants of each length are the published ones") {
  CHECK(first_constants(arm(), 32, 1374) == std::vector<Bits>{2, 6, 22, 172, 1374});
  CHECK(first_constants(adders(), 64, 14709) == std::vector<Bits>{3, 11, 43, 683, 14709});
  CHECK(first_constants(rv32i(), 32, 100) == std::vector<Bits>{2, 3, 6, 11, 38, 87});
  CHECK(optimal_length(rv32i(), 32, 614) == 7);
  CHECK(optimal_length(adders(), 64, 699829) == 6);
  CHECK(optimal_length(adders(), 64, 171398453) == 7);
}

TEST_CASE("an even constant can be cheaper than its odd part") {
  CHECK(optimal_length(adders(), 64, 39757) == 5);
  CHECK(optimal_length(adders(), 64, 2 * 39757) == 4);
}

TEST_CASE("the atlas has Lefevre's sums, and the lengths of the unbounded search") {
  const AdderAtlas atlas(16);
  std::array<int, 17> sums{};
  for (Bits constant = 1; constant <= 1 << 16; ++constant) {
    const std::optional<Chain> chain = atlas.chain(constant);
    if (chain && !computes(unbounded_forms, *chain, {constant})) FAIL(constant);
    const int length =
        chain ? chain_length(unbounded_forms, *chain) : optimal_length(adders(), 64, constant);
    if (constant % 2 == 1) sums.at(bit_length(constant)) += length;
    if (constant % 29 == 0) REQUIRE(length == optimal_length(adders(), 64, constant));
  }
  CHECK(chain_length(unbounded_forms, atlas.chain(60169).value()) == 4);  // top bits cancel
  CHECK(std::array{sums[8], sums[12], sums[16]} == std::array{163, 3423, 64952});
}

// A chain that is planted must be matched, whatever its shape: this is the check at full width.
TEST_CASE("no random program is shorter than the search's") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 240; ++trial) {
    const Cpu& cpu = trial % 2 == 0 ? arm() : aarch64();
    const int length = trial < 200 ? 4 + trial % 4 / 2 : 6;
    std::vector<Bits> values{1};
    for (int step = 0; step < length; ++step) {
      std::array operands{values.back(), values[random() % values.size()]};
      if (random() % 2 == 0) std::swap(operands[0], operands[1]);
      const Bits shifted = operands[1] << random() % (cpu.isa->word_bits / 3);
      values.push_back(random() % 2 == 0 ? operands[0] + shifted : operands[0] - shifted);
    }
    CAPTURE(trial, values.back());
    REQUIRE(optimal_length(cpu, cpu.isa->word_bits, values.back()) <= length);
  }
}

TEST_CASE("32-bit constants are optimal on Arm, and short on RV32I") {
  for (const Bits constant : random_odd_constants(32, 20)) {
    CHECK(optimal_length(arm(), 32, constant) <= 7);
  }
  int total = 0;
  for (const Bits constant : random_odd_constants(32, 6)) {
    const Found found = search(rv32i(), 32, {constant});
    CHECK(found.lower_bound >= 7);
    total += found.length;
  }
  CHECK(total <= 11.5 * 6);
}

TEST_CASE("64-bit constants") {
  CHECK(search(adders(), 64, {0x61C8864680B583EB}).length <= 10);
  CHECK(search(adders(), 64, {~Bits{0}}).length == 1);
  CHECK(search(adders(), 64, {Bits{1} << 63}).length == 0);
  for (const Cpu* cpu : {&adders(), &aarch64(), &x86()}) {
    for (const Bits constant : random_odd_constants(64, 20)) {
      CHECK(search(*cpu, 64, {constant << constant % 7 / 2}, {3}).lower_bound >= 4);
    }
  }
}

TEST_CASE("more effort is never worse, and threads change nothing") {
  for (const Bits constant : random_odd_constants(30, 4)) {
    for (const Cpu* cpu : {&arm(), &zba()}) {
      Found last{INT_MAX, 0};
      for (const int effort : {1, 3, 10, 30}) {
        const Found found = search(*cpu, 32, {constant}, {effort});
        CHECK(found.length <= last.length);
        CHECK(found.lower_bound >= last.lower_bound);
        last = found;
      }
      const auto chains = [&] {
        return find_chains(step_forms(*cpu, 32), {&constant, 1}, {30}).chains;
      };
      CHECK(tbb::task_arena(1).execute(chains) == chains());
    }
  }
}

TEST_CASE("several constants share steps, and are never worse than apart") {
  const Found pair = search(adders(), 64, {23, 81});
  CHECK((pair.length == 3 && pair.lower_bound == 3));
  CHECK(search(arm(), 32, {3, 3, 1, 6}).length == 2);
  for (const Cpu* cpu : {&adders(), &arm(), &aarch64(), &rv32i(), &x86()}) {
    for (const auto& [bits, count] : {std::pair{10, 32}, {20, 3}, {32, 6}}) {
      std::vector<Bits> constants = random_odd_constants(bits, count);
      constants[0] *= 4;
      constants[1] = -constants[1];
      int apart = 0;
      for (const Bits constant : constants) apart += search(*cpu, 32, {constant}, {2}).length;
      const Found together = search(*cpu, 32, constants, {2});
      CHECK(together.length <= (count == 32 ? apart * 2 / 3 : apart));
      CHECK(together.lower_bound <= together.length);
    }
  }
}

}  // namespace
}  // namespace byconst
