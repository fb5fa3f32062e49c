#include "read/ir/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "read/ir/floats.hpp"

namespace byconst::ir {
namespace {

using Kind = Obligation::Kind;

constexpr int most_steps = 1'000'000;
constexpr std::size_t most_nested_calls = 200;

bool has(const std::vector<std::string_view>& words, std::string_view word) {
  return std::ranges::contains(words, word);
}

std::int64_t known_size(Value size) {
  if (!size.known()) unsupported("moving a number of bytes that depends on x");
  return static_cast<std::int64_t>(std::min<Uint128>(*size.known(), 1 << 20));
}

// Why a function that has no end was called.
std::string way_out(std::string_view symbol) {
  const auto mentions = [&](const char* part) { return symbol.contains(part); };
  if (mentions("panic"))
    return mentions("overflow") ? "an overflow, on which a debug build panics" : "a panic";
  if (mentions("assert") || is_one_of(symbol, {"abort", "llvm.trap"})) return "an assertion fails";
  if (mentions("__cxa_") || mentions("__throw")) return "an exception is thrown";
  return fmt::format("a call to '{}', which does not return,", symbol);
}

}  // namespace

std::vector<Parameter> parameters(const Module& module, const Function& function) {
  std::vector<Parameter> all;
  for (Tokens tokens(function.header); !tokens.accept(")"); tokens.accept(",")) {
    if (tokens.peek() == "...") unsupported("a variable number of arguments");
    Parameter& parameter = all.emplace_back(Parameter{module.layout(tokens)});
    Tokens copied = tokens;
    const std::vector<std::string_view> attributes = take_attributes(tokens);
    if (has(attributes, "byval")) {
      while (copied.take() != "(") {
      }
      parameter.copied_bytes = module.layout(copied).size;
    }
    parameter.is_returned_struct = has(attributes, "sret");
    parameter.name = tokens.take();
  }
  return all;
}

Interpreter::Interpreter(const Module& module, const Compiled& compiled, InlineAssembler assembler,
                         const std::vector<Int128>& inputs, Circuit& circuit)
    : module_(&module),
      compiled_(&compiled),
      assembler_(std::move(assembler)),
      unrolling_(inputs),
      circuit_(&circuit),
      objects_(circuit.graph, module.pointer_bits),
      state_(circuit) {}

Values Interpreter::run(const Function& function, const std::vector<Values>& arguments) {
  origin_ = traced({static_cast<int>(number(module_->field(function.debug, "line")))},
                   compiled_->origins);
  try {
    return call(function, arguments);
  } catch (const End&) {
    throw_first_unread(*circuit_);
  }
}

const Interpreter::Graph& Interpreter::graph_of(const Function& function) {
  const auto [place, is_new] = graphs_.try_emplace(&function);
  Graph& graph = place->second;
  if (!is_new) return graph;
  const std::vector<Block>& blocks = function.blocks;
  std::map<std::string_view, std::size_t> homes;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    graph.blocks[blocks[i].label] = i;
    for (const std::string_view line : blocks[i].lines) homes[Tokens(line).peek()] = i;
  }
  std::vector<Successors> successors(blocks.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (const std::string_view line : blocks[i].lines) {
      for (Tokens tokens(line); !tokens.peek().empty();) {
        const std::string_view token = tokens.take();
        if (token == "label") successors[i].push_back(graph.blocks.at(tokens.take().substr(1)));
        const auto home = token[0] == '%' ? homes.find(token) : homes.end();
        if (home != homes.end() && home->second != i && home->second != 0)
          graph.carried.insert(token);
      }
    }
  }
  graph.order.emplace(blocks.size(), 0, [&](std::size_t block) { return successors[block]; });
  return graph;
}

Values Interpreter::call(const Function& function, const std::vector<Values>& arguments) {
  if (frames_.size() == most_nested_calls) unsupported("recursion as deep as this");
  const std::vector<Parameter> declared = parameters(*module_, function);
  if (declared.size() != arguments.size()) unsupported("a call with the wrong arguments");
  const Graph& graph = graph_of(function);
  std::unordered_map<std::string_view, Values> values;
  Values copies;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    values[declared[i].name] = arguments[i];
    if (declared[i].copied_bytes == 0) continue;
    copies.push_back(objects_.add_local(state_, "a copy", declared[i].copied_bytes));
    objects_.copy(access(), copies.back(), arguments[i].at(0), declared[i].copied_bytes);
    values[declared[i].name] = {copies.back()};
  }
  auto outer = std::exchange(state_.carried, {});
  const Origin origin = origin_;
  Frame& frame = frames_.emplace_back(Frame{&function,
                                            &graph,
                                            {*graph.order, unrolling_, 0, std::move(state_)},
                                            0,
                                            std::move(values),
                                            copies});
  while (auto next = frame.agenda.next()) {
    std::tie(frame.block, state_) = std::move(*next);
    run_block(function.blocks[frame.block]);
  }
  std::vector<State> returns = std::move(frame.returns);
  const Values locals = std::move(frame.locals);
  frames_.pop_back();
  if (returns.empty()) throw End{};
  state_ = joined(std::move(returns));
  for (const Value local : locals) objects_.remove(state_, local);
  origin_ = origin;
  return std::exchange(state_.carried, std::move(outer))[""];
}

// What a library's own file does is put down to the line that called it.
void Interpreter::locate(std::string_view line) {
  line_ = line;
  const std::string_view place = Module::location(line);
  const auto at = static_cast<int>(number(module_->field(place, "line")));
  const std::string_view file =
      module_->field(module_->field(module_->field(place, "scope"), "file"), "filename");
  if (at == 0 || (compiled_->origins.empty() && origin_in(file, at).file)) return;
  origin_ = traced({at}, compiled_->origins);
  const auto doubt = compiled_->doubts.find(at);
  if (doubt != compiled_->doubts.end()) throw Error(doubt->second);
}

void Interpreter::run_block(const Block& block) {
  try {
    for (std::size_t i = 0; i < block.lines.size(); ++i) {
      locate(block.lines[i]);
      if (++steps_ > most_steps)
        throw LineError(origin_,
                        "loops and calls of more than a million operations cannot be verified");
      Tokens tokens(line_);
      const std::string_view name = tokens.peek().starts_with('%') ? tokens.take() : "";
      tokens.accept("=");
      tokens.accept("tail");
      const std::string_view opcode = tokens.take();
      if (opcode == "phi" || transfer(opcode, tokens)) continue;
      const bool is_last =
          i + 1 < block.lines.size() && Tokens(block.lines[i + 1]).peek() == "unreachable";
      const bool calls = opcode == "call" || opcode == "invoke";
      Values result = calls ? call(tokens, is_last) : execute(opcode, tokens, name);
      Frame& frame = frames_.back();
      (frame.graph->carried.contains(name) ? state_.carried[name] : frame.values[name]) =
          std::move(result);
      if (opcode != "invoke") continue;
      while (tokens.take() != "to") {
      }
      go(tokens, constant(1, 1));
    }
  } catch (const End&) {
    return;
  } catch (const LineError&) {
    throw;
  } catch (const Error& error) {
    state_.path().forbid(error.what(), origin_, Kind::unread);
  }
}

// Whether the instruction is one that ends a block. A switch is a chain of ifs.
bool Interpreter::transfer(std::string_view opcode, Tokens& tokens) {
  if (opcode == "unreachable") fail("code that must not be reached runs");
  if (opcode == "ret") {
    state_.carried = {{"", tokens.accept("void") ? Values{} : typed_operand(tokens)}};
    frames_.back().returns.push_back(std::move(state_));
  } else if (opcode == "br") {
    const Value condition = tokens.peek() == "label" ? constant(1, 1) : scalar(tokens);
    go(tokens, condition);
    if (condition.known() != 1) go(tokens, ~condition);
  } else if (opcode == "switch") {
    const Value value = scalar(tokens);
    Tokens otherwise = tokens;
    while (tokens.take() != "[") {
    }
    while (!tokens.accept("]")) {
      const Value matches = apply(Op::eq, value, scalar(tokens));
      go(tokens, matches);
      if (matches.known() == 1) return true;
      state_.path().assume(~matches);
    }
    go(otherwise, constant(1, 1));
  }
  return is_one_of(opcode, {"ret", "br", "switch"});
}

// Takes the label that comes next if `condition` holds, with the values for the phis there.
void Interpreter::go(Tokens& tokens, Value condition) {
  tokens.accept(",");
  tokens.accept("label");
  Frame& frame = frames_.back();
  const std::size_t target = frame.graph->blocks.at(tokens.take().substr(1));
  if (condition.known() == 0) return;
  std::map<std::string_view, Values> chosen;
  for (const std::string_view line : frame.function->blocks[target].lines) {
    Tokens phi(line);
    const std::string_view name = phi.take();
    if (!phi.accept("=") || !phi.accept("phi")) break;
    take_attributes(phi);
    const Layout layout = module_->layout(phi);
    Tokens choice = phi;
    while (true) {
      const std::string_view token = phi.take();
      if (token == "[") choice = phi;
      if (token.substr(1) == frame.function->blocks[frame.block].label && phi.peek() == "]") break;
    }
    chosen[name] = operand(choice, layout);
  }
  State next = condition.known() ? std::move(state_) : state_;
  next.path().assume(condition);
  for (auto& [name, values] : chosen) next.carried[name] = std::move(values);
  frame.agenda.send(std::move(next), target, origin_);
}

void Interpreter::require(const std::vector<Hazard>& hazards) {
  for (const auto& [avoided, failure] : hazards) state_.path().require(avoided, failure, origin_);
}

void Interpreter::fail(const std::string& failure) {
  state_.path().forbid(failure, origin_, Kind::fault);
  throw End{};
}

Values Interpreter::call(Tokens& tokens, bool never_returns) {
  if (line_.contains("@llvm.dbg.") || line_.contains("@llvm.experimental.noalias")) {
    return {};
  }
  take_attributes(tokens);
  const Layout result = module_->layout(tokens);
  tokens.skip_group();
  std::optional<AsmStatement> statement;
  std::string_view callee = tokens.peek();
  if (tokens.accept("asm")) {
    statement.emplace().is_intel = has(take_attributes(tokens), "inteldialect");
    statement->text = unescaped(tokens.take());
    tokens.accept(",");
    statement->constraints = unescaped(tokens.take());
  } else {
    const Value pointer = operand(tokens, {}).at(0);
    const auto known =
        std::ranges::find(globals_, pointer, [](const auto& one) { return one.second; });
    if (!callee.starts_with('@') && known == globals_.end())
      unsupported("a call through this pointer");
    if (!callee.starts_with('@')) callee = known->first;
  }
  const std::string_view name = callee.substr(1);
  if (name != gap_function && (never_returns || name == "__cxa_allocate_exception"))
    fail(way_out(name));

  std::vector<Values> arguments;
  for (tokens.accept("("); !tokens.accept(")");) arguments.push_back(typed_operand(tokens));
  const auto body = module_->functions.find(callee);
  if (body != module_->functions.end()) return call(body->second, arguments);
  Values scalars;
  for (const Values& argument : arguments)
    scalars.insert(scalars.end(), argument.begin(), argument.end());
  if (!statement) return call_bodiless(name, scalars, result.bits);
  statement->inputs = scalars;
  for (const auto& leaf : result.leaves()) statement->output_bits.push_back(leaf.second);
  return assembler_.run(*statement, *circuit_, state_.path(), origin_);
}

Values Interpreter::call_bodiless(std::string_view name, const Values& arguments, int bits) {
  const std::string_view stem =
      name.starts_with("llvm.") ? name.substr(5, name.find('.', 5) - 5) : name;
  if (name == gap_function) {
    const LineError& gap = compiled_->gaps.at(known_size(arguments.at(0)));
    origin_ = gap.origin;
    throw Error(gap.what());
  }
  if (stem == "lifetime") {
    objects_.mark(state_, arguments.back(), name.contains(".end") ? Mark::dead : Mark::unset);
    return {};
  }
  if (stem == "is") {
    asks_for_constants_ = true;
    return {state_.path().fresh("what __builtin_constant_p gives on " + origin_.text(), 1)};
  }
  if (stem == "objectsize") return {constant(arguments.at(1).known() == 1 ? 0 : -1, bits)};
  if (stem == "memcpy" || stem == "memmove") {
    objects_.copy(access(), arguments.at(0), arguments.at(1), known_size(arguments.at(2)));
    return {arguments[0]};
  }
  if (stem == "memset") {
    for (std::int64_t at = known_size(arguments.at(2)); at-- > 0;) {
      objects_.store(access(), offset_by(arguments[0], at), arguments[1].low(8));
    }
    return {arguments[0]};
  }
  std::vector<Hazard> hazards;
  if (const std::optional<Values> results = built_in(name, arguments, hazards)) {
    require(hazards);
    return *results;
  }
  if (const auto folded = float_operation(stem, arguments, bits)) return {*folded};
  unsupported(fmt::format("a call to '{}', which is not defined here,", name));
}

}  // namespace byconst::ir
