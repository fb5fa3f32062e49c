#include "read/c/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "machine/parse/scanner.hpp"

namespace byconst::c {
namespace {

constexpr std::size_t most_members = 64;

class Types {
 public:
  Types(const ir::Module& module, Language language) : module_(module), language_(language) {}

  std::string qualified(std::string_view node) const {
    const std::string_view scope = module_.field(node, "scope");
    std::string name(module_.field(node, "name"));
    const bool is_inner =
        language_ != Language::c && !scope.empty() && module_.field(scope, "filename").empty();
    const std::string outer = is_inner ? qualified(scope) : "";
    return outer.empty() || name.empty() ? outer + name : outer + "::" + name;
  }

  // Nothing unless it is void, an integer, a struct or array of those, or a pointer to one.
  std::optional<SourceType> read(std::string_view node, bool may_point = true) const {
    if (node.empty() || node == "null") return SourceType{.spelling = "void"};
    const std::string_view tag = module_.field(node, "tag");
    const std::string_view encoding = module_.field(node, "encoding");
    const std::int64_t size = ir::number(module_.field(node, "size")) / 8;
    if (!encoding.empty()) {
      if (size > 8 || size == 0 || encoding.ends_with("float")) return std::nullopt;
      const std::string name(module_.field(node, "name"));
      const Type type{8 * static_cast<int>(size), encoding.starts_with("DW_ATE_signed")};
      return SourceType{false, false, size, {{"", 0, type}}, name, name};
    }
    if (tag == "DW_TAG_structure_type" || tag == "DW_TAG_class_type") return record(node, size);
    const bool points = tag == "DW_TAG_pointer_type" || tag == "DW_TAG_reference_type";
    const bool is_this = module_.field(node, "flags") == "DIFlagArtificial";
    if (tag.empty() || tag == "DW_TAG_union_type" || is_this || (points && !may_point))
      return std::nullopt;
    std::optional<SourceType> base = read(module_.field(node, "baseType"), may_point && !points);
    if (!base) return base;
    if (tag == "DW_TAG_array_type") return repeated(*base, size);
    base->is_pointer |= points;
    base->is_reference |= tag == "DW_TAG_reference_type";
    const bool is_named = tag == "DW_TAG_enumeration_type" && language_ != Language::c;
    if (tag == "DW_TAG_typedef" && !base->is_pointer) base->written = module_.field(node, "name");
    if (is_named || (tag == "DW_TAG_typedef" && base->spelling.empty()))
      base->spelling = qualified(node);
    return base;
  }

 private:
  std::optional<SourceType> record(std::string_view node, std::int64_t size) const {
    const std::string name = module_.field(node, "name").empty() ? "" : qualified(node);
    SourceType whole{
        .size = size,
        .spelling = language_ == Language::c && !name.empty() ? "struct " + name : name,
        .written = name};
    for (const std::string_view element : module_.elements(module_.field(node, "elements"))) {
      const std::string_view tag = module_.field(element, "tag");
      const bool is_field = tag == "DW_TAG_member" && !module_.field(element, "size").empty();
      const bool is_bit_field = is_field && !module_.field(element, "extraData").empty();
      if (tag == "DW_TAG_variant_part" || is_bit_field) return std::nullopt;
      if (!is_field && tag != "DW_TAG_inheritance") continue;
      const auto part = read(module_.field(element, "baseType"), false);
      if (!part) return std::nullopt;
      const std::string own(module_.field(element, "name"));
      for (const Member& inner : part->members) {
        const bool has_dot = !own.empty() && !inner.name.empty() && inner.name[0] != '[';
        whole.members.push_back({own + (has_dot ? "." : "") + inner.name,
                                 ir::number(module_.field(element, "offset")) / 8 + inner.offset,
                                 inner.type});
      }
    }
    return whole;
  }

  static std::optional<SourceType> repeated(const SourceType& element, std::int64_t size) {
    SourceType whole{.size = size};
    for (std::int64_t at = 0; at < size && !element.members.empty(); at += element.size) {
      for (const Member& inner : element.members) {
        whole.members.push_back(
            {fmt::format("[{}]{}", at / element.size, inner.name), at + inner.offset, inner.type});
      }
      if (whole.members.size() > most_members) return std::nullopt;
    }
    return whole;
  }

  const ir::Module& module_;
  Language language_;
};

std::size_t input_of(const std::vector<SourceType>& types) {
  std::vector<std::size_t> by_value;
  for (std::size_t i = 1; i < types.size(); ++i) {
    if (!types[i].is_pointer) by_value.push_back(i);
  }
  if (types.size() < 2 || by_value.size() > 1 || types[0].is_pointer) return 0;
  const std::size_t input = by_value.empty() ? 1 : by_value[0];
  const std::vector<Member>& members = types[input].members;
  const bool has_output = !types[0].members.empty() || by_value.size() + 1 < types.size();
  return has_output && members.size() == 1 && members[0].name.empty() ? input : 0;
}

std::string signature_of(const Candidate& one, std::string SourceType::* name) {
  std::string text = one.name + '(';
  for (std::size_t i = 1; i < one.types.size(); ++i) {
    const SourceType& type = one.types[i];
    text += (i > 1 ? ", " : "") + type.*name +
            (type.is_reference ? "&"
             : type.is_pointer ? "*"
                               : "");
  }
  return text + ')';
}

std::string squeezed(std::string text) {
  for (const std::string_view word : {"const ", "std::"}) {
    for (std::size_t at = 0; (at = text.find(word)) != std::string::npos;)
      text.erase(at, word.size());
  }
  std::erase(text, ' ');
  return text.starts_with("::") ? text : "::" + text;
}

// All that any of the functions calls, directly or not.
std::set<std::string_view> callees(const ir::Module& module,
                                   const std::vector<Candidate>& callers) {
  std::set<std::string_view> seen;
  std::vector<const ir::Function*> pending;
  for (const Candidate& caller : callers) pending.push_back(caller.function);
  while (!pending.empty()) {
    const ir::Function* caller = pending.back();
    pending.pop_back();
    for (const ir::Block& block : caller->blocks) {
      for (const std::string_view line : block.lines) {
        const std::string_view symbol =
            ir::Tokens(line.substr(std::min(line.find('@'), line.size()))).peek();
        const auto callee = module.functions.find(symbol);
        if (callee != module.functions.end() && &callee->second != caller &&
            seen.insert(symbol).second) {
          pending.push_back(&callee->second);
        }
      }
    }
  }
  return seen;
}

}  // namespace

std::vector<Candidate> functions_in(const ir::Module& module, const SourceText& source) {
  const Types types(module, source.language);
  std::vector<Candidate> all;
  for (const auto& [symbol, function] : module.functions) {
    if (function.debug.empty()) continue;
    const auto line = static_cast<int>(ir::number(module.field(function.debug, "line")));
    const Origin place =
        origin_in(module.field(module.field(function.debug, "file"), "filename"), line);
    Candidate candidate{types.qualified(function.debug), symbol, &function,
                        traced(place, source.origins), place.file || !source.is_users(place)};
    if (source.language == Language::rust) candidate.name.erase(0, candidate.name.find("::") + 2);
    const auto nodes = module.elements(module.field(module.field(function.debug, "type"), "types"));
    for (const std::string_view node : nodes) {
      if (const auto type = types.read(node)) candidate.types.push_back(*type);
    }
    if (candidate.types.size() == nodes.size()) candidate.input = input_of(candidate.types);
    all.push_back(std::move(candidate));
  }
  std::ranges::stable_sort(all, {}, [](const Candidate& one) { return one.origin.line; });
  return all;
}

std::vector<Candidate> named(const std::vector<Candidate>& all, const std::string& name) {
  const std::string wanted = squeezed(name);
  std::vector<Candidate> found;
  for (const bool takes_any_file : {false, true}) {
    for (const Candidate& one : all) {
      const auto is = [&](const std::string& own) { return squeezed(own).ends_with(wanted); };
      const bool is_near = takes_any_file ? !one.is_system || !name.empty()
                                          : !one.is_system && (!one.origin.file || !name.empty());
      if (is_near && (name.empty() || one.symbol.substr(1) == name || is(one.name) ||
                      is(signature_of(one, &SourceType::written)) ||
                      is(signature_of(one, &SourceType::spelling)))) {
        found.push_back(one);
      }
    }
    if (!found.empty()) break;
  }
  return found;
}

std::string names_of(const std::vector<Candidate>& all) {
  constexpr std::size_t most_shown = 10;
  std::string names;
  for (const Candidate& one : std::span(all).first(std::min(most_shown, all.size()))) {
    const bool is_overload = std::ranges::count(all, one.name, &Candidate::name) > 1;
    names += (names.empty() ? "" : ", ") +
             (is_overload ? signature_of(one, &SourceType::written) : one.name);
  }
  return all.size() > most_shown ? fmt::format("{} and {} more", names, all.size() - most_shown)
                                 : names;
}

Candidate choose(const ir::Module& module, std::vector<Candidate> all, std::optional<Type> type) {
  const Candidate last = all.back();
  std::erase_if(all, [](const Candidate& one) { return one.input == 0; });
  if (all.empty()) {
    throw LineError(last.origin,
                    fmt::format("'{}' must take one integer of up to 64 bits, and return "
                                "integers or store them through pointers",
                                last.name));
  }
  const auto keep_if_any = [&](const auto& test) {
    if (std::ranges::any_of(all, test)) std::erase_if(all, std::not_fn(test));
  };
  if (std::ranges::count(all, all[0].name, &Candidate::name) == std::ssize(all)) {
    keep_if_any([&](const Candidate& one) { return one.types[one.input].members[0].type == type; });
  }
  const std::set<std::string_view> called = callees(module, all);
  keep_if_any([&](const Candidate& one) { return !called.contains(one.symbol); });
  if (all.size() > 1) throw Error("choose a function with --function: " + names_of(all));
  return all[0];
}

}  // namespace byconst::c
