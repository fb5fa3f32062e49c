#include "emit/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "emit/library_names.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_name_length = 200;

// A C header may be included from C++, so the two share one list, up to C23 and C++23.
constexpr std::string_view c_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class compl concept const const_cast consteval constexpr constinit continue co_await"
    " co_return co_yield decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " restrict return short signed sizeof static static_assert static_cast struct switch template"
    " this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned"
    " using virtual void volatile wchar_t while xor xor_eq ";

// Predefined by compilers, or by headers that nearly every file includes.
constexpr std::string_view c_predefined =
    " assert defined errno i386 linux main NDEBUG NULL offsetof ptrdiff_t size_t std unix ";

constexpr std::string_view rust_keywords =
    " _ abstract as async await become box break const continue crate do dyn else enum extern false"
    " final fn for gen if impl in let loop macro match mod move mut override priv pub ref return"
    " self Self static struct super trait true try type typeof unsafe unsized use virtual where"
    " while yield ";

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Such as uint8_t, int_fast32_t, INT16_MAX, UINT64_C and SIZE_MAX.
bool belongs_to_stdint(std::string_view name) {
  const auto ends_as_limit =
      name.ends_with("_MIN") || name.ends_with("_MAX") || name.ends_with("_C");
  if (name.ends_with("_t")) return name.starts_with("int") || name.starts_with("uint");
  if (!ends_as_limit) return false;
  std::string stem(name.substr(0, name.rfind('_')));
  if (stem.starts_with("UINT")) stem.erase(0, 1);
  stem.erase(stem.find_last_not_of("0123456789") + 1);
  return lists(" INT INT_LEAST INT_FAST INTMAX INTPTR PTRDIFF SIZE WCHAR WINT SIG_ATOMIC ", stem);
}

// Why a name cannot be used; empty if it can.
std::string_view fault_of(const std::string& name, Language language) {
  if (name.empty() || !std::ranges::all_of(name, is_word_letter) || std::isdigit(name[0]) != 0) {
    return "is not an identifier: use letters, digits and _, and no digit first";
  }
  if (name.size() > max_name_length) return "is longer than 200 letters";
  if (macro_case(name).starts_with("BYCONST_"))
    return "starts with byconst_, which generated code uses";
  if (language == Language::rust) return lists(rust_keywords, name) ? "is a keyword of Rust" : "";
  if (lists(c_keywords, name)) return "is a keyword of C or C++";
  const bool is_reserved = name.starts_with("__") || (name[0] == '_' && std::isupper(name[1]) != 0);
  if (is_reserved || lists(c_predefined, name) || belongs_to_stdint(name)) {
    return "is reserved by C or C++";
  }
  return "";
}

}  // namespace

std::vector<std::string> field_names(const Spec& spec, Language language) {
  std::vector<std::string> names;
  for (const SpecResult& result : spec.results) {
    std::string name = result.name.empty() ? fmt::format("value{}", names.size()) : result.name;
    const auto is_anothers = [&](const SpecResult& other) {
      return &other != &result && other.name == name;
    };
    if (!fault_of(name, language).empty()) name += '_';
    while (std::ranges::contains(names, name) || std::ranges::any_of(spec.results, is_anothers))
      name += '_';
    if (const std::string_view fault = fault_of(name, language); !fault.empty())
      throw Error(fmt::format("the result {} {}", result.name, fault));
    names.push_back(name);
  }
  return names;
}

std::string macro_case(std::string_view text) {
  std::string macro;
  for (const char letter : text) {
    macro += is_word_letter(letter) ? static_cast<char>(std::toupper(letter)) : '_';
  }
  return macro;
}

std::string limit_name(const std::string& helper, std::string_view end, Language language) {
  const std::string name = fmt::format("{}_{}", helper, end);
  return language == Language::cpp ? name : macro_case(name);
}

std::string results_name(const std::string& helper) { return helper + "_results"; }

void Names::claim(const std::string& helper, const Problem& problem) {
  const bool meets_library =
      language_ == Language::assembly
          ? !declaring_header(helper).empty()
          : language_ == Language::cpp && is_global_ && has_library_twin(helper, problem.type);
  if (meets_library) {
    throw Error(fmt::format("the name '{}' is that of a function in <{}>; choose another{}", helper,
                            declaring_header(helper),
                            language_ == Language::cpp ? ", or give --namespace" : ""));
  }
  std::vector<std::string> names{helper};
  if (problem.range != problem.type.range()) {
    for (const char* end : {"min", "max"}) names.push_back(limit_name(helper, end, language_));
  }
  if (problem.spec.results.size() > 1) names.push_back(results_name(helper));
  for (const std::string& name : names) {
    const std::string subject = name == helper
                                    ? fmt::format("the name '{}'", name)
                                    : fmt::format("'{}' needs the name {}, which", helper, name);
    if (const std::string_view fault = fault_of(name, language_); !fault.empty()) {
      throw Error(fmt::format("{} {}; choose another", subject, fault));
    }
    if (const auto [owner, is_new] = owners_.emplace(name, helper); !is_new) {
      throw Error(
          fmt::format("{} collides with the helper '{}'; rename one", subject, owner->second));
    }
  }
}

std::vector<std::string> namespace_parts(const std::string& name_space) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; !name_space.empty() && start <= name_space.size();) {
    const std::size_t end = std::min(name_space.find("::", start), name_space.size());
    parts.push_back(name_space.substr(start, end - start));
    start = end + 2;
  }
  return parts;
}

void check_namespace(const std::string& name_space) {
  for (const std::string& part : namespace_parts(name_space)) {
    if (const std::string_view fault = fault_of(part, Language::cpp); !fault.empty()) {
      throw Error(fmt::format("the namespace '{}' {}", part, fault));
    }
  }
}

}  // namespace byconst
