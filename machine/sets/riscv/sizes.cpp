// Which RISC-V instructions GNU as compresses to 16 bits when it may use the C extension.
// Virtual registers count as the ones that compress.
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

constexpr int zero = 0;

// The registers and the last value of an instruction.
struct Fields {
  explicit Fields(const Instruction& instruction)
      : rd(instruction.operands[0].reg.number),
        rs(instruction.operands[1].reg.number),
        last(instruction.operands.back().reg.number),
        value(static_cast<std::int64_t>(
            sign_extend(instruction.operands.back().value, instruction.row->slots[0].bits))) {}

  bool in_place() const { return rd == rs && rd != zero; }
  bool in(int least, int most, int step = 1) const {
    return least <= value && value <= most && value % step == 0;
  }

  int rd;
  int rs;
  int last;
  std::int64_t value;
};

bool is_popular(int number) {
  return (number >= 8 && number < 16) || number >= Register::first_virtual;
}

bool add_immediate(const Fields& f) {
  if (f.rd == zero) return f.rs == zero && f.value == 0;
  if (f.rs == zero || f.value == 0) return f.in(-32, 31);
  if (f.rs == sp && is_popular(f.rd)) return f.in(4, 1020, 4);
  return f.in_place() && (f.in(-32, 31) || (f.rd == sp && f.in(-512, 496, 16)));
}

bool add(const Fields& f) {
  if (f.rd == zero || f.last == zero) return false;
  return f.rd == f.rs || f.rd == f.last || f.rs == zero;
}

bool add_word_immediate(const Fields& f) { return f.in_place() && f.in(-32, 31); }
bool small_constant(const Fields& f) { return f.rd != zero && f.in(-32, 31); }
bool move(const Fields& f) { return f.rd != zero && f.rs != zero; }
bool shift_left(const Fields& f) { return f.in_place() && f.value != 0; }
bool shift_right(const Fields& f) { return shift_left(f) && is_popular(f.rd); }
bool mask(const Fields& f) { return add_word_immediate(f) && is_popular(f.rd); }
bool subtract(const Fields& f) { return f.in_place() && is_popular(f.rd) && is_popular(f.last); }

bool commutative(const Fields& f) {
  return is_popular(f.rs) && is_popular(f.last) && (f.rd == f.rs || f.rd == f.last);
}

bool upper(const Fields& f) {
  return f.rd != zero && f.rd != sp && (f.in(1, 31) || f.in(0xFFFE0, 0xFFFFF));
}

template <int size, bool stores>
bool transfer(const Fields& f) {
  if (f.rs == sp) return (stores || f.rd != zero) && f.in(0, 63 * size, size);
  return is_popular(f.rd) && is_popular(f.rs) && f.in(0, 31 * size, size);
}

template <bool (*compresses)(const Fields&)>
int size(const Instruction& instruction) {
  return compresses(Fields(instruction)) ? 2 : 4;
}

int jump(const Instruction& instruction) {
  const Operand& target = instruction.operands[0];
  return target.kind == Operand::Kind::reg && target.reg.number != zero ? 2 : 4;
}

int always(const Instruction& /*instruction*/) { return 2; }

}  // namespace

void add_compressed_sizes(Definition& set) {
  const std::unordered_map<std::string_view, Row::Size> sizes = {
      {"addi", size<add_immediate>},
      {"add", size<add>},
      {"addiw", size<add_word_immediate>},
      {"sext.w", size<add_word_immediate>},
      {"li", size<small_constant>},
      {"lui", size<upper>},
      {"mv", size<move>},
      {"slli", size<shift_left>},
      {"srli", size<shift_right>},
      {"srai", size<shift_right>},
      {"andi", size<mask>},
      {"sub", size<subtract>},
      {"subw", size<subtract>},
      {"addw", size<commutative>},
      {"and", size<commutative>},
      {"or", size<commutative>},
      {"xor", size<commutative>},
      {"lw", size<transfer<4, false>>},
      {"sw", size<transfer<4, true>>},
      {"ld", size<transfer<8, false>>},
      {"sd", size<transfer<8, true>>},
      {"nop", always},
      {"j", always},
      {"ret", always},
      {"jr", jump},
  };
  for (Row& row : set.rows) {
    if (const auto found = sizes.find(row.name); found != sizes.end()) row.sized(found->second);
  }
}

}  // namespace byconst::riscv
