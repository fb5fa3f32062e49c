// The text of an LLVM module that no pass has run on, split into functions, blocks and tokens.
// Lines are understood only when they are run, so the rest of a file may hold anything.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace byconst::ir {

// Throws Error; the interpreter adds the line.
[[noreturn]] void unsupported(const std::string& what);

// A cursor over the words, names, numbers, strings and punctuation of one line.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }  // empty at the end
  std::string_view take();
  bool accept(std::string_view token);
  void skip_group();  // if one opens here with a parenthesis

 private:
  void advance();

  std::string_view token_;
  std::string_view rest_;
};

// A number or a pointer, if `bits` is not 0; else a struct, an array or void.
struct Layout {
  int bits = 0;
  std::int64_t size = 0;
  std::int64_t alignment = 1;
  std::vector<Layout> parts;  // of an array, just one
  std::vector<std::int64_t> offsets;
  std::int64_t repeats = 1;

  const Layout& part(std::int64_t index) const;
  std::int64_t offset(std::int64_t index) const;
  // The offset and width of each integer or pointer in it.
  std::vector<std::pair<std::int64_t, int>> leaves() const;
};

struct Block {
  std::string_view label;
  std::vector<std::string_view> lines;
};

struct Function {
  std::string_view header;  // from the first parameter on
  std::string_view debug;   // its DISubprogram
  std::vector<Block> blocks;
};

// Refers to the text, which must outlive it.
class Module {
 public:
  explicit Module(std::string_view text);

  int pointer_bits = 64;
  std::map<std::string_view, Function> functions;                  // by "@name"
  std::unordered_map<std::string_view, std::string_view> globals;  // what follows "@name ="

  Layout layout(Tokens& tokens) const;
  // Whether no code does anything with a global's address but load from it.
  bool is_only_loaded(std::string_view global) const;

  // A field of a node of debug information, such as field("!7", "line"); empty if it has none.
  std::string_view field(std::string_view node, std::string_view key) const;
  std::vector<std::string_view> elements(std::string_view list) const;
  // The node of debug information that says where an instruction came from.
  static std::string_view location(std::string_view instruction);

 private:
  Layout plain_layout(Tokens& tokens) const;

  // Of named types and metadata.
  std::unordered_map<std::string_view, std::string_view> definitions_;
};

// Takes the words such as nsw, noundef or align that qualify the type or the value after them.
std::vector<std::string_view> take_attributes(Tokens& tokens);
bool is_cast(std::string_view word);

// What stands between the quotes of a string.
std::string unescaped(std::string_view token);

// 0 if the token is not a number.
std::int64_t number(std::string_view token);

}  // namespace byconst::ir
