// The C that a careful programmer would give a compiler for a problem: free of overflow, in the
// narrowest types that are safe, unsigned wherever a value cannot be negative, and with the range
// stated as an assumption. It is valid as C99 and as C++, and needs only <stdint.h>.
#pragma once

#include <functional>
#include <string>

#include "core/problem.hpp"
#include "machine/isa.hpp"

namespace byconst {

// Gives the text to divide by in place of a literal of a C type, which hides it from the compiler.
using DivisorText = std::function<std::string(const std::string& type, const std::string& literal)>;

// Statements that leave each result in an expression of the result type.
struct CBody {
  std::string statements;
  std::vector<std::string> results;
};

CBody careful_body(const Problem& problem, const Isa& isa, const DivisorText& divisor_text = {});

// The range assumption, then a user's own expression in x.
CBody body_of_expression(const Problem& problem, const std::string& expression);

// A function that takes x and stores its results to an array, `out`.
std::string storing_function(const Problem& problem, const std::string& name, const CBody& body);

// A function that takes x and returns its results as Isa::signature() says.
std::string c_function(const Problem& problem, const Isa& isa, const std::string& name,
                       const CBody& body);

// A literal that has `value` once converted to `type`.
std::string c_literal(const BigInt& value, Type type);

}  // namespace byconst
