#include "machine/select/hardware.hpp"

#include "machine/definition.hpp"

namespace byconst {

Hardware::Hardware(const Cpu& target, const Settings& wishes)
    : Abilities(target.isa->definition->abilities),
      cpu(&target),
      isa(target.isa),
      settings(wishes),
      word(isa->word_bits),
      narrow(isa->narrow_bits) {
  const bool wide = word > narrow;
  multiplies &= allows(Timing::multiply) && (!wide || allows(Timing::multiply64));
  multiplies_long &= multiplies && allows(long_multiply);
  multiplies_mixed &= multiplies_long;
  accumulates_long &= multiplies_long && allows(Timing::multiply_long_add);
  accumulates_twice &= accumulates_long;
  rounds_high &= accumulates_twice && allows(Timing::multiply_high);
  divides &= allows(Timing::divide) && (!wide || allows(Timing::divide64));
  takes_remainders &= divides;
  selects |= cpu->short_forward_branches && !settings.constant_time;
}

bool Hardware::allows(Timing timing) const {
  if (settings.no_mul && is_multiply_or_divide(timing)) return false;
  return !(settings.constant_time && cpu->timing(timing).data_dependent);
}

}  // namespace byconst
