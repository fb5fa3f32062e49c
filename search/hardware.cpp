#include "search/hardware.hpp"

namespace byconst {

Hardware::Hardware(const Cpu& target, const Settings& wishes)
    : cpu(&target), isa(target.isa), settings(wishes), word(isa->word_bits) {
  const Family family = isa->family;
  const bool riscv = isa->is_riscv();
  const bool arm = family == Family::a32 || family == Family::thumb2;
  const bool wide = word == 64;

  multiplies = (!riscv || isa->has(feature_m)) && allows(Timing::multiply) &&
               (!wide || allows(Timing::multiply64));
  multiplies_long = multiplies && family != Family::thumb1 &&
                    allows(wide  ? Timing::multiply_high64
                           : arm ? Timing::multiply_long
                                 : Timing::multiply_high);
  multiplies_mixed = multiplies_long && riscv;
  accumulates_long = multiplies_long && arm && allows(Timing::multiply_long_add);
  accumulates_twice = accumulates_long && (family == Family::a32 || isa->has(feature_dsp));
  rounds_high = accumulates_twice && allows(Timing::multiply_high);
  divides = (riscv ? isa->has(feature_m) : wide || isa->has(feature_divide)) &&
            allows(Timing::divide) && (!wide || allows(Timing::divide64));
  takes_remainders = divides && (riscv || family == Family::x86_64);
  has_carry = !riscv;
  selects =
      riscv ? cpu->short_forward_branches && !settings.constant_time : family != Family::thumb1;
  compares_signed = family != Family::thumb1;
  rotates = !riscv;
  has_few_registers = family == Family::thumb1;
  shifts_operands = arm || family == Family::aarch64;
}

bool Hardware::allows(Timing timing) const {
  if (settings.no_mul && is_multiply_or_divide(timing)) return false;
  return !(settings.constant_time && cpu->timing(timing).data_dependent);
}

}  // namespace byconst
