#include "read/c/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "machine/parse/scanner.hpp"
#include "read/ir/run.hpp"

namespace byconst::c {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr int most_rounds = 30;

bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

// The length of the word, string, comment or line marker that the text starts with, or else 1.
std::size_t token_length(std::string_view text, Language language) {
  const auto past = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size() - end.size()) + end.size();
  };
  if (text.starts_with("//") || (text[0] == '#' && language != Language::rust))
    return past("\n", 0);
  if (text.starts_with("/*")) return past("*/", 2);
  if (text.starts_with("R\"") && text.contains('(')) {
    return past(fmt::format("){}\"", text.substr(2, text.find('(') - 2)), 2);
  }
  std::size_t end = 1;
  if (is_name_part(text[0])) {
    while (end < text.size() &&
           (is_name_part(text[end]) || (is_digit(text[0]) && text[end] == '\'')))
      ++end;
    return end;
  }
  const bool is_lifetime =
      language == Language::rust && text.size() > 2 && text[1] != '\\' && text[2] != '\'';
  if (text[0] != '"' && (text[0] != '\'' || is_lifetime)) return 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

// Calls `visit` with each token and its offset.
template <class Visit>
void each_token(std::string_view text, Language language, const Visit& visit) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view token = text.substr(at, token_length(text.substr(at), language));
    const bool is_blank =
        is_space(token[0]) || (token.size() > 1 && (token[0] == '/' || token[0] == '#'));
    if (!is_blank) visit(token, at);
    at += token.size();
  }
}

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string_view name;  // that a declaration has before its parameters, or after `struct`
};

// The declarations outside any other, and the outermost bodies of functions.
class Outline {
 public:
  Outline(std::string_view text, Language language) : is_rust_(language == Language::rust) {
    each_token(text, language, [&](std::string_view token, std::size_t at) {
      follow(token, at);
      previous_ = token;
    });
  }

  std::vector<Span> declarations;
  std::vector<Span> bodies;

 private:
  // What has been seen since the last semicolon or brace.
  struct Head {
    bool has_parameters = false;
    bool has_initialiser = false;
    bool is_namespace = false;
    bool lists_requirements = false;  // in the next braces
  };

  void follow(std::string_view token, std::size_t at) {
    if (nesting_ > 0) {
      nesting_ += is_one_of(token, {"(", "[", "{"})   ? 1
                  : is_one_of(token, {")", "]", "}"}) ? -1
                                                      : 0;
      if (nesting_ > 0 || !body_) return;
      bodies.push_back({*std::exchange(body_, std::nullopt), at + 1});
      return end_part(at, true);
    }
    if (token == "}" && classes_ == 0) return current_.reset();
    if (!current_) current_ = Span{at};
    if (token == "requires")
      head_.lists_requirements = is_one_of(previous_, {"requires", "&", "|", "="});
    if (token == "{" && std::exchange(head_.lists_requirements, false)) {
      nesting_ = 1;
      return;
    }
    if (token == "{") return open_brace(at);
    if (token == "}") --classes_;
    if (token == ";" || token == "}") return end_part(at, token == ";" || is_rust_);
    if (token == "(" || token == "[") nesting_ = 1;
    const bool is_call =
        token == "(" && !is_one_of(previous_, {"__attribute__", "alignas", "__declspec", "decltype",
                                               "static_assert"});
    if (current_->name.empty() && is_call) current_->name = previous_;
    if (current_->name.empty() && previous_ == "struct") current_->name = token;
    head_.has_parameters |= is_rust_ ? token == "fn" : is_call;
    head_.is_namespace |= is_rust_ ? is_one_of(token, {"mod", "impl"}) : token == "namespace";
    if (token == "=" && !is_one_of(previous_, {"operator", "=", "!", "<", ">"}))
      head_.has_initialiser = true;
    if (token == ">") head_.has_initialiser = false;
  }

  void open_brace(std::size_t at) {
    const Head head = std::exchange(head_, {});
    if (head.has_parameters && !head.has_initialiser && (is_rust_ || !head.is_namespace)) {
      body_ = at;
      nesting_ = 1;
    } else if (classes_ == 0 && (head.is_namespace || previous_.starts_with('"'))) {
      current_.reset();
    } else {
      ++classes_;
    }
  }

  void end_part(std::size_t at, bool may_end_declaration) {
    head_ = {};
    if (!may_end_declaration || classes_ > 0 || !current_) return;
    declarations.push_back({current_->begin, at + 1, current_->name});
    current_.reset();
  }

  bool is_rust_;
  std::string_view previous_;
  Head head_;
  std::optional<Span> current_;
  std::optional<std::size_t> body_;
  int nesting_ = 0;  // within parentheses or a body
  int classes_ = 0;  // and other braces
};

const Span* span_at(const std::vector<Span>& spans, std::size_t offset) {
  const auto found = std::ranges::upper_bound(spans, offset, {}, &Span::end);
  return found != spans.end() && found->begin <= offset ? &*found : nullptr;
}

// Only its line ends and line markers.
std::string blanked(std::string_view text) {
  std::string kept;
  for (std::size_t at = text.find('\n'); at != npos; at = text.find('\n', at + 1)) {
    const bool is_marker = text.substr(at).starts_with("\n# ");
    kept += text.substr(at, is_marker ? text.find('\n', at + 1) - at : 1);
  }
  return kept;
}

class Salvager {
 public:
  explicit Salvager(SourceText source) : source_(std::move(source)) {}

  const std::string& text() const { return source_.text; }

  // Whether any of the errors lay in something that could be left out.
  bool leave_out(const std::vector<Complaint>& complaints) {
    const std::string_view text = source_.text;
    std::vector<std::size_t> starts{0};
    for (std::size_t at = text.find('\n'); at != npos; at = text.find('\n', at + 1))
      starts.push_back(at + 1);
    const Outline outline(text, source_.language);
    std::map<std::size_t, std::pair<std::size_t, std::string>> edits;
    for (const auto& [line, column, kind, message] : complaints) {
      if (kind != "error" || line.file || line.line < 1 || line.line >= std::ssize(starts))
        continue;
      const std::size_t offset =
          std::min(starts[line.line - 1] + std::max(column, 1) - 1, starts[line.line] - 1);
      const Span* body = span_at(outline.bodies, offset);
      if (body != nullptr && text.substr(body->begin, 99).contains(ir::gap_function))
        body = nullptr;
      const Span* span = body != nullptr ? body : span_at(outline.declarations, offset);
      if (span == nullptr || edits.contains(span->begin)) continue;
      edits[span->begin] = {span->end, body != nullptr ? stub() : ""};
      gaps.emplace_back(traced(line, source_.origins), message);
      is_whole &= !source_.is_users(line);
      if (body == nullptr && source_.is_users(line)) forbid(span->name);
    }
    std::string edited;
    std::size_t done = 0;
    for (const auto& [begin, edit] : edits) {
      if (begin < done) continue;
      edited.append(text.substr(done, begin - done)).append(edit.second);
      edited += blanked(text.substr(begin, edit.first - begin));
      done = edit.first;
    }
    source_.text = edited.append(text.substr(done));
    spoil_forbidden_names();
    return !edits.empty();
  }

  std::vector<LineError> gaps;
  bool is_whole = true;

 private:
  std::string stub() const {
    if (source_.language != Language::rust)
      return fmt::format("{{ {}({}); }}", ir::gap_function, gaps.size());
    return fmt::format("{{ extern \"C\" {{ fn {0}(n: u32) -> !; }} unsafe {{ {0}({1}) }} }}",
                       ir::gap_function, gaps.size());
  }

  // Without one overload or specialisation, C++ would quietly take another.
  void forbid(std::string_view name) {
    if (source_.language == Language::cpp && !name.empty()) {
      forbidden_.emplace(is_name_part(name[0]) ? name : "operator");
    }
  }

  void spoil_forbidden_names() {
    if (forbidden_.empty()) return;
    std::string& text = source_.text;
    int line = 1;
    std::size_t counted = 0;
    each_token(text, source_.language, [&](std::string_view token, std::size_t at) {
      if (!forbidden_.contains(token)) return;
      line += static_cast<int>(std::count(&text[std::exchange(counted, at)], &text[at], '\n'));
      if (source_.is_users({line})) std::fill_n(&text[at], token.size(), '?');
    });
    forbidden_.clear();
  }

  SourceText source_;
  std::set<std::string, std::less<>> forbidden_;
};

}  // namespace

bool SourceText::is_users(const Origin& line) const {
  return line.line < 1 || line.line > std::ssize(is_system) || !is_system[line.line - 1];
}

Salvaged compile_what_can(SourceText source, const std::string& ending,
                          const std::function<RunResult(const std::string&)>& compile,
                          std::optional<RunResult> first) {
  const std::vector<Origin> origins = source.origins;
  Salvager salvager(std::move(source));
  RunResult result = first ? std::move(*first) : compile(salvager.text() + ending);
  for (int round = 0; result.status != 0; ++round) {
    if (round == most_rounds || !salvager.leave_out(complaints_in(result.err))) {
      const LineError error = first_error(result.err);
      throw LineError(traced(error.origin, origins), error.what());
    }
    result = compile(salvager.text() + ending);
  }
  return {std::move(result), std::move(salvager.gaps), salvager.is_whole};
}

}  // namespace byconst::c
