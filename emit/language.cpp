#include "emit/language.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/crc.hpp>

#include "core/error.hpp"

namespace byconst {

Language parse_language(std::string_view text) {
  constexpr auto names = std::to_array<std::pair<std::string_view, Language>>({
      {"c", Language::c},
      {"cpp", Language::cpp},
      {"c++", Language::cpp},
      {"rust", Language::rust},
      {"asm", Language::assembly},
  });
  for (const auto& [name, language] : names) {
    if (name == text) return language;
  }
  throw Error(fmt::format("unknown format '{}'; use c, cpp, rust or asm", text));
}

std::string type_name(Language language, Type type) {
  return language == Language::rust ? type.name() : type.c_name();
}

std::string literal(Language language, Type type, Int128 value) {
  if (language == Language::rust || type.bits < 32) return decimal(value);
  if (!type.is_signed) return decimal(value) + "u";
  // C has no negative literals, and the least value's magnitude does not fit the type.
  return value == type.range().lo ? "(" + decimal(value + 1) + " - 1)" : decimal(value);
}

std::string bit_pattern(Uint128 value) {
  return value < 4096 ? fmt::format("{}", value) : fmt::format("0x{:X}", value);
}

std::vector<std::string> wrapped(const std::string& opening, const std::vector<std::string>& items,
                                 std::string_view separator, std::string_view closing) {
  constexpr std::size_t width = 98;
  std::vector<std::string> lines{opening};
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = items[i] + std::string(i + 1 < items.size() ? separator : closing);
    if (i > 0 && lines.back().size() + item.size() >= width) lines.emplace_back("   ");
    lines.back() += (i > 0 ? " " : "") + item;
  }
  return lines;
}

std::string guarded(const std::string& code) {
  boost::crc_32_type checksum;
  checksum.process_bytes(code.data(), code.size());
  return fmt::format(
      "#ifndef BYCONST_{0:08X}_H\n#define BYCONST_{0:08X}_H\n\n#include <stdint.h>\n{1}\n#endif\n",
      checksum.checksum(), code);
}

TypedText cast(Language language, Type type, const TypedText& value) {
  if (value.type == type) return value;
  const std::string name = type_name(language, type);
  if (language == Language::rust) return {value.operand() + " as " + name, type, false};
  if (language == Language::cpp) return {name + "(" + value.text + ")", type};
  return {"(" + name + ")" + value.operand(), type};
}

}  // namespace byconst
