#include "search/divide/multipliers.hpp"

#include <algorithm>

namespace byconst {
namespace {

// The t in 0..last at which (start + step * t) mod d sets a new low, with only the two ends of each
// run of equal strides. The stride to the next low is the least whose effect, -down, is no more
// than the present residue. Such strides come from the continued fraction of step / d, walked here
// as two strides whose effects, -down and +up, shrink each other as in Euclid's algorithm.
std::vector<BigInt> record_lows(const BigInt& start, const BigInt& step, const BigInt& d,
                                const BigInt& last) {
  BigInt residue = floor_mod(start, d);
  BigInt down = d;
  BigInt down_stride = 0;
  BigInt up = floor_mod(step, d);
  BigInt up_stride = 1;
  std::vector<BigInt> lows{0};
  while (residue > 0) {
    while (down > residue) {
      if (up == 0 || down_stride > last) return lows;
      if (down > up) {
        const BigInt times = std::min<BigInt>((down - 1) / up, ceil_div(down - residue, up));
        down -= times * up;
        down_stride += times * up_stride;
      } else {
        up_stride += up / down * down_stride;
        up %= down;
      }
    }
    const BigInt times = std::min<BigInt>(residue / down, (last - lows.back()) / down_stride);
    if (times == 0) break;
    residue -= times * down;
    lows.push_back(lows.back() + times * down_stride);
  }
  return lows;
}

}  // namespace

BigInt roundest(const Interval& range) {
  if (range.holds({0, 0})) return 0;
  if (range.hi < 0) return -roundest(range * -1);
  const int free_bits = bit_length((range.lo - 1) ^ range.hi) - 1;
  return range.hi >> free_bits << free_bits;
}

// The corners of the hull under the line are the record lows of the remainder, seen from either
// end, and those of the hull above it are its record highs. An exact division has only the lowest.
void Multipliers::add_staircase(const Division& division, const Interval& range, const BigInt& b,
                                int step) {
  const BigInt& d = division.d;
  for (const int direction : {1, -1}) {
    const BigInt& end = direction > 0 ? range.lo : range.hi;
    const BigInt start = division.a * end + b;
    const BigInt slope = division.a * direction;
    const auto point = [&](const BigInt& t, int rise) {
      return Point{end + direction * t, floor_div(start + slope * t, d) + step + rise};
    };
    const std::vector<BigInt> lows = record_lows(start, slope, d, range.width());
    if (division.exact) {
      floors_.push_back(point(lows.back(), 0));
      ceilings_.push_back(point(lows.back(), 1));
      continue;
    }
    for (const BigInt& t : lows) floors_.push_back(point(t, 0));
    for (const BigInt& t : record_lows(-1 - start, -slope, d, range.width()))
      ceilings_.push_back(point(t, 1));
  }
}

Multipliers::Multipliers(const Division& division, int negative_step) {
  const Interval& range = division.range;
  if (division.bias == 0 && negative_step == 0) {
    add_staircase(division, range, division.b, 0);
    return;
  }
  add_staircase(division, {range.lo, std::min<BigInt>(range.hi, -1)}, division.b + division.bias,
                negative_step);
  if (range.hi >= 0) add_staircase(division, {0, range.hi}, division.b, 0);
}

Interval Multipliers::offsets(const BigInt& m, int k) const {
  const BigInt scale = power_of_two(k);
  const auto gap = [&](const Point& point) { return point.q * scale - m * point.v; };
  Interval c{gap(floors_[0]), gap(ceilings_[0])};
  for (const Point& point : floors_) c.lo = std::max(c.lo, gap(point));
  for (const Point& point : ceilings_) c.hi = std::min(c.hi, gap(point));
  return {c.lo, c.hi - 1};
}

Interval Multipliers::multipliers(int k, int lead) const {
  const BigInt scale = power_of_two(k);
  std::optional<BigInt> least;
  std::optional<BigInt> most;
  // m * run >= rise
  const auto require = [&](const BigInt& run, const BigInt& rise) {
    if (run > 0 && (!least || *least * run < rise)) least = ceil_div(rise, run);
    if (run < 0 && (!most || *most * run < rise)) most = floor_div(rise, run);
    return run != 0 || rise <= 0;
  };
  const bool possible =
      std::ranges::all_of(floors_,
                          [&](const Point& p) { return require(p.v + lead, p.q * scale); }) &&
      std::ranges::all_of(ceilings_,
                          [&](const Point& p) { return require(-p.v - lead, 1 - p.q * scale); });
  return possible && least && most ? Interval{*least, *most} : Interval{1, 0};
}

}  // namespace byconst
