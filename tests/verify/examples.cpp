// The methods of division, written plainly and apart from the search, as material for the prover.
#include <fmt/format.h>

#include "tests/verify/word.hpp"

namespace byconst::test {
namespace {

BigInt pow2(int exponent) { return power_of_two(exponent); }
int twos(const BigInt& d) { return static_cast<int>(lsb(d)); }

// Granlund and Montgomery's add-and-halve form.
TermWord by_magic(TermWord x, const BigInt& d) {
  const int shift = bit_length(d - 1);
  const TermWord t = x.high_product(pow2(x.bits()) * (pow2(shift) - d) / d + 1);
  return (((x - t) >> 1) + t) >> (shift - 1);
}

TermWord by_signed_magic(TermWord x, const BigInt& d) {
  const int shift = bit_length(d - 1);
  const BigInt m = pow2(x.bits() + shift - 1) / d + 1 - pow2(x.bits());
  return (x + x.high_product(m, Op::sext)).asr(shift - 1) - x.sign();
}

// The least shift that is exact up to `most`, which leaves no slack in the error bound.
TermWord by_tight_magic(TermWord x, const BigInt& d, const BigInt& most) {
  const BigInt last = most - (most + 1) % d;
  int k = 0;
  while ((ceil_div(pow2(k), d) * d - pow2(k)) * last >= pow2(k)) ++k;
  const BigInt m = ceil_div(pow2(k), d);
  const int width = bit_length(m * most) <= x.bits() ? x.bits() : 128;
  return ((x.to(width) * m) >> k).to(x.bits());
}

TermWord rotated_inverse(TermWord x, const BigInt& d, const BigInt& bias = 0) {
  const TermWord y = x * modular_inverse(d >> twos(d), pow2(x.bits())) + bias;
  return twos(d) == 0 ? y : (y >> twos(d)) | (y << (x.bits() - twos(d)));
}

TermWord times(TermWord q, const BigInt& d) {
  TermWord sum = q.number(0);
  for (int bit = 0; bit < bit_length(d); ++bit) {
    if (bit_test(d, bit)) sum = sum + (q << bit);
  }
  return sum;
}

// A quotient that may fall short, and the largest remainder that it leaves.
struct Estimate {
  TermWord q;
  BigInt most;
};

// The sum of x >> i over the first bits of 1/d.
template <class Value>
std::pair<Value, BigInt> series(Value x, const BigInt& d, const BigInt& most, int terms) {
  const int shift = bit_length(d) - 1;
  const int digits = bit_length(most) - 1;
  const BigInt fraction = pow2(digits + shift) / d;
  Value sum = x >> 1;
  BigInt taken = pow2(digits - 1);
  int count = 1;
  for (int i = 2; i <= digits && count < terms; ++i) {
    if (!bit_test(fraction, digits - i)) continue;
    sum = sum + (x >> i);
    taken += pow2(digits - i);
    ++count;
  }
  const BigInt slope = most - most * d * taken / pow2(digits + shift);
  return {sum >> shift, slope + d * (pow2(shift) + count) / pow2(shift)};
}

Estimate by_series(TermWord x, const BigInt& d, const BigInt& most) {
  const auto [q, left] = series(x, d, most, 5);
  return {q, left};
}

Estimate by_low_multiply(TermWord x, const BigInt& d, const BigInt& most) {
  const int drop = std::max(0, bit_length(most) - 16);
  const int k = 15 + bit_length(d) - 1;
  const BigInt m = pow2(k) / d;
  const TermWord product = (x >> drop) * m;
  const BigInt slope = most - most * d * m / pow2(k);
  return {k >= drop ? product >> (k - drop) : product << (drop - k), slope + pow2(drop) + d};
}

using Stage = Estimate (*)(TermWord, const BigInt&, const BigInt&);

// Estimates while they gain, then conditional subtractions by masks and by selects in turn.
TermWord by_stages(TermWord x, const BigInt& d, BigInt most, Stage stage) {
  TermWord q = x.number(0);
  while (most >= 8 * d) {
    const Estimate estimate = stage(x, d, most);
    if (estimate.most > most / 2) break;
    q = q + estimate.q;
    x = x - times(estimate.q, d);
    most = estimate.most;
  }
  for (int bit = bit_length(most / d); bit-- > 0;) {
    const TermWord less = x - (d << bit);
    const TermWord fits = x.below(d << bit) ^ 1;
    q = q + (fits << bit);
    x = bit % 2 == 0 ? fits.choose(less, x) : less + ((fits - 1) & (d << bit));
  }
  return q;
}

TermWord by_folds(TermWord x, const BigInt& d) {
  BigInt most = low_mask(x.bits());
  while (bit_length(most) > bit_length(d) + 6) {
    const int k = (bit_length(most) + bit_length(d)) / 2;
    x = (x >> k) * (pow2(k) % d) + (x & (pow2(k) - 1));
    most = (most >> k) * (pow2(k) % d) + pow2(k) - 1;
  }
  return x - by_tight_magic(x, d, most) * d;
}

// The high word, then the low one in two digits of 16 bits.
Pair by_long_division(Pair x, const BigInt& d) {
  const TermWord top = by_tight_magic(x.hi, d, low_mask(32));
  const TermWord first = ((x.hi - top * d) << 16) | (x.lo >> 16);
  const TermWord middle = by_tight_magic(first, d, d * 65536 - 1);
  const TermWord second = ((first - middle * d) << 16) + (x.lo & 0xFFFF);
  return {(middle << 16) | by_tight_magic(second, d, d * 65536 - 1), top};
}

// Three partial products of four; the remainder is taken in the low word alone.
Pair by_partial_products(Pair x, const BigInt& d) {
  const int shift = bit_length(d) - 1;
  const BigInt m = pow2(64 + shift) / d;
  const Pair top{x.hi * (m >> 32), x.hi.high_product(m >> 32)};
  const Pair sum = top + Pair::narrow(x.hi.high_product(m & low_mask(32))) +
                   Pair::narrow(x.lo.high_product(m >> 32));
  const Pair q = sum >> shift;
  const BigInt most = d * (4 + pow2(shift)) / pow2(shift);
  return q + Pair::narrow(by_stages(x.lo - q.lo * d, d, most, by_series));
}

Pair by_paired_series(Pair x, const BigInt& d) {
  const auto [q, most] = series(x, d, low_mask(64), 64);
  return q + Pair::narrow(by_stages(x.lo - times(q.lo, d), d, most, by_series));
}

// For d = 10: four fifths is 3/4 (1 + 2^-4)(1 + 2^-8) and so on.
Pair by_doubling_series(Pair x, const BigInt& d) {
  Pair sum = (x >> 1) + (x >> 2);
  for (const int shift : {4, 8, 16, 32}) sum = sum + (sum >> shift);
  const Pair q = sum >> 3;
  return q + Pair::narrow((x.lo - times(q.lo, d)).below(d) ^ 1);
}

// What Clang does where 2^32 is 1 modulo d: an end-around carry, then an exact division.
Pair by_fold_and_inverse(Pair x, const BigInt& d) {
  const TermWord sum = x.lo + x.hi;
  const TermWord folded = sum + sum.below(x.lo);
  const Pair multiple = x - Pair::narrow(folded - by_tight_magic(folded, d, low_mask(32)) * d);
  const BigInt inverse = modular_inverse(d, pow2(64));
  const BigInt low = inverse & low_mask(32);
  return {multiple.lo * low,
          multiple.lo.high_product(low) + multiple.lo * (inverse >> 32) + multiple.hi * low};
}

using Code = std::function<TermWord(TermWord)>;

Code on_pair(Pair (*method)(Pair, const BigInt&), const BigInt& d) {
  return [=](TermWord x) { return method(Pair::of(x), d).joined(); };
}

Code on_signed_pair(Pair (*method)(Pair, const BigInt&), const BigInt& d) {
  return [=](TermWord x) {
    const TermWord sign = Pair::of(x).hi.sign();
    const auto negate = [&](Pair v) { return Pair{v.lo ^ sign, v.hi ^ sign} - Pair{sign, sign}; };
    return negate(method(negate(Pair::of(x)), d)).joined();
  };
}

class Catalogue {
 public:
  std::vector<Example> all;

  void add_any_width(const BigInt& d, int bits) {
    const BigInt most = low_mask(bits);
    const std::string u = fmt::format("u{}", bits);
    const std::string i = fmt::format("i{}", bits);
    const auto staged = [=](TermWord x) { return by_stages(x, d, most, by_series); };
    add("add and halve", "x / {}", d, u, [=](TermWord x) { return by_magic(x, d); });
    add("signed magic", "x % {}", d, i, [=](TermWord x) { return x - by_signed_magic(x, d) * d; });
    add("series", "x / {}", d, u, staged);
    add("signed series", "floor(x / {})", d, i,
        [=](TermWord x) { return staged(x ^ x.sign()) ^ x.sign(); });
    add("folds", "x % {}", d, u, [=](TermWord x) { return by_folds(x, d); });
    add("divide instruction", "x / {}", d, i, [=](TermWord x) { return x.apply(Op::sdiv, d); });
    add("exact", "exact(x / {})", d, i,
        [=](TermWord x) { return x.asr(twos(d)) * modular_inverse(d >> twos(d), most + 1); });
    add("rotate", "x % {} == 2", d, u,
        [=](TermWord x) { return rotated_inverse(x - 2, d).below((most - 2) / d + 1); });
    add("signed rotate", "x % {} == 0", d, i, [=](TermWord x) {
      const BigInt half = most / 2 / d;
      return rotated_inverse(x, d, half << twos(d)).below(2 * half + 1);
    });
    add("mask or compare", "x % {} != 0", d, u, [=](TermWord x) {
      const BigInt odd = d >> twos(d);
      const TermWord beyond = x.number(most / odd).below(rotated_inverse(x, odd));
      return x.number(0).below((x & (pow2(twos(d)) - 1)) | beyond);
    });
  }

  void add_32_bits(const BigInt& d) {
    add("tight magic", "x / {}", d, "u32",
        [=](TermWord x) { return by_tight_magic(x, d, low_mask(32)); });
    add("low multiplies", "x / {}", d, "u32",
        [=](TermWord x) { return by_stages(x, d, low_mask(32), by_low_multiply); });
    add("fraction", "x % {}", d, "u32",
        [=](TermWord x) { return (x.to(64) * ceil_div(pow2(64), d)).high_product(d).to(32); });
    add("unknown upper half", "x / {}", d, "u32", [=](TermWord x) {
      const TermWord upper{x.graph, x.graph->unknown("x0", 64)};
      return by_magic((((upper << 32) | x.to(64)) << 32 >> 32).to(32), d);
    });
  }

  void add_pairs(const BigInt& d) {
    if (d < 65536) add("long division", "x / {}", d, "u64", on_pair(by_long_division, d));
    if (pow2(32) % d == 1)
      add("fold and inverse", "x / {}", d, "u64", on_pair(by_fold_and_inverse, d));
    add("partial products", "x / {}", d, "u64", on_pair(by_partial_products, d));
    add("signed partial products", "x / {}", d, "i64", on_signed_pair(by_partial_products, d));
    if (d == 10) add("doubling series", "x / {}", d, "u64", on_pair(by_doubling_series, d));
    if (d == 7) add("paired series", "x / {}", d, "u64", on_pair(by_paired_series, d));
  }

 private:
  void add(const char* name, const char* spec, const BigInt& d, const std::string& type,
           Code code) {
    all.push_back({name, fmt::format(fmt::runtime(spec), d.str()), type, std::move(code)});
  }
};

}  // namespace

std::vector<Example> examples() {
  Catalogue catalogue;
  for (const int d : {3, 10, 100}) catalogue.add_any_width(d, 16);
  for (const int d : {3, 7, 10, 1000, 86400, 1'000'000'007}) {
    if (d < 100'000) catalogue.add_any_width(d, 32);
    catalogue.add_32_bits(d);
    catalogue.add_any_width(d, 64);
    catalogue.add_pairs(d);
  }
  catalogue.all.push_back({"one digit", "x / 10000 % 10", "u32", [](TermWord x) {
                             const auto tenth = [](TermWord v) {
                               return by_stages(v, 10, low_mask(32), by_series);
                             };
                             const TermWord q = by_stages(x, 10000, low_mask(32), by_series);
                             return q - tenth(q) * 10;
                           }});
  return catalogue.all;
}

}  // namespace byconst::test
