#include "search/program_class.hpp"

#include <algorithm>

namespace byconst {

bool ProgramClass::holds(const Circuit& circuit, int length) const {
  if (operations.empty()) return true;
  const TermGraph& graph = circuit.graph;
  const std::vector<bool> used = graph.reachable(circuit.results);
  int count = 0;
  for (Term term = 0; term < graph.size(); ++term) {
    const TermNode& node = graph[term];
    if (!used[term] || arity(node.op) == 0) continue;
    const auto [a, b, unused] = node.args;
    // The argument arrives extended, and a 64-bit register has a 32-bit view.
    if (arity(node.op) == 1) {
      if (graph[a].op == Op::input && node.op != Op::trunc) continue;
      if (std::min<int>(node.bits, graph.bits(a)) < 32) return false;
      continue;
    }
    // What lies above a 32-bit argument is joined to it, and never counts.
    const auto is_upper_half = [&](Term part) {
      return graph[part].op == Op::shl && graph[graph[part].args[1]].value == 32;
    };
    if (node.op == Op::bit_or && node.bits == 64 && (is_upper_half(a) || is_upper_half(b)) &&
        !counts_operations)
      continue;
    if (node.op == Op::lshr && graph[a].op == Op::unknown) continue;
    if (!std::ranges::contains(operations, node.op)) return false;
    const auto is_small = [&](Term part) {
      const Int128 value = sign_extend(graph[part].value, node.bits);
      return !graph.is_constant(part) || (-largest_constant <= value && value <= largest_constant);
    };
    const bool scales = node.op == Op::mul || node.op >= Op::shl;
    if (scales ? !graph.is_constant(b) : !is_small(a) || !is_small(b)) return false;
    // c - v is a negation and an addition.
    count += graph.is_constant(a) && graph[a].value != 0 ? 2 : 1;
  }
  return !counts_operations || count <= length;
}

}  // namespace byconst
