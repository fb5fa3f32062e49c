// The functions of a module with their types, from its debug information, and which one is meant.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/type.hpp"
#include "read/c/text.hpp"
#include "read/ir/module.hpp"

namespace byconst::c {

// An integer within a type.
struct Member {
  std::string name;  // empty if the type is that integer
  std::int64_t offset = 0;
  Type type;
};

struct SourceType {
  bool is_pointer = false;
  bool is_reference = false;    // and so also a pointer
  std::int64_t size = 0;        // in bytes, of the type or of what it points to
  std::vector<Member> members;  // likewise; none for void
  std::string spelling;         // likewise
  std::string written;          // likewise, by its typedef if it has one
};

struct Candidate {
  std::string name;  // with its namespaces
  std::string_view symbol;
  const ir::Function* function = nullptr;
  Origin origin;
  bool is_system = false;
  std::vector<SourceType> types;  // what it returns, then its parameters
  std::size_t input = 0;  // the index in `types` of the parameter that holds x; 0 if none can
};

std::vector<Candidate> functions_in(const ir::Module& module, const SourceText& source);

// By its name, its symbol or its name and signature. An empty name is that of all the user's own.
std::vector<Candidate> named(const std::vector<Candidate>& all, const std::string& name);

// Of at least one: that with a fitting signature which no other such calls, or which takes `type`.
// Throws Error.
Candidate choose(const ir::Module& module, std::vector<Candidate> all, std::optional<Type> type);

std::string names_of(const std::vector<Candidate>& all);

}  // namespace byconst::c
