#include "read/assembly/names.hpp"

#include <algorithm>

#include "read/assembly/lines.hpp"

namespace byconst::assembly {
namespace {

constexpr std::size_t most_work = 1 << 16;
constexpr std::size_t deepest_nesting = 100;

bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// The word that `text` starts with, or else its first character. AT&T's $ is not part of a word.
std::string_view next_token(std::string_view text) {
  const auto* end = text[0] == '$' ? text.begin() : std::ranges::find_if_not(text, is_word_part);
  return text.substr(0, std::max<std::size_t>(end - text.begin(), 1));
}

}  // namespace

std::string replace_names(std::string_view text, std::string_view sigil, const Replacer& replacer) {
  std::string result;
  while (!text.empty()) {
    std::string_view token = sigil.empty() ? next_token(text) : text.substr(0, 1);
    if (!sigil.empty() && text.starts_with(sigil)) {
      token = {text.begin(),
               std::find_if_not(text.begin() + sigil.size(), text.end(), is_name_part)};
    }
    const auto replacement =
        token.starts_with(sigil) ? replacer(token.substr(sigil.size())) : std::nullopt;
    result += replacement ? std::string_view(*replacement) : token;
    text.remove_prefix(token.size());
    if (result.size() > most_work) throw Error("a macro expands to a line of more than 64 KiB");
  }
  return result;
}

void Names::define(std::string_view name, std::string_view text) {
  meanings_[std::string(name)] = text;
  spellings_[lower_case(name)] = name;
}

void Names::forget(std::string_view name) { meanings_.erase(std::string(name)); }

const Names::Meaning* Names::find(std::string_view name) const {
  auto found = meanings_.find(name);
  if (found == meanings_.end() && isa_ != nullptr) {
    const auto spelling = spellings_.find(lower_case(name));
    if (spelling != spellings_.end() && !find_register(*isa_, name)) {
      found = meanings_.find(spelling->second);
    }
  }
  return found != meanings_.end() ? &found->second : nullptr;
}

std::string Names::expand(std::string_view text) const {
  if (meanings_.empty()) return std::string(text);
  std::vector<const Meaning*> open;
  std::size_t work = 0;
  return expand(text, open, work);
}

std::string Names::expand(std::string_view text, std::vector<const Meaning*>& open,
                          std::size_t& work) const {
  work += open.empty() ? 0 : text.size() + 1;
  if (work > most_work || open.size() > deepest_nesting) throw Error("a name expands without end");
  std::string result;
  while (!text.empty()) {
    const std::string_view token = next_token(text);
    text.remove_prefix(token.size());
    const bool is_operator = result.ends_with('%') && text.starts_with('(');  // %lo(x)
    const Meaning* meaning = is_word_part(token[0]) && !is_operator ? find(token) : nullptr;
    if (meaning == nullptr || std::ranges::contains(open, meaning)) {
      result += token;
      continue;
    }
    open.push_back(meaning);
    result += expand(*meaning, open, work);
    open.pop_back();
  }
  return result;
}

}  // namespace byconst::assembly
