// The names that a file of helpers defines. Each is an identifier that its language leaves free,
// so no name can break a build or smuggle in code.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/problem.hpp"
#include "emit/language.hpp"

namespace byconst {

// The constant for one `end` of a helper's range, "min" or "max": div10_max in C++, else DIV10_MAX.
std::string limit_name(const std::string& helper, std::string_view end, Language language);

// The struct that holds a helper's results, if it has several.
std::string results_name(const std::string& helper);

// Its fields: the spec's names, else value0, value1 and so on. One that is not free gets a _.
std::vector<std::string> field_names(const Spec& spec, Language language);

// The names taken so far in one file.
class Names {
 public:
  explicit Names(Language language, bool is_global = true)
      : language_(language), is_global_(is_global) {}

  // Takes a helper's name and those derived from it. Throws Error if one is not free.
  void claim(const std::string& helper, const Problem& problem);

 private:
  Language language_;
  bool is_global_;  // in no namespace
  std::map<std::string, std::string> owners_;
};

// Throws Error unless it is a C++ namespace such as "app" or "app::math".
void check_namespace(const std::string& name_space);

// The parts between "::".
std::vector<std::string> namespace_parts(const std::string& name_space);

// "cortex-m0" as "CORTEX_M0".
std::string macro_case(std::string_view text);

}  // namespace byconst
