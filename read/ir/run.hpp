// Runs a function of an LLVM module symbolically, with the functions that it calls. What its
// language leaves undefined becomes an Obligation, as does not reaching what cannot be read.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "read/ir/inline_assembly.hpp"
#include "read/ir/operations.hpp"

namespace byconst::ir {

struct Parameter {
  Layout layout;
  std::string_view name;
  bool is_returned_struct = false;
  std::int64_t copied_bytes = 0;  // of a struct that is passed by value, through a pointer
};

std::vector<Parameter> parameters(const Module& module, const Function& function);

// Stands for the body of a function that did not compile. Its argument is an index into `gaps`.
inline constexpr std::string_view gap_function = "byconst_gap";

// A compiler's text, and what came with it.
struct Compiled {
  std::string text;
  std::vector<Origin> origins;  // of each line that the compiler saw; none if it saw the user's
  std::vector<LineError> gaps;
  std::map<int, std::string> doubts;  // by such a line: undefined behaviour that has been folded
  bool is_whole = false;              // none of the user's own code is left out
};

class Interpreter {
 public:
  Interpreter(const Module& module, const Compiled& compiled, InlineAssembler assembler,
              const std::vector<Int128>& inputs, Circuit& circuit);

  // Throws LineError if no input gets to the end.
  Values run(const Function& function, const std::vector<Values>& arguments);

  Objects& objects() { return objects_; }
  Objects::Access access() { return {state_, origin_}; }
  // Whether __builtin_constant_p was met, so that the values are not all the compiler's.
  bool asks_for_constants() const { return asks_for_constants_; }

 private:
  struct Graph {
    std::map<std::string_view, std::size_t> blocks;  // by label
    std::set<std::string_view> carried;              // values that a path takes out of their block
    std::optional<RunningOrder> order;
  };
  struct Frame {
    const Function* function = nullptr;
    const Graph* graph = nullptr;
    Agenda<State> agenda;
    std::size_t block = 0;  // that is running
    std::unordered_map<std::string_view, Values> values;
    Values locals;
    std::vector<State> returns;
  };
  // Leaves the block: no input goes on from here.
  struct End {};

  // ---- run.cpp: control
  const Graph& graph_of(const Function& function);
  Values call(const Function& function, const std::vector<Values>& arguments);
  void run_block(const Block& block);
  void locate(std::string_view line);
  bool transfer(std::string_view opcode, Tokens& tokens);
  void go(Tokens& tokens, Value condition);
  Values call(Tokens& tokens, bool never_returns);
  Values call_bodiless(std::string_view name, const Values& arguments, int bits);
  void require(const std::vector<Hazard>& hazards);
  [[noreturn]] void fail(const std::string& failure);

  // ---- values.cpp: operands, and instructions that compute
  Values execute(std::string_view opcode, Tokens& tokens, std::string_view name);
  Value constant(Int128 value, int bits) const;
  Values operand(Tokens& tokens, const Layout& layout);
  Values typed_operand(Tokens& tokens);
  Value scalar(Tokens& tokens) { return typed_operand(tokens).at(0); }
  Values aggregate(Tokens& tokens, std::string_view opening, const Layout& layout);
  Value global(std::string_view name);
  Value binary(std::string_view opcode, Tokens& tokens);
  Value cast(std::string_view opcode, Tokens& tokens, std::string_view name);
  Value element_address(Tokens& tokens);
  Values load_or_store(bool stores, Tokens& tokens);
  Values member(bool inserts, Tokens& tokens);

  const Module* module_;
  const Compiled* compiled_;
  InlineAssembler assembler_;
  Unrolling unrolling_;
  Circuit* circuit_;
  Objects objects_;
  State state_;
  std::map<const Function*, Graph> graphs_;
  std::deque<Frame> frames_;
  std::map<std::string_view, Value> globals_;
  std::map<std::string_view, Value> whole_counts_;  // of shifts, before Clang cut them short
  std::string_view line_;
  Origin origin_;
  int steps_ = 0;
  bool asks_for_constants_ = false;
};

}  // namespace byconst::ir
