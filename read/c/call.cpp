#include "read/c/call.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/spec.hpp"

namespace byconst::c {
namespace {

using ir::Values;

constexpr std::int64_t slack = 16;  // a small struct comes back in whole registers

// Each element of an array, as far as it was written.
void gather(ir::Interpreter& interpreter, const std::string& name, Value address,
            std::size_t holder, const SourceType& type, std::vector<Outcome>& outcomes) {
  if (type.size == 0) return;
  ir::Objects& objects = interpreter.objects();
  const std::int64_t count =
      type.is_pointer ? (objects.bytes_written(address) + type.size - 1) / type.size : 1;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string element = count > 1 ? fmt::format("{}[{}]", name, i) : name;
    for (const Member& member : type.members) {
      const std::int64_t offset = i * type.size + member.offset;
      const Value at = ir::offset_by(address, offset);
      outcomes.push_back({member.name.empty() ? element : member.name,
                          objects.load(interpreter.access(), at, member.type.bits),
                          objects.is_set(interpreter.access(), at, member.type.bits), member.type,
                          holder, offset});
    }
  }
}

std::string c_entry(bool is_cpp, const Candidate& callee, Type type, Type result,
                    const std::vector<Outcome>& outcomes) {
  std::string body;
  std::vector<std::string> arguments;
  for (std::size_t i = 1; i < callee.types.size(); ++i) {
    const SourceType& parameter = callee.types[i];
    const std::string x = fmt::format("({})byconst_x", parameter.spelling);
    if (parameter.is_pointer) {
      body += fmt::format("{} byconst_{}[{}];\n", parameter.size == 0 ? "char" : parameter.spelling,
                          i, max_spec_results);
      if (i == callee.input) body += fmt::format("byconst_{}[0] = {};\n", i, x);
    }
    arguments.push_back(parameter.is_pointer
                            ? fmt::format("{}byconst_{}", parameter.is_reference ? "*" : "", i)
                            : x);
  }
  if (callee.types[0].size > 0) body += is_cpp ? "auto byconst_0 = " : "__auto_type byconst_0 = ";
  body += fmt::format("{}({});\n", callee.name, fmt::join(arguments, ", "));
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    body += fmt::format(
        "{{ {} v; __builtin_memcpy(&v, (const char*)&byconst_{} + {}, sizeof v); byconst_out[{}] = "
        "v; }}\n",
        builtin_name(outcomes[i].type), outcomes[i].holder, outcomes[i].offset, i);
  }
  return fmt::format(
      "{}__attribute__((used)) void {}({} byconst_x, volatile {}* byconst_out) {{\n{}}}\n",
      is_cpp ? "extern \"C\" " : "", entry_name, builtin_name(type), builtin_name(result), body);
}

std::string rust_entry(const Candidate& callee, Type type, Type result,
                       const std::vector<Outcome>& outcomes) {
  std::string body;
  std::vector<std::string> arguments;
  for (std::size_t i = 1; i < callee.types.size(); ++i) {
    const char* const value = i == callee.input ? "x as _" : "core::mem::zeroed()";
    body += fmt::format("let mut v{} = {};\n", i, value);
    arguments.push_back(fmt::format("{}v{}", callee.types[i].is_pointer ? "&mut " : "", i));
  }
  body += fmt::format("let v0 = crate::{}({});\n", callee.name, fmt::join(arguments, ", "));
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    body += fmt::format(
        "out.add({}).write_volatile(core::ptr::addr_of!(v{}).cast::<u8>().add({}).cast::<{}>()."
        "read_unaligned() as _);\n",
        i, outcomes[i].holder, outcomes[i].offset, outcomes[i].type.name());
  }
  return fmt::format("#[no_mangle] pub unsafe extern \"C\" fn {}(x: {}, out: *mut {}) {{\n{}}}\n",
                     entry_name, type.name(), result.name(), body);
}

}  // namespace

std::string builtin_name(Type type) {
  const char* const size = type.bits == 8    ? "char"
                           : type.bits == 16 ? "short"
                           : type.bits == 32 ? "int"
                                             : "long long";
  return fmt::format("{} {}", type.is_signed ? "signed" : "unsigned", size);
}

std::vector<Outcome> call(const ir::Module& module, const Candidate& callee, Value x, Type type,
                          ir::Interpreter& interpreter) {
  ir::Objects& objects = interpreter.objects();
  ir::State& state = interpreter.access().state;
  const std::vector<ir::Parameter> declared = ir::parameters(module, *callee.function);
  const std::size_t hidden = declared.at(0).is_returned_struct ? 1 : 0;
  if (declared.size() + 1 != callee.types.size() + hidden)
    ir::unsupported("a function with such parameters");
  const Value returned = objects.add_local(state, "return", callee.types[0].size + slack);
  std::vector<Values> arguments(hidden, Values{returned});
  for (std::size_t i = 1; i < callee.types.size(); ++i) {
    const SourceType& own = callee.types[i];
    const ir::Parameter& parameter = declared[arguments.size()];
    const int bits = i != callee.input ? x.bits()
                     : own.is_pointer  ? own.members[0].type.bits
                                       : parameter.layout.bits;
    const Value value = bits == 1 ? ~x.is_zero() : ir::converted(x, type.is_signed, bits);
    arguments.push_back({own.is_pointer
                             ? objects.add_local(state, std::string(parameter.name.substr(1)),
                                                 own.size * max_spec_results)
                             : value});
    if (own.is_pointer && i == callee.input) {
      objects.store(interpreter.access(), arguments.back()[0], value);
      objects.forget_writes(arguments.back()[0]);
    }
  }
  std::int64_t offset = 0;
  for (const Value part : interpreter.run(*callee.function, arguments)) {
    const std::int64_t size = std::bit_ceil((part.bits() + 7U) / 8);
    offset = (offset + size - 1) / size * size;
    objects.store(interpreter.access(), ir::offset_by(returned, offset), part);
    offset += size;
  }

  std::vector<Outcome> outcomes;
  gather(interpreter, "return", returned, 0, callee.types[0], outcomes);
  for (std::size_t i = 1; i < callee.types.size(); ++i) {
    const std::size_t place = i - 1 + hidden;
    if (!callee.types[i].is_pointer) continue;
    gather(interpreter, std::string(declared[place].name.substr(1)), arguments[place][0], i,
           callee.types[i], outcomes);
  }
  return outcomes;
}

std::string entry_source(Language language, const Candidate& callee, Type type, Type result,
                         const std::vector<Outcome>& outcomes) {
  if (language == Language::rust) return rust_entry(callee, type, result, outcomes);
  return c_entry(language == Language::cpp, callee, type, result, outcomes);
}

}  // namespace byconst::c
