#include "read/assembly/unit.hpp"

#include <algorithm>

#include "machine/definition.hpp"
#include "read/assembly/directives.hpp"

namespace byconst::assembly {
namespace {

// Gives the name of `1f`, `1b`, armasm's `%FT1` and MASM's `@F`, and whether it lies ahead.
std::optional<std::pair<std::string, bool>> directed_label(const std::string& name) {
  if (name == "@f" || name == "@b") return std::pair{"@@", name == "@f"};
  if (name.size() < 2) return std::nullopt;
  if (name.starts_with("%f") || name.starts_with("%b")) {
    return std::pair{name.substr(std::min(name.find_first_of("0123456789"), name.size())),
                     name[1] == 'f'};
  }
  if (!is_digit(name[0]) || (name.back() != 'f' && name.back() != 'b')) return std::nullopt;
  return std::pair{name.substr(0, name.size() - 1), name.back() == 'f'};
}

}  // namespace

// Only Thumb has instructions of two bytes. Most of A32's have `always` in their top four bits.
Encoding listed_state(const Lines& lines) {
  int votes_for_full = 0;
  for (const Line& line : lines) {
    if (!line.listed || line.text.starts_with('.') || line.text.ends_with(':')) continue;
    const std::vector<std::uint8_t>& bytes = line.listed->bytes;
    if (bytes.size() == 2 || line.listed->address % 4 == 2) return Encoding::compact;
    if (bytes.size() == 4) votes_for_full += bytes[3] >> 4 == 0xE ? 1 : -1;
  }
  return votes_for_full > 0 ? Encoding::full : Encoding::unstated;
}

void Unit::add_statement(Statement statement) {
  if (statement.line.listed) {
    statements_by_address.emplace(std::pair{statement.section, statement.address},
                                  statements.size());
  }
  statements.push_back(std::move(statement));
}

void Unit::add_label(Label label) {
  labels_by_name[lower_case(label.name)].push_back(labels.size());
  labels.push_back(std::move(label));
}

const Label* Unit::find_label(std::string_view name, std::size_t from) const {
  const std::string plain = plain_name(name);
  const auto directed = directed_label(lower_case(plain));
  const auto found = labels_by_name.find(directed ? directed->first : lower_case(plain));
  if (is_object || found == labels_by_name.end()) return nullptr;
  std::span<const std::size_t> all = found->second;
  if (directed) {
    const auto next =
        std::ranges::upper_bound(all, from, {}, [&](auto i) { return labels[i].statement; });
    if (directed->second) return next != all.end() ? &labels[*next] : nullptr;
    return next != all.begin() ? &labels[*(next - 1)] : nullptr;
  }
  const auto near = std::ranges::equal_range(all, statements[from].scope, {},
                                             [&](auto i) { return labels[i].scope; });
  if (all.size() > 1 && !near.empty()) all = {near.begin(), near.end()};
  if (all.size() == 1) return &labels[all[0]];
  const auto is_exact = [&](std::size_t i) { return labels[i].name == plain; };
  if (std::ranges::count_if(all, is_exact) != 1)
    throw Error("several labels are called " + quote(plain));
  return &labels[*std::ranges::find_if(all, is_exact)];
}

std::optional<std::size_t> Unit::statement_at(std::int64_t address, int section) const {
  const auto found = statements_by_address.find({section, address});
  return found != statements_by_address.end() ? std::optional(found->second) : std::nullopt;
}

LineContext Unit::context(std::size_t index) const {
  const Statement& statement = statements[index];
  LineContext context{dialect};
  context.symbol = [this, index](std::string_view name) -> std::optional<Symbol> {
    const Label* label = find_label(name, index);
    return label != nullptr ? std::optional(Symbol{label->address, true}) : std::nullopt;
  };
  if (const auto& listed = statement.line.listed) {
    context.address = statement.address;
    context.bytes = static_cast<int>(listed->bytes.size());
  }
  const Encoding state =
      statement.state == Encoding::unstated ? isa->definition->notation.encoding : statement.state;
  context.compact = state == Encoding::compact;
  context.divided = context.compact && statement.is_divided;
  return context;
}

std::string Unit::bytes_of(std::size_t index) const {
  Scanner in(statements[index].line.text);
  const int width = data_width(*isa, lower_case(in.until_space())).value_or(0);
  std::string bytes;
  try {
    for (const std::string_view item : split_list(width != 0 ? in.rest() : "")) {
      const std::int64_t value = evaluate_expression(item, context(index));
      for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> 8 * i);
    }
  } catch (const Error&) {
    return bytes;  // another file's symbol: loading it is refused
  }
  return bytes;
}

}  // namespace byconst::assembly
