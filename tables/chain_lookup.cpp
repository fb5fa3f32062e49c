// The lookup header for x * c: the shortest chain of each constant, packed a step to a word.
#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "core/error.hpp"
#include "machine/family.hpp"
#include "search/multiply/builder.hpp"
#include "solve/adders.hpp"
#include "tables/header_text.hpp"
#include "tables/rows.hpp"
#include "verify/linear_forms.hpp"

namespace byconst {
namespace {

constexpr std::string_view decoder = R"(
/* Value 0 is x, value i + 1 is what step i gives, and the last value is the product. */
enum {
  {name}_add,       /* a + (b << shift) */
  {name}_subtract,  /* a - (b << shift) */
  {name}_reverse,   /* (b << shift) - a */
  {name}_shift,     /* b << shift */
  {name}_negate,    /* -(b << shift) */
  {name}_max_steps = {max_steps}
};

typedef struct {name}_step {
  unsigned operation, a, b, shift;
} {name}_step;

/* The number of steps for c, or -1 if the table has none. */
{function} int {name}_length({key} c) {
  const int32_t row = {name}_row(c);
  return row < 0 ? -1 : {to_row}({name}_starts[row + 1] - {name}_starts[row]);
}

/* Step i for c, where i is below {name}_length(c). */
{function} {name}_step {name}_step_at({key} c, int i) {
  const uint32_t code = {name}_codes[{to_row}({name}_starts[{name}_row(c)]) + i];
  const {name}_step step = {code & 7, code >> 3 & {value_mask}, code >> {b_place} & {value_mask}, code >> {shift_place}};
  return step;
}

/* x * c by running the steps; by multiplying if the table has none. */
{function} {result} {name}({type} x, {key} c) {
  const int length = {name}_length(c);
  {word} values[{name}_max_steps + 1] = {{to_word}(x)};
  if (length < 0) return {to_result}(values[0] * {to_word}(c));
  for (int i = 0; i < length; ++i) {
    const {name}_step step = {name}_step_at(c, i);
    const {word} a = values[step.a];
    const {word} b = step.shift < {word_bits} ? values[step.b] << step.shift : 0;
    const {word} results[] = {a + b, a - b, b - a, b, 0 - b};
    values[i + 1] = results[step.operation];
  }
  return {to_result}(values[length]);
}
)";

enum Operation { add, subtract, reverse, shift, negate };

// The fields of a code, from its low bits: the operation, a, b and the shift.
std::uint64_t encode(const ShiftAdd& step, int value_bits) {
  const auto code = [&](Operation operation, unsigned a, unsigned b, unsigned amount) {
    return operation | (a | (b | amount << value_bits) << value_bits) << 3;
  };
  if (step.right.sign == 0) {
    return code(step.left.sign > 0 ? shift : negate, 0, step.left.source, step.left.shift);
  }
  const Operation difference = step.left.sign < 0 ? reverse : subtract;
  return code(step.left.sign == step.right.sign ? add : difference, step.left.source,
              step.right.source, step.right.shift);
}

Chain proved_chain(const TableHeading& heading, const StepForms& forms, const AdderAtlas* atlas,
                   Int128 c) {
  const bool unbounded = forms.unbounded;
  const bool negates = unbounded && c < 0;
  const auto constant = static_cast<std::uint64_t>(negates ? -c : c);
  std::optional<Chain> chain = atlas != nullptr && c != 0 ? atlas->chain(constant) : std::nullopt;
  if (!chain) {
    chain = find_chains(forms, {&constant, 1}, {heading.settings.effort}).chains.front();
  }
  if (negates) {
    chain->steps.push_back({{static_cast<int>(chain->steps.size()), 0, -1}, no_addend});
  }
  chain->outputs = {static_cast<int>(chain->steps.size())};
  if (!multiplies_by(adder_program(*chain, std::array{1}), 0, c,
                     unbounded ? std::nullopt : std::optional(heading.result.bits))) {
    throw Undecided(fmt::format("the chain for {} could not be proved", decimal(c)));
  }
  return *std::move(chain);
}

struct Entries {
  std::vector<Int128> keys;
  std::vector<std::uint64_t> starts{0};
  std::vector<ShiftAdd> steps;
  std::size_t longest = 0;
};

Entries find_entries(const TableRequest& request, const Cpu& cpu) {
  Entries entries;
  Pieces(request).for_each([&](const Pieces::Piece& piece) -> Delivery {
    const StepForms forms = step_forms(cpu, request.heading.result.bits);
    std::vector<std::pair<Int128, Chain>> found;
    for (Int128 c = piece.values.lo; c <= piece.values.hi; ++c) {
      Chain chain = proved_chain(request.heading, forms, piece.atlas, c);
      if (chain_length(forms, chain) > request.max_cost.value_or(INT_MAX)) continue;
      found.emplace_back(c, std::move(chain));
    }
    return [&entries, found = std::move(found)] {
      for (const auto& [c, chain] : found) {
        entries.keys.push_back(c);
        entries.steps.insert(entries.steps.end(), chain.steps.begin(), chain.steps.end());
        entries.starts.push_back(entries.steps.size());
        entries.longest = std::max(entries.longest, chain.steps.size());
      }
    };
  });
  return entries;
}

// At least as wide as the result, so that no constant that a caller has is cut short.
Type key_type(const TableRequest& request) {
  const Range keys{request.values.front().lo, request.values.back().hi};
  const Type result = request.heading.result;
  const int bits = std::max(result.bits, 32);
  for (const Type type : {Type{bits, result.is_signed}, Type{bits, !result.is_signed},
                          Type{64, true}, Type{64, false}}) {
    if (type.range().contains(keys.lo) && type.range().contains(keys.hi)) return type;
  }
  throw Error(fmt::format("no C type holds all of c in {}; split the table", keys.text()));
}

}  // namespace

std::string append_chains(HeaderText& header, const TableRequest& request) {
  const TableHeading& heading = request.heading;
  const Isa& isa = *find_cpu(heading.target).isa;
  if (heading.result.bits > isa.word_bits) {
    throw Error(fmt::format("a table of chains is for one register, and {} needs two on this CPU",
                            heading.result.name()));
  }
  const Type key = key_type(request);
  const Entries entries = find_entries(request, find_cpu(heading.target));
  if (entries.keys.empty()) throw Error("no constant is within --max-cost, so there is no table");
  const int value_bits = bit_length(std::max<std::size_t>(entries.longest, 2) - 1);
  std::vector<std::uint64_t> codes;
  for (const ShiftAdd& step : entries.steps) codes.push_back(encode(step, value_bits));
  if (codes.empty()) codes.push_back(0);  // C has no empty arrays

  const Type word{std::max(heading.result.bits, 32), false};
  header.define_type("type", heading.type);
  header.define_type("result", heading.result);
  header.define_type("word", word);
  header.define("word_bits", std::to_string(word.bits));
  header.define("max_steps", std::to_string(entries.longest));
  header.define("value_mask", std::to_string((1 << value_bits) - 1));
  header.define("b_place", std::to_string(3 + value_bits));
  header.define("shift_place", std::to_string(3 + 2 * value_bits));
  header.append_array("codes", codes);
  header.append_array("starts", entries.starts);
  header.append_row_finder(entries.keys, key);
  header.append(decoder);
  return fmt::format(
      "The shortest shift-and-add chains found for x * c on {}, for {} constants.\n"
      "Each is proved for every {} result. A step is one instruction, moves aside.",
      isa.family->name, entries.keys.size(), heading.result.name());
}

}  // namespace byconst
