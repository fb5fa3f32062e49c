// The Interpreter's operands, and its instructions that compute or touch memory.
#include <fmt/format.h>

#include <algorithm>

#include "core/bigint.hpp"
#include "read/ir/floats.hpp"
#include "read/ir/run.hpp"

namespace byconst::ir {

Values Interpreter::execute(std::string_view opcode, Tokens& tokens, std::string_view name) {
  if (is_cast(opcode) || opcode.starts_with("fp") || opcode.ends_with("tofp"))
    return {cast(opcode, tokens, name)};
  if (opcode == "freeze") return typed_operand(tokens);
  if (is_arithmetic(opcode) ||
      is_one_of(opcode, {"icmp", "fcmp", "fadd", "fsub", "fmul", "fdiv", "fneg"})) {
    return {binary(opcode, tokens)};
  }
  if (opcode == "getelementptr") return {element_address(tokens)};
  if (opcode == "extractvalue" || opcode == "insertvalue") return member(opcode[0] == 'i', tokens);
  if (opcode == "load" || opcode == "store") return load_or_store(opcode == "store", tokens);
  if (opcode == "alloca") {
    const std::int64_t size = module_->layout(tokens).size;
    if (tokens.accept(",") && tokens.peek() != "align") unsupported("an array of variable length");
    const std::string own(name.substr(1, name.find('.') - 1));
    return {frames_.back().locals.emplace_back(objects_.add_local(state_, own, size))};
  }
  if (opcode != "select") unsupported(fmt::format("the operation '{}'", opcode));
  take_attributes(tokens);
  const Value condition = scalar(tokens);
  const Value if_set = scalar(tokens);
  return {select(condition, if_set, scalar(tokens))};
}

Value Interpreter::constant(Int128 value, int bits) const {
  return {&circuit_->graph, circuit_->graph.constant(value, bits)};
}

Values Interpreter::typed_operand(Tokens& tokens) {
  tokens.accept(",");
  const Layout layout = module_->layout(tokens);
  return operand(tokens, layout);
}

Values Interpreter::operand(Tokens& tokens, const Layout& layout) {
  take_attributes(tokens);
  const std::string_view word = tokens.take();
  if (word[0] == '%') {
    const auto carried = state_.carried.find(word);
    if (carried != state_.carried.end()) return carried->second;
    const auto own = frames_.back().values.find(word);
    if (own == frames_.back().values.end()) unsupported("a value that this path never set");
    return own->second;
  }
  if (word[0] == '@') return {global(word)};
  if (word == "getelementptr" || is_cast(word)) {
    take_attributes(tokens);
    tokens.accept("(");
    const Value value = is_cast(word) ? cast(word, tokens, "") : element_address(tokens);
    tokens.accept(")");
    return {value};
  }
  if (word[0] != '-' && !is_digit(word[0])) return aggregate(tokens, word, layout);
  const bool is_float = word.find_first_of(".x") != std::string_view::npos;
  return {constant(is_float ? float_literal(word, layout.bits)
                            : low_bits(BigInt(std::string(word)), layout.bits),
                   layout.bits)};
}

Values Interpreter::aggregate(Tokens& tokens, std::string_view opening, const Layout& layout) {
  Values values;
  if (is_one_of(opening, {"{", "[", "<"})) {
    if (opening == "<") tokens.take();
    while (!tokens.accept("}") && !tokens.accept("]")) {
      std::ranges::copy(typed_operand(tokens), std::back_inserter(values));
    }
    if (opening == "<") tokens.take();
  } else if (opening.starts_with("c\"")) {
    for (const char byte : unescaped(opening)) values.push_back(constant(byte, 8));
  } else if (is_one_of(opening, {"true", "false", "null", "zeroinitializer", "undef", "poison"})) {
    // An aggregate starts so before it is filled, and padding stays so.
    if (opening == "poison" && layout.bits != 0)
      fail("a constant expression with no defined value");
    for (const auto& leaf : layout.leaves()) {
      values.push_back(constant(opening == "true" ? 1 : 0, leaf.second));
    }
  } else {
    unsupported("this constant expression");
  }
  return values;
}

Value Interpreter::global(std::string_view name) {
  if (globals_.contains(name)) return globals_.at(name);
  const Value address = globals_[name] = objects_.add_global(std::string(name.substr(1)));
  const auto found = module_->globals.find(name);
  if (found == module_->globals.end()) return address;
  Tokens tokens(found->second);
  const std::vector<std::string_view> attributes = take_attributes(tokens);
  // A static variable that nothing writes lacks only its `const`.
  const bool is_constant = std::ranges::contains(attributes, "constant") ||
                           (std::ranges::contains(attributes, "internal") && compiled_->is_whole &&
                            module_->is_only_loaded(name));
  if (!is_constant ||
      std::ranges::any_of(attributes, [](auto word) { return word.starts_with("extern"); })) {
    return address;
  }
  const Layout layout = module_->layout(tokens);
  objects_.make_constant(address, layout, operand(tokens, layout));
  return address;
}

Value Interpreter::binary(std::string_view opcode, Tokens& tokens) {
  const std::vector<std::string_view> flags = take_attributes(tokens);
  const Layout layout = module_->layout(tokens);
  const Value a = operand(tokens, layout).at(0);
  tokens.accept(",");
  const auto whole = whole_counts_.find(tokens.peek());
  const Value b = opcode == "fneg" ? a : operand(tokens, layout).at(0);
  if (opcode == "icmp") return comparison(flags.back(), a, b);
  if (opcode[0] == 'f') {
    const auto folded = opcode == "fcmp" ? float_operation(flags.back(), {a, b}, 1)
                                         : float_operation(opcode, {a, b}, layout.bits);
    if (!folded) unsupported("this comparison");
    return *folded;
  }
  const Computed computed =
      arithmetic(opcode, flags, a, b, whole != whole_counts_.end() ? whole->second : b);
  if (whole != whole_counts_.end()) whole_counts_.erase(whole);
  require(computed.hazards);
  return computed.value;
}

Value Interpreter::cast(std::string_view opcode, Tokens& tokens, std::string_view name) {
  take_attributes(tokens);
  const Value value = scalar(tokens);
  tokens.accept("to");
  const int bits = module_->layout(tokens).bits;
  if (opcode == "trunc" && name.starts_with("%sh_prom")) whole_counts_[name] = value;
  if (is_cast(opcode)) return converted(value, opcode == "sext", bits);
  return float_operation(opcode, {value}, bits).value();
}

Value Interpreter::element_address(Tokens& tokens) {
  take_attributes(tokens);
  const Layout array{.parts = {module_->layout(tokens)}, .repeats = 0};
  Value address = scalar(tokens);
  for (const Layout* layout = &array; tokens.accept(",") && !tokens.peek().starts_with('!');) {
    take_attributes(tokens);
    const Value index = converted(scalar(tokens), true, address.bits());
    const auto field = static_cast<std::int64_t>(index.known().value_or(0));
    address = layout->offsets.empty() ? address + index * index.like(layout->part(0).size)
                                      : offset_by(address, layout->offset(field));
    if (layout->offsets.empty() && layout->repeats > 1 && !index.known()) {
      require(
          {{~apply(Op::ult, index.like(layout->repeats), index), "an index outside its array"}});
    }
    layout = &layout->part(field);
  }
  return address;
}

Values Interpreter::load_or_store(bool stores, Tokens& tokens) {
  take_attributes(tokens);
  const Layout layout = module_->layout(tokens);
  Values values = stores ? operand(tokens, layout) : Values{};
  const Value address = scalar(tokens);
  const auto leaves = layout.leaves();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const Value at = offset_by(address, leaves[i].first);
    if (stores) {
      objects_.store(access(), at, values.at(i));
    } else {
      values.push_back(objects_.load(access(), at, leaves[i].second));
    }
  }
  if (stores || layout.bits == 0) return values;
  // Clang gives a type to what the source reads, and none to padding or to a bit field's
  // neighbours.
  if (line_.contains("!tbaa ")) {
    require({{objects_.is_set(access(), address, layout.bits),
              objects_.name_of(address) + " is read before it is set"}});
  } else if (line_.contains(" %retval,") &&
             frames_.back().function->blocks[0].lines[0].starts_with("  %retval = alloca i")) {
    require({{objects_.is_set(access(), address, layout.bits),
              "the function ends without returning a value"}});
  }
  return values;
}

Values Interpreter::member(bool inserts, Tokens& tokens) {
  const Layout whole = module_->layout(tokens);
  Values values = operand(tokens, whole);
  const Values part = inserts ? typed_operand(tokens) : Values{};
  auto first = values.begin();
  const Layout* layout = &whole;
  while (tokens.accept(",") && !tokens.peek().starts_with('!')) {
    const std::int64_t index = number(tokens.take());
    for (std::int64_t i = 0; i < index; ++i) first += std::ssize(layout->part(i).leaves());
    layout = &layout->part(index);
  }
  if (!inserts) return {first, first + std::ssize(layout->leaves())};
  std::ranges::copy(part, first);
  return values;
}

}  // namespace byconst::ir
