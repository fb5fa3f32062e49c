// The selection rules of A32, Thumb-2 and Thumb-1.
#pragma once

#include "machine/select/selector.hpp"

namespace byconst::arm {

void add_rules(Rules& rules);  // A32 and Thumb-2
void add_thumb1_rules(Rules& rules);

// The parts of add_rules() that read or set the flags.
void add_flag_rules(Rules& rules);
void add_conditional_sums(Rules& rules, patterns::Join plus);
void add_conditional_differences(Rules& rules);

// Whether a shift waits a cycle longer for its operand than other instructions do.
bool shifts_early(const Selector& s);
bool is_free_shift(const Selector& s, Selector::Ref word);
// How much is gained by making a word the last operand.
int flexibility(const Selector& s, Selector::Ref word);
// The instruction that adds `value` as an immediate, and that immediate.
std::optional<std::pair<std::string_view, Operand>> adder_of(const Selector& s,
                                                             std::uint32_t value);
// Covers a word. True if its last instruction now sets the sign and zero flags.
bool cover_setting_flags(Selector& s, Selector::Ref word);

}  // namespace byconst::arm
