#include "read/ir/module.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <set>

#include "core/error.hpp"
#include "machine/parse/scanner.hpp"

namespace byconst::ir {
namespace {

constexpr std::size_t most_leaves = 65'536;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_.$-+%@!#").contains(c);
}

// The next line, with those that go on from it, as a switch's do.
std::string_view take_line(std::string_view& text) {
  std::size_t end = text.find('\n');
  const auto goes_on = [&](const char* start) { return text.substr(end).starts_with(start); };
  while (end != std::string_view::npos && (goes_on("\n   ") || goes_on("\n  ]")) &&
         !goes_on("\n    #dbg")) {
    end = text.find('\n', end + 1);
  }
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

// The token after the first `marker` that is outside a string.
std::string_view after(std::string_view line, std::string_view marker) {
  for (Tokens tokens(line); !tokens.peek().empty();) {
    if (tokens.take() == marker) return tokens.peek();
  }
  return {};
}

Function take_function(std::string_view header, std::string_view& text) {
  Function function{header, after(header, "!dbg")};
  for (std::string_view line; !text.empty() && (line = take_line(text)) != "}";) {
    const std::string_view first = Tokens(line).peek();
    if (first.empty() || first == ";") continue;
    if (line[0] != ' ') {
      function.blocks.push_back({first});
    } else if (!function.blocks.empty() && !first.starts_with("#dbg")) {
      function.blocks.back().lines.push_back(line);
    }
  }
  return function;
}

Layout scalar(int bits) {
  if (bits > 128) unsupported("an integer of more than 128 bits");
  const auto size = static_cast<std::int64_t>(std::bit_ceil((bits + 7U) / 8));
  return {bits, size, size};
}

std::int64_t aligned(std::int64_t offset, std::int64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace

void unsupported(const std::string& what) { throw Error(what + " cannot be verified"); }

bool is_cast(std::string_view word) {
  return is_one_of(word, {"zext", "sext", "trunc", "bitcast", "ptrtoint", "inttoptr"});
}

std::vector<std::string_view> take_attributes(Tokens& tokens) {
  const auto is_attribute = [](std::string_view word) {
    const bool is_type = word.starts_with('i') && number(word.substr(1)) > 0;
    return !word.empty() && word[0] >= 'a' && word[0] <= 'z' && !is_type && !is_cast(word) &&
           !word.starts_with("c\"") &&
           !is_one_of(word, {"ptr", "void", "half", "bfloat", "float", "double", "fp128",
                             "x86_fp80", "true", "false", "null", "undef", "poison",
                             "zeroinitializer", "getelementptr", "asm", "metadata"}) &&
           !word.starts_with("f0x");
  };
  std::vector<std::string_view> words;
  while (is_attribute(tokens.peek())) {
    words.push_back(tokens.take());
    if (words.back() == "align") tokens.take();
    if (!is_one_of(words.back(), {"inbounds", "nuw", "nusw"})) tokens.skip_group();
  }
  return words;
}

std::string unescaped(std::string_view token) {
  std::string bytes;
  for (std::size_t i = token.find('"') + 1; i + 1 < token.size(); ++i) {
    auto byte = static_cast<unsigned char>(token[i]);
    if (byte == '\\' && token[++i] != '\\') {
      std::from_chars(&token[i], &token[i] + 2, byte, 16);
      ++i;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::int64_t number(std::string_view token) {
  std::int64_t value = 0;
  std::from_chars(token.data(), token.data() + token.size(), value);
  return value;
}

void Tokens::advance() {
  rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \n")));
  std::size_t end = std::ranges::find_if_not(rest_, is_word_character) - rest_.begin();
  if (end < rest_.size() && rest_[end] == '"') {
    end = std::min(rest_.find('"', end + 1), rest_.size() - 1) + 1;
  }
  token_ = rest_.substr(0, std::max<std::size_t>(end, 1));
  rest_.remove_prefix(token_.size());
}

std::string_view Tokens::take() {
  const std::string_view token = token_;
  if (token.empty()) unsupported("this construct");
  advance();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Tokens::skip_group() {
  if (!accept("(")) return;
  while (!accept(")")) {
    if (token_ == "(") {
      skip_group();
    } else {
      take();
    }
  }
}

const Layout& Layout::part(std::int64_t index) const {
  if (parts.empty()) unsupported("this kind of indexing");
  return parts.at(offsets.empty() ? 0 : index);
}

std::int64_t Layout::offset(std::int64_t index) const {
  return offsets.empty() ? index * part(0).size : offsets.at(index);
}

std::vector<std::pair<std::int64_t, int>> Layout::leaves() const {
  if (bits != 0) return {{0, bits}};
  std::vector<std::pair<std::int64_t, int>> all;
  for (std::int64_t index = 0; index < repeats * std::ssize(parts); ++index) {
    for (const auto& [within, width] : part(index).leaves()) {
      all.emplace_back(offset(index) + within, width);
    }
    if (all.size() > most_leaves) unsupported("so large an array");
  }
  return all;
}

Module::Module(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    Tokens tokens(line);
    const std::string_view first = tokens.peek();
    const auto beyond = [&](std::string_view token) {
      return line.substr(token.data() + token.size() - line.data());
    };
    if (line.starts_with("target datalayout")) {
      if (line.contains("-p:32")) pointer_bits = 32;
    } else if (first == "define") {
      while (!tokens.peek().starts_with('@')) tokens.take();
      functions[tokens.peek()] = take_function(beyond(tokens.peek()).substr(1), text);
    } else if (!first.empty() && beyond(first).starts_with(" = ")) {
      (first[0] == '@' ? globals : definitions_)[first] = beyond(first).substr(3);
    }
  }
}

Layout Module::plain_layout(Tokens& tokens) const {
  const bool packed = tokens.accept("<");
  const std::string_view word = tokens.take();
  Layout whole;
  if (word == "{") {
    for (; !tokens.accept("}"); tokens.accept(",")) {
      const Layout& part = whole.parts.emplace_back(layout(tokens));
      if (!packed) whole.alignment = std::max(whole.alignment, part.alignment);
      whole.offsets.push_back(aligned(whole.size, packed ? 1 : part.alignment));
      whole.size = whole.offsets.back() + part.size;
    }
    if (packed) tokens.take();
    whole.size = aligned(whole.size, whole.alignment);
  } else if (word == "[") {
    whole.repeats = number(tokens.take());
    tokens.take();
    const Layout& part = whole.parts.emplace_back(layout(tokens));
    tokens.take();
    whole.size = whole.repeats * part.size;
    whole.alignment = part.alignment;
  } else if (word == "ptr" || tokens.peek() == "*") {
    return scalar(pointer_bits);
  } else if (word[0] == 'i' && number(word.substr(1)) > 0) {
    return scalar(static_cast<int>(number(word.substr(1))));
  } else if (word == "float" || word == "double") {
    return scalar(word == "float" ? 32 : 64);
  } else if (definitions_.contains(word)) {
    Tokens definition(definitions_.at(word));
    definition.take();
    return layout(definition);
  } else if (word != "void") {
    unsupported(packed ? "a vector" : "the type " + std::string(word));
  }
  return whole;
}

Layout Module::layout(Tokens& tokens) const {
  Layout whole = plain_layout(tokens);
  Tokens ahead = tokens;  // Clang 14 spells out the type of a pointer to a function
  ahead.skip_group();
  if (ahead.peek() == "*") tokens = ahead;
  while (tokens.accept("*")) whole = scalar(pointer_bits);
  return whole;
}

bool Module::is_only_loaded(std::string_view global) const {
  const auto mentions = [](std::string_view text, const std::set<std::string_view>& names) {
    for (Tokens tokens(text); !tokens.peek().empty();) {
      if (names.contains(tokens.take())) return true;
    }
    return false;
  };
  for (const auto& [name, function] : functions) {
    std::set<std::string_view> addresses{global};
    for (const Block& block : function.blocks) {
      for (const std::string_view line : block.lines) {
        if (!mentions(line, addresses) || (line.contains(" = load ") && !line.contains("volatile")))
          continue;
        if (!line.contains(" = getelementptr ")) return false;
        addresses.insert(Tokens(line).peek());
      }
    }
  }
  return std::ranges::none_of(globals,
                              [&](const auto& one) { return mentions(one.second, {global}); });
}

std::string_view Module::field(std::string_view node, std::string_view key) const {
  const auto found = definitions_.find(node);
  if (found == definitions_.end()) return {};
  for (Tokens tokens(found->second); !tokens.peek().empty();) {
    if (tokens.take() != key || !tokens.accept(":")) continue;
    const std::string_view value = tokens.peek();
    return value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
  }
  return {};
}

std::vector<std::string_view> Module::elements(std::string_view list) const {
  const auto found = definitions_.find(list);
  if (found == definitions_.end()) return {};
  Tokens tokens(found->second);
  while (tokens.take() != "{") {
  }
  std::vector<std::string_view> all;
  for (; !tokens.accept("}"); tokens.accept(",")) all.push_back(tokens.take());
  return all;
}

std::string_view Module::location(std::string_view instruction) {
  const std::size_t at = instruction.rfind("!dbg ");
  return at == std::string_view::npos ? "" : Tokens(instruction.substr(at + 5)).peek();
}

}  // namespace byconst::ir
