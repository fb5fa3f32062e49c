// Other orders for the same steps. A step that reads the flags stays with the one that sets them.
#pragma once

#include "machine/select/selection.hpp"

namespace byconst {

enum class Order {
  as_selected,
  as_sketched,   // the order in which the values were thought of
  by_latency,    // the longest path first, so that other work fills an in-order core's stalls
  by_pressure,   // whatever ends a value's life first, so that fewer registers are needed
  outputs_last,  // so that they can go straight to the registers of the argument
};

Selection reorder(const Selection& selection, const Cpu& cpu, Order order);

// Moves the steps of the first `count` constants to the front, and marks them hoisted.
void hoist_constants(Selection& selection, int count);

}  // namespace byconst
