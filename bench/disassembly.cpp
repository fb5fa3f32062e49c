#include "bench/disassembly.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cctype>

#include "machine/parse.hpp"
#include "read/toolchain.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

int stack_growth(const Isa& isa, const Instruction& instruction, const Effects& effects) {
  const bool moves_stack = std::ranges::any_of(effects.uses, [&](const Use& use) {
    return use.written && use.reg.number == isa.stack_pointer.number;
  });
  if (!moves_stack || instruction.operands.empty()) return 0;
  const Operand& last = instruction.operands.back();
  const int value = static_cast<int>(last.value);
  if (last.kind == Operand::Kind::memory) return -value;
  if (effects.timing == Timing::alu) {
    return mnemonic(instruction).starts_with("sub") ? value : -value;
  }
  const int moved = std::max(effects.transfers, 1) * isa.word_bits / 8;
  if (effects.timing == Timing::store || effects.timing == Timing::store_multiple) return moved;
  return effects.timing == Timing::load || effects.timing == Timing::load_multiple ? -moved : 0;
}

// Without its comment, and with `bl 81f4 <name>` as `bl name`.
std::string tidy(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  for (const char* marker : {" @", " ;", " //", " # "}) {
    text.erase(std::min(text.find(marker), text.size()));
  }
  if (const std::size_t name = text.find(" <"); name != std::string::npos) {
    const std::size_t address = text.find_last_of(" ,", name - 1) + 1;
    text = text.substr(0, address) + text.substr(name + 2, text.rfind('>') - name - 2);
  }
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_spaces), text.end());
  return boost::trim_copy(text);
}

// Whatever would run on into data or off the end is there for alignment, however it reads.
void mark_padding(Routine& routine) {
  bool is_padding = true;
  for (std::size_t i = routine.lines.size(); i-- > 0;) {
    CodeLine& line = routine.lines[i];
    const bool is_data = line.kind == CodeLine::Kind::data;
    is_padding = is_data || (is_padding && line.falls_through);
    if (is_padding && !is_data) line.kind = CodeLine::Kind::padding;
  }
}

void mark_skips(Routine& routine) {
  std::vector<CodeLine>& lines = routine.lines;
  for (std::size_t i = 0; i + 2 < lines.size(); ++i) {
    lines[i].skips_next = lines[i].flow == Flow::jump && lines[i].falls_through &&
                          lines[i].target == lines[i + 2].address;
  }
}

// "bgez a0,1c <f+0x6>"
std::uint64_t target_of(const std::string& text) {
  const std::size_t end = std::min(text.find(" <"), text.size());
  return std::strtoull(text.c_str() + text.find_last_of(" \t,", end - 1) + 1, nullptr, 16);
}

// Jumps to a computed address, which have no rows.
bool looks_like_jump(const std::string& text) {
  return text.starts_with('j') || text.starts_with("tb") || text.starts_with("bl") ||
         text.starts_with("br") || (text.contains(' ') && text.find(" pc,") == text.find(' '));
}

CodeLine read_instruction(const Isa& isa, const std::string& text) {
  CodeLine line;
  const std::string tidied = tidy(text);
  if (tidied.starts_with('.')) {
    line.kind = CodeLine::Kind::data;
  } else if (const std::optional<Instruction> instruction = try_parse_instruction(isa, text)) {
    line = describe(isa, *instruction);
    if (line.flow == Flow::jump) line.target = target_of(text);
  } else if (looks_like_jump(tidied)) {
    line.flow = Flow::jump;
    line.falls_through = false;
    line.effects.timing = Timing::branch;
  }
  line.text = tidied;
  return line;
}

// "4: R_ARM_THM_CALL<tab>__aeabi_uidiv"
void add_relocation(Routine& routine, const std::string& row) {
  std::string symbol = row.substr(row.rfind('\t') + 1);
  symbol.erase(std::min(symbol.find_first_of("+-"), symbol.size()));
  if (symbol.starts_with('.')) {
    if (row.contains("HI20")) ++routine.outside_constants;
  } else if (!symbol.starts_with('*') && !row.contains("V4BX") &&
             !std::ranges::contains(routine.callees, symbol)) {
    routine.callees.push_back(symbol);
  }
}

// "  4:<tab>f7ff fffe <tab>bl<tab>0 <name>". A long x86 instruction has more bytes on the next row.
void add_code(const Isa& isa, Routine& routine, const std::string& row) {
  const std::size_t start = row.find(":\t") + 2;
  const std::size_t end = std::min(row.find('\t', start), row.size());
  if (end < row.size()) {
    routine.lines.push_back(read_instruction(isa, row.substr(end + 1)));
    routine.lines.back().address = std::stoull(row, nullptr, 16);
    routine.lines.back().bytes = 0;
  }
  const auto digits = std::ranges::count_if(std::string_view(row).substr(start, end - start),
                                            [](unsigned char c) { return std::isxdigit(c) != 0; });
  if (!routine.lines.empty()) routine.lines.back().bytes += static_cast<int>(digits / 2);
}

}  // namespace

bool Routine::is_straight() const {
  const auto goes_elsewhere = [](const CodeLine& line) {
    return line.kind == CodeLine::Kind::instruction && line.flow != Flow::next;
  };
  return callees.empty() && std::ranges::count_if(lines, goes_elsewhere) == 1 &&
         std::ranges::find_if(lines, goes_elsewhere)->flow == Flow::leave;
}

CodeLine describe(const Isa& isa, const Instruction& instruction) {
  CodeLine line{.effects = effects(instruction), .flow = flow(instruction)};
  line.falls_through = line.flow == Flow::next || is_conditional(instruction);
  line.stack_growth = stack_growth(isa, instruction, line.effects);
  return line;
}

std::vector<Routine> disassemble(const Cpu& cpu, const std::string& path) {
  std::vector<std::string> rows;
  boost::split(rows, run_checked(objdump_command(cpu) + CommandLine{"-drz", path}),
               boost::is_any_of("\n"));
  std::vector<Routine> routines;
  for (const std::string& row : rows) {
    if (row.ends_with(">:")) {
      const std::size_t name = row.find('<') + 1;
      const bool is_local_label = row[name] == '.' && !routines.empty();
      if (!is_local_label) routines.push_back({row.substr(name, row.size() - name - 2)});
    } else if (row.contains(": R_")) {
      add_relocation(routines.back(), row);
    } else if (row.contains(":\t") && !routines.empty()) {
      add_code(*cpu.isa, routines.back(), row);
    } else {
      continue;
    }
    routines.back().listing += row + '\n';
  }
  std::ranges::for_each(routines, mark_padding);
  std::ranges::for_each(routines, mark_skips);
  return routines;
}

}  // namespace byconst
