#include "search/compose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "search/choice.hpp"
#include "search/divide/divisibility.hpp"
#include "search/fields.hpp"
#include "search/spec_variants.hpp"

namespace byconst {
namespace {

using Kind = SpecNode::Kind;

// The ways to compute one node, or a quotient and its remainder together, from `source`.
struct Task {
  int node = 0;
  int partner = -1;  // the remainder that goes with a quotient
  int spared = -1;   // the remainder that a test does without, unless it just compares
  Linear source;
  BigInt quotient_excess;  // what the plans add to each part
  BigInt remainder_excess;
  std::vector<Plan> plans;
};

// The Division that rounds (a * v + b) / d as asked. Where the rounding depends on the sign, either
// the operand has one sign, or b is 0 so that v has the sign that counts.
Division division_for(const BigInt& a, const BigInt& b, const SpecNode& node,
                      const Interval& range) {
  const BigInt& d = node.divisor;
  const auto offset = [&](bool negative) { return rounding_offset(d, node.rounding, negative); };
  const Interval operand = range * a + b;
  const bool mixed = operand.lo < 0 && operand.hi > 0;
  const BigInt usual = offset(mixed ? a < 0 : operand.lo < 0);
  return {a,     b + usual, d,     mixed ? offset(a > 0) - usual : 0,
          range, true,      false, node.rounding == Rounding::exact};
}

class Composition {
 public:
  // Unless it `pairs` them, a quotient and its remainder are made apart.
  Composition(const Problem& problem, Spec spec, Planner& planner, bool pairs)
      : problem_(problem),
        pairs_(pairs),
        spec_(std::move(spec)),
        bounds_(spec_, problem.range),
        uses_(spec_.uses()) {
    for (int node = 1; node < std::ssize(spec_.nodes); ++node) {
      if (uses_[node] == 0 || std::ranges::count(tasks_, node, &Task::partner) +
                                      std::ranges::count(tasks_, node, &Task::node) !=
                                  0)
        continue;
      const Kind kind = spec_.nodes[node].kind;
      if (kind == Kind::choice) {
        tasks_.emplace_back(node).plans.emplace_back().methods.emplace_back("compare");
      } else {
        tasks_.push_back(kind == Kind::is_zero ? test_task(node, planner)
                                               : division_task(node, planner));
      }
    }
  }

  const std::vector<Task>& tasks() const { return tasks_; }

  // With a power of two there is so little to share that working side by side can be faster.
  bool may_gain_apart() const {
    return std::ranges::any_of(tasks_, [&](const Task& task) {
      return task.partner >= 0 && is_power_of_two(spec_.nodes[task.node].divisor);
    });
  }

  void build(Arithmetic& math, const std::vector<int>& picks) const {
    std::vector<Sum> values(spec_.nodes.size());
    values[0] = read_argument(math, problem_) * 1;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const Task& task = tasks_[i];
      const Plan& plan = task.plans[picks[i]];
      const SpecNode& node = spec_.nodes[task.node];
      if (node.kind == Kind::choice) {
        values[task.node] = build_choice(math, choice_of(math, task.node, values));
        continue;
      }
      const Linear& source = plan.build ? task.source : node.operand;
      const Number v = math.total(sum_of(math, source, values), bounds_.of(source));
      const Parts parts = plan.build ? plan.build(math, v) : Parts{math.is_zero(v) * 1};
      const int remainder = node.kind == Kind::remainder ? task.node : task.partner;
      if (node.kind != Kind::remainder) values[task.node] = parts.quotient + -task.quotient_excess;
      if (remainder >= 0) values[remainder] = parts.remainder + -task.remainder_excess;
    }
    const Interval allowed = interval_of(problem_.result.range());
    for (const SpecResult& result : spec_.results) {
      const Sum sum = sum_of(math, result.value, values);
      const Interval range = bounds_.of(result.value);
      if (result.wraps && !allowed.holds(range)) {
        write_result(math, problem_, math.modular(sum, problem_.result.bits), false);
      } else {
        write_result(math, problem_,
                     math.resized(math.total(sum, meet(range, allowed)),
                                  math.machine.words_for(problem_.result.bits)),
                     true);
      }
    }
  }

 private:
  // A node's own sum is spliced in where that repeats no work.
  Sum sum_of(Arithmetic& math, Linear linear, const std::vector<Sum>& values) const {
    Sum sum{{}, linear.constant};
    if (const auto fields = take_fields(spec_, linear)) {
      const int bits = bit_length(fields->mask);
      Words words = math.modular(sum_of(math, fields->source, values), bits);
      for (std::size_t i = 0; i < words.size(); ++i)
        words[i] = math.sketch.apply(Operation::bit_and, words[i],
                                     math.word(fields->mask >> i * math.machine.word));
      sum = sum + math.number(words, {0, fields->mask}) * fields->sign;
    }
    for (const auto& [node, factor] : linear.terms) {
      const Interval range = bounds_.of(Linear::of(node));
      const bool splices =
          (uses_[node] == 1 && abs(factor) == 1 && linear.terms.size() == 1) || node == 0;
      sum = sum + (splices ? values[node] * factor : math.total(values[node], range) * factor);
    }
    return sum;
  }

  Alternatives choice_of(Arithmetic& math, int index, const std::vector<Sum>& values) const {
    const SpecNode& node = spec_.nodes[index];
    const auto bounded = [&](const Linear& linear) {
      return Bounded{sum_of(math, linear, values), bounds_.of(linear)};
    };
    Linear left = node.operand;
    std::erase_if(left.terms, [](const auto& term) { return term.second < 0; });
    if (left.terms.size() == node.operand.terms.size()) left.constant = 0;
    return {bounded(node.operand),
            bounded(left),
            bounded(left - node.operand),
            bounded(node.arms[0]),
            bounded(node.arms[1]),
            bounded(node.arms[0] - node.arms[1]),
            bounds_.of(Linear::of(index)),
            node.arms[1] == node.operand && node.arms[0] == node.operand * -1};
  }

  Task division_task(int index, Planner& planner) const {
    Task task{index};
    const SpecNode& node = spec_.nodes[index];
    SpecNode twin = node;
    twin.kind = node.kind == Kind::quotient ? Kind::remainder : Kind::quotient;
    const auto other = static_cast<int>(std::ranges::find(spec_.nodes, twin) - spec_.nodes.begin());
    if (pairs_ && other < std::ssize(spec_.nodes) && uses_[other] > 0) {
      task.node = node.kind == Kind::quotient ? index : other;
      task.partner = index + other - task.node;
    }

    const Linear& operand = node.operand;
    const Interval operands = bounds_.of(operand);
    const bool by_sign = node.rounding == Rounding::trunc ||
                         (node.rounding == Rounding::nearest && node.divisor % 2 == 0);
    const bool whole = operand.terms.size() > 1 ||
                       (by_sign && operand.constant != 0 && operands.lo < 0 && operands.hi > 0);
    task.source = whole ? operand : Linear::of(operand.terms[0].first);
    const BigInt b = whole ? 0 : operand.constant;
    Division division =
        division_for(whole ? 1 : operand.terms[0].second, b, node, bounds_.of(task.source));
    division.wants_quotient = spec_.nodes[task.node].kind == Kind::quotient;
    division.wants_remainder = node.kind == Kind::remainder || task.partner >= 0;
    task.remainder_excess = division.b - b;

    // A constant that is added to the quotient may come for nothing inside it.
    const Linear& first = spec_.results[0].value;
    if (!division.wants_remainder && uses_[index] == 1 &&
        first == Linear::of(index) + Linear{first.constant}) {
      task.quotient_excess = first.constant;
      division.b += first.constant * division.d;
    }
    task.plans = planner.plans(division);
    return task;
  }

  // A plan with nothing to build stands for comparing the operand with zero.
  Task test_task(int index, const Planner& planner) const {
    Task task{index};
    const Linear& operand = spec_.nodes[index].operand;
    const auto& [inner, factor] = operand.terms[0];
    const SpecNode& remainder = spec_.nodes[inner];
    Score plain_score = 0;
    const bool only_tested =
        uses_[inner] == 1 && std::ranges::count(tasks_, inner, &Task::node) == 1;
    if (operand.terms.size() == 1 && remainder.kind == Kind::remainder && abs(factor) == 1 &&
        only_tested) {
      task.spared = inner;
      const BigInt wanted = -operand.constant * factor;
      const BigInt& d = remainder.divisor;
      const BigInt& offset = remainder.operand.constant;
      task.source = remainder.operand - Linear{offset};
      const Interval range = bounds_.of(task.source);
      Interval matches = range + offset;  // C's remainder has the sign of the operand
      if (remainder.rounding == Rounding::trunc && wanted > 0)
        matches.lo = std::max(matches.lo, wanted);
      if (remainder.rounding == Rounding::trunc && wanted < 0)
        matches.hi = std::min(matches.hi, wanted);
      const BigInt first = matches.lo + floor_mod(wanted - matches.lo, d) - offset;
      const BigInt last = matches.hi - floor_mod(matches.hi - wanted, d) - offset;
      if (first <= last && bounds_.of(Linear::of(inner)).holds({wanted, wanted})) {
        task.plans = divisibility_plans(planner.context, range, first, last, d);
        const Score remainder_score = std::ranges::find(tasks_, inner, &Task::node)->plans[0].score;
        plain_score = remainder_score + 2 * planner.context.lowering.unit();
      }
    }
    task.plans.push_back({plain_score, {"compare"}});
    std::ranges::stable_sort(task.plans, {}, &Plan::score);
    return task;
  }

  const Problem& problem_;
  bool pairs_;
  Spec spec_;
  SpecBounds bounds_;
  std::vector<int> uses_;
  std::vector<Task> tasks_;
};

Recipe recipe_for(const std::shared_ptr<const Composition>& composition,
                  const std::vector<int>& picks) {
  const std::vector<Task>& tasks = composition->tasks();
  std::vector<std::string_view> methods;
  bool certain = true;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    certain &= tasks[i].plans[picks[i]].certain;
    const auto test = std::ranges::find(tasks, tasks[i].node, &Task::spared);
    if (test != tasks.end() && test->plans[picks[test - tasks.begin()]].build) continue;
    for (const std::string_view method : tasks[i].plans[picks[i]].methods) {
      if (!std::ranges::contains(methods, method)) methods.push_back(method);
    }
  }
  return {fmt::to_string(fmt::join(methods, ", ")),
          [=](Arithmetic& math) { composition->build(math, picks); }, certain};
}

// Several multiples of x from one chain. Returns the least steps that any can have, or 0.
int add_shared_chains(const Problem& problem, SearchContext& context,
                      std::vector<Recipe>& recipes) {
  const int bits = problem.result.bits;
  std::vector<std::uint64_t> factors;
  for (const SpecResult& result : problem.spec.results) {
    const Linear& value = result.value;
    if (value.terms.size() != 1 || value.terms[0].first != 0 ||
        low_bits(value.terms[0].second, bits) == 0)
      return 0;
    factors.push_back(static_cast<std::uint64_t>(low_bits(value.terms[0].second, bits)));
  }
  if (factors.size() < 2) return 0;
  const Chains found =
      find_chains(step_forms(*context.machine.cpu, bits), factors, {context.effort});
  for (const Chain& chain : found.chains) {
    recipes.push_back({"shifts and adds, shared", [&problem, chain](Arithmetic& math) {
                         const int count = math.machine.words_for(problem.result.bits);
                         const std::vector<Number> products =
                             math.run_chain(chain, read_argument(math, problem), count);
                         for (std::size_t i = 0; i < products.size(); ++i) {
                           const Number product{math.resized(products[i], count),
                                                {0, power_of_two(count * math.machine.word) - 1}};
                           write_result(
                               math, problem,
                               math.modular(product * 1 + problem.spec.results[i].value.constant,
                                            problem.result.bits),
                               false);
                         }
                       }});
  }
  return found.lower_bound;
}

// With two inputs, any one result is the first value, plus a mask of the difference.
void add_mask(const Problem& problem, const SearchContext& context, std::vector<Recipe>& recipes) {
  const auto [lo, hi] = problem.range;
  if (hi - lo != 1 || problem.spec.results.size() != 1 ||
      problem.result.bits > context.machine.word)
    return;
  const auto first = expected(problem, lo);
  const auto second = expected(problem, hi);
  if (!first || !second) return;
  recipes.push_back(
      {"mask", [&problem, base = first->front(),
                step = BigInt(second->front() - first->front())](Arithmetic& math) {
         Sketch& sketch = math.sketch;
         const Word mask = sketch.sub(math.word(low_bits(BigInt(problem.range.lo), 64)),
                                      read_argument(math, problem).words[0]);
         const Word part = sketch.apply(Operation::bit_and, mask, math.word(low_bits(step, 64)));
         write_result(math, problem, {sketch.add(part, math.word(low_bits(base, 64)))}, true);
       }});
}

// The best plan for every task, then each other plan in turn.
void add_recipes(const std::shared_ptr<const Composition>& composition,
                 std::vector<Recipe>& recipes) {
  const std::vector<Task>& tasks = composition->tasks();
  std::vector<int> best(tasks.size());
  recipes.push_back(recipe_for(composition, best));
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    std::vector<int> picks = best;
    const auto count =
        std::min<std::size_t>(tasks[i].plans.size(), tasks.size() > 3 ? 2 : tasks[i].plans.size());
    for (picks[i] = 1; picks[i] < static_cast<int>(count); ++picks[i])
      recipes.push_back(recipe_for(composition, picks));
  }
  // Plans that only samples speak for may fail their proof; this recipe has none.
  for (std::size_t i = 0; i < tasks.size(); ++i)
    best[i] = static_cast<int>(std::ranges::find(tasks[i].plans, true, &Plan::certain) -
                               tasks[i].plans.begin());
  if (tasks.size() > 1 && std::ranges::count(best, 0) < std::ssize(best))
    recipes.push_back(recipe_for(composition, best));
}

}  // namespace

Number read_argument(Arithmetic& math, const Problem& problem) {
  Sketch& sketch = math.sketch;
  const std::vector<Register>& registers = math.context.lowering.signature().argument;
  const int narrow = math.machine.narrow;
  const int defined = registers[0].bits;
  Words words;
  for (int i = 0; i < std::ssize(registers); ++i) words.push_back(sketch.input(i));
  if (defined < math.machine.word) {
    words[0] = sketch.extend(words[0], defined, problem.range.lo < 0);
  } else if (defined > narrow && problem.type.bits == narrow &&
             problem.range.hi >> (narrow - 1) > 0) {
    // The convention extends the sign of every narrow word.
    sketch.know(words[0], defined, narrow);
    words[0] = sketch.extend(words[0], narrow, false);
  }
  return math.number(words, interval_of(problem.range));
}

void write_result(Arithmetic& math, const Problem& problem, Words words, bool extended) {
  const Signature& signature = math.context.lowering.signature();
  const Type type = problem.result;
  if (!signature.results.empty() && type.bits < signature.results[0][0].bits &&
      (!extended || type.bits == math.machine.narrow)) {
    words[0] =
        math.sketch.extend(words[0], type.bits, type.is_signed || type.bits == math.machine.narrow);
  }
  math.sketch.outputs.insert(math.sketch.outputs.end(), words.begin(), words.end());
}

Recipes compose(const Problem& problem, Planner& planner) {
  std::vector<Recipe> recipes;
  for (const Spec& spec : spec_variants(problem.spec, problem.range)) {
    const auto paired = std::make_shared<const Composition>(problem, spec, planner, true);
    add_recipes(paired, recipes);
    if (paired->may_gain_apart())
      add_recipes(std::make_shared<const Composition>(problem, spec, planner, false), recipes);
  }
  const int shared_steps = add_shared_chains(problem, planner.context, recipes);
  add_mask(problem, planner.context, recipes);
  return {std::move(recipes), shared_steps};
}

}  // namespace byconst
