#include "emit/c_support.hpp"

#include <fmt/format.h>

#include <array>

#include "emit/arithmetic.hpp"

namespace byconst {
namespace {

// Under -Os a compiler would rather call a helper, which can cost more than the helper does.
constexpr std::string_view attributes = R"(
#if !defined(BYCONST_UNUSED) && defined(__GNUC__)
#define BYCONST_UNUSED __attribute__((unused))
#define BYCONST_INLINE __attribute__((unused, always_inline))
#elif !defined(BYCONST_UNUSED)
#define BYCONST_UNUSED
#define BYCONST_INLINE
#endif
)";

// A trap needs no header and pulls no printing into firmware.
constexpr std::string_view assertion = R"(
#if !defined(BYCONST_ASSERT) && !defined(NDEBUG) && defined(__GNUC__)
#define BYCONST_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#elif !defined(BYCONST_ASSERT) && defined(assert)
#define BYCONST_ASSERT(condition) assert(condition)
#elif !defined(BYCONST_ASSERT)
#define BYCONST_ASSERT(condition) ((void)0)
#endif
)";

constexpr std::string_view is_constant = R"(
// Defined only where the compiler has GNU inline assembly and can keep it out of constants.
#if !defined(BYCONST_IS_CONSTANT) && defined(__GNUC__)
#if !defined(__cplusplus)
#define BYCONST_IS_CONSTANT(x) __builtin_constant_p(x)
#elif __GNUC__ >= 9 || (defined(__clang__) && __clang_major__ >= 11)
#define BYCONST_IS_CONSTANT(x) (__builtin_is_constant_evaluated() || __builtin_constant_p(x))
#endif
#endif
)";

// Unoptimised, GCC copies a named struct with memcpy. A C header may be included from C++, which
// has no compound literals.
constexpr std::string_view results = R"(
#ifdef __cplusplus
#define BYCONST_RESULTS(type, ...) type{{__VA_ARGS__}}
#else
#define BYCONST_RESULTS(type, ...) (type){{__VA_ARGS__}}
#endif
)";

// A C header and a C++ header may meet, so the first to come must serve both.
constexpr std::string_view constant_function = R"(
#ifndef BYCONST_CONSTEXPR
#if defined(__cplusplus) && (__cplusplus >= 201402L || defined(_MSVC_LANG))
#define BYCONST_CONSTEXPR constexpr
#else
#define BYCONST_CONSTEXPR inline
#endif
#endif
)";

// With a = 2^32 a1 + a0 and b likewise, each partial sum fits 64 bits.
constexpr std::string_view multiply_high = R"(
#ifndef BYCONST_HAS_MULTIPLY_HIGH
#define BYCONST_HAS_MULTIPLY_HIGH
BYCONST_INLINE static BYCONST_CONSTEXPR uint64_t byconst_multiply_high(uint64_t a, uint64_t b) {{
#ifdef __SIZEOF_INT128__
  __extension__ const unsigned __int128 wide = a;
  return {u64}((wide * b) >> 64);
#else
  const uint64_t a0 = a & 0xFFFFFFFFu, a1 = a >> 32, b0 = b & 0xFFFFFFFFu, b1 = b >> 32;
  const uint64_t left = a1 * b0 + ((a0 * b0) >> 32), right = a0 * b1 + (left & 0xFFFFFFFFu);
  return a1 * b1 + (left >> 32) + (right >> 32);
#endif
}}
#endif
)";

// Reading a negative factor as unsigned adds 2^64 times the other factor to the product.
constexpr std::string_view signed_multiply_high = R"(
#ifndef BYCONST_HAS_MULTIPLY_HIGH_SIGNED
#define BYCONST_HAS_MULTIPLY_HIGH_SIGNED
BYCONST_INLINE static BYCONST_CONSTEXPR int64_t byconst_multiply_high_signed(int64_t a, int64_t b) {{
#ifdef __SIZEOF_INT128__
  __extension__ const __int128 wide = a;
  return {i64}((wide * b) >> 64);
#else
  const uint64_t ua = {u64}(a), ub = {u64}(b);
  return {i64}(byconst_multiply_high(ua, ub) - ({u64}(a >> 63) & ub) - ({u64}(b >> 63) & ua));
#endif
}}
#endif
)";

// Each may mention only those after it.
constexpr auto definitions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {signed_multiply_high_name, signed_multiply_high},
    {multiply_high_name, multiply_high},
    {"BYCONST_CONSTEXPR", constant_function},
    {"BYCONST_IS_CONSTANT", is_constant},
    {"BYCONST_ASSERT", assertion},
    {"BYCONST_RESULTS", results},
});

}  // namespace

std::string support_for(std::string_view code, Language language) {
  const auto cast_to = [&](const std::string& type) {
    return language == Language::cpp ? type : "(" + type + ")";
  };
  std::string text;
  for (const auto& [name, definition] : definitions) {
    if (!code.contains(name) && !text.contains(name)) continue;
    text.insert(0, fmt::format(fmt::runtime(definition), fmt::arg("u64", cast_to("uint64_t")),
                               fmt::arg("i64", cast_to("int64_t"))));
  }
  return std::string(attributes) + text;
}

}  // namespace byconst
