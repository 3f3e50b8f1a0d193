// What the instructions on vector registers do, in their SSE and their VEX forms.
#include <bit>

#include "math/machine.hpp"
#include "math/reciprocals.hpp"

namespace offload::math {
namespace {

class VectorUnit {
 public:
  explicit VectorUnit(Machine& machine) : machine_(machine), in_(machine.instruction()) {}

  bool run() { return in_.opcode > 0xFF && (move() || rearrange() || on_bits() || on_reals()); }

 private:
  /// The prefix and the opcode's last byte, as in 0xF258 for addsd.
  [[nodiscard]] unsigned code() const { return in_.prefix << 8U | in_.opcode % 256; }
  [[nodiscard]] std::size_t integer_width() const { return in_.wide ? 8 : 4; }
  [[nodiscard]] Word immediate() const { return static_cast<Word>(in_.immediate) % 256; }

  bool move() {
    switch (code()) {
      case 0x0010:  // movups, movaps, movupd, movapd, movdqa, movdqu
      case 0x0028:
      case 0x6610:
      case 0x6628:
      case 0x666F:
      case 0xF36F:
        return give(second());
      case 0x0011:  // The same, the other way.
      case 0x0029:
      case 0x6611:
      case 0x6629:
      case 0x667F:
      case 0xF37F:
        return put(machine_.vector(in_.reg), 2);
      case 0xF210:  // movsd
        return give({second_low(), in_.address ? Value() : first()[1]});
      case 0xF211:
        return put({machine_.vector(in_.reg)[0], machine_.vector(in_.vex.value_or(in_.rm))[1]}, 1);
      case 0xF37E:  // movq
        return give({second_low(), 0});
      case 0x66D6:
        return put({machine_.vector(in_.reg)[0], 0}, 1);
      case 0x666E:  // movd and movq, with a general register
        return give({machine_.get_rm(integer_width()), 0});
      case 0x667E:
        return machine_.set_rm(machine_.vector(in_.reg)[0], integer_width()), true;
      default:
        return false;
    }
  }

  bool rearrange() {
    switch (code()) {
      case 0xF212:  // movddup
        return give({second_low(), second_low()});
      case 0x6614:  // unpcklpd
        return give({first()[0], second()[0]});
      case 0x6615:  // unpckhpd
        return give({first()[1], second()[1]});
      case 0x6670:  // pshufd
        return give({shuffled(immediate() % 16), shuffled(immediate() / 16)});
      case 0x66C4: {  // pinsrw
        Vector value = first();
        Value& half = value.at(immediate() / 4 % 2);
        half = machine_.with_part(half, immediate() % 4 * 2, 2, machine_.get_rm(2));
        return give(value);
      }
      case 0x66C5:  // pextrw
        return machine_.set(in_.reg, part(second(), immediate() % 8, 2)), true;
      default:
        return false;
    }
  }

  bool on_bits() {
    switch (code()) {
      case 0x0054:  // andps, andpd, pand
      case 0x6654:
      case 0x66DB:
        return packed(OFFLOAD_OPERATION(both), first(), second());
      case 0x6655:  // andnpd
        return packed(OFFLOAD_OPERATION(both),
                      halves(OFFLOAD_OPERATION(differ), first(), {~Word{}, ~Word{}}), second());
      case 0x6656:  // orpd, por
      case 0x66EB:
        return packed(OFFLOAD_OPERATION(either), first(), second());
      case 0x0057:  // xorps, xorpd, pxor
      case 0x6657:
      case 0x66EF:
        return packed(OFFLOAD_OPERATION(differ), first(), second());
      case 0x66D4:  // paddq
        return packed(OFFLOAD_OPERATION(plus), first(), second());
      case 0x66F3:  // psllq
        return packed(OFFLOAD_OPERATION(left), first(), {second_low(), second_low()});
      case 0x66FA:  // psubd
        return on_quarters(OFFLOAD_OPERATION(minus));
      case 0x66FE:  // paddd
        return on_quarters(OFFLOAD_OPERATION(plus));
      case 0x6672:
      case 0x6673:
        return shift();
      default:
        return false;
    }
  }

  bool on_reals() {
    switch (code()) {
      case 0xF22A:  // cvtsi2sd
        return scalar(in_.wide ? OFFLOAD_OPERATION(long_to_real) : OFFLOAD_OPERATION(int_to_real),
                      machine_.get_rm(integer_width()), {});
      case 0xF22C:  // cvttsd2si
        return to_integer(second_low());
      case 0xF22D:  // cvtsd2si
        return to_integer(machine_.apply(OFFLOAD_OPERATION(real_round), second_low()));
      case 0x662E:  // ucomisd, comisd
      case 0x662F:
        return compare(machine_.vector(in_.reg)[0], second_low());
      case 0xF251:
        return scalar(OFFLOAD_OPERATION(real_root), second_low(), {});
      case 0x0053:  // rcpps
        return give(quarters([&](std::size_t at) { return reciprocal(part(second(), at, 4)); }));
      case 0x6658:
      case 0xF258:
        return arithmetic(OFFLOAD_OPERATION(real_plus));
      case 0x6659:
      case 0xF259:
        return arithmetic(OFFLOAD_OPERATION(real_times));
      case 0x665C:
      case 0xF25C:
        return arithmetic(OFFLOAD_OPERATION(real_minus));
      case 0x665E:
      case 0xF25E:
        return arithmetic(OFFLOAD_OPERATION(real_over));
      case 0xF359: {  // mulss
        const Value product = machine_.apply(OFFLOAD_OPERATION(single_times), first()[0],
                                             in_.address ? machine_.get_rm(4) : second_low());
        return give({machine_.with_part(first()[0], 0, 4, product), first()[1]});
      }
      case 0x66E6: {  // cvttpd2dq
        const Vector ints = halves(OFFLOAD_OPERATION(real_to_int), second(), {});
        return give({machine_.with_part(ints[0], 4, 4, ints[1]), 0});
      }
      case 0xF3E6: {  // cvtdq2pd
        const Vector ints{second_low(), 0};
        return packed(OFFLOAD_OPERATION(int_to_real), {part(ints, 0, 4), part(ints, 1, 4)}, {});
      }
      default:
        return false;
    }
  }

  [[nodiscard]] Vector first() const { return machine_.vector(in_.vex.value_or(in_.reg)); }

  Value second_low() { return in_.address ? machine_.get_rm(8) : machine_.vector(in_.rm)[0]; }

  Vector second() {
    if (!in_.address) return machine_.vector(in_.rm);
    const Value address = machine_.address();
    return {machine_.load(address, 8), machine_.load(machine_.sum(address, 8), 8)};
  }

  bool give(const Vector& value) { return machine_.set_vector(in_.reg, value), true; }

  /// To the last operand. Memory takes only `count` halves.
  bool put(const Vector& value, std::size_t count) {
    if (!in_.address) return machine_.set_vector(in_.rm, value), true;
    for (std::size_t half = 0; half < count; ++half)
      machine_.store(machine_.sum(machine_.address(), 8 * half), 8, value.at(half));
    return true;
  }

  /// One of the vector's parts of `width` bytes.
  Value part(const Vector& value, std::size_t index, std::size_t width) {
    const std::size_t offset = index * width;
    return machine_.truncated(
        machine_.apply(OFFLOAD_OPERATION(right), value.at(offset / 8), offset % 8 * 8), width);
  }

  template <class Quarter>
  Vector quarters(const Quarter& quarter) {
    const auto half = [&](std::size_t at) {
      const Value low = quarter(at);
      return machine_.with_part(low, 4, 4, quarter(at + 1));
    };
    return {half(0), half(2)};
  }

  Vector halves(Operation operation, const Vector& a, const Vector& b) {
    return {machine_.apply(operation, a[0], b[0]), machine_.apply(operation, a[1], b[1])};
  }

  bool packed(Operation operation, const Vector& a, const Vector& b) {
    return give(halves(operation, a, b));
  }

  bool scalar(Operation operation, const Value& a, const Value& b) {
    return give({machine_.apply(operation, a, b), first()[1]});
  }

  bool arithmetic(Operation operation) {
    return in_.prefix == 0x66 ? packed(operation, first(), second())
                              : scalar(operation, first()[0], second_low());
  }

  bool on_quarters(Operation operation) {
    const Vector other = second();
    return give(quarters([&](std::size_t at) {
      const Value own = part(first(), at, 4);
      return machine_.apply(operation, own, part(other, at, 4));
    }));
  }

  /// The half that two fields of pshufd's immediate choose.
  Value shuffled(Word fields) {
    const Vector from = second();
    if (fields == 0x4 || fields == 0xE) return from.at(fields / 8);
    const Value low = part(from, fields % 4, 4);
    return machine_.with_part(low, 4, 4, part(from, fields / 4, 4));
  }

  bool shift() {
    const unsigned kind = in_.reg % 8;
    const bool of_halves = in_.opcode % 2 == 1;
    if (kind != 2 && kind != 6 && (kind != 4 || of_halves)) return false;
    const Operation operation = kind == 2   ? OFFLOAD_OPERATION(right)
                                : kind == 6 ? OFFLOAD_OPERATION(left)
                                            : OFFLOAD_OPERATION(signed_right);
    const auto quarter = [&](std::size_t at) {
      const Value bits = part(second(), at, 4);
      return machine_.apply(
          operation, kind == 4 ? machine_.apply(OFFLOAD_OPERATION(sign_extend), bits, 32) : bits,
          immediate());
    };
    machine_.set_vector(
        in_.vex.value_or(in_.rm),
        of_halves ? halves(operation, second(), {immediate(), immediate()}) : quarters(quarter));
    return true;
  }

  bool to_integer(const Value& real) {
    const Operation operation =
        in_.wide ? OFFLOAD_OPERATION(real_to_long) : OFFLOAD_OPERATION(real_to_int);
    return machine_.set(in_.reg, machine_.apply(operation, real)), true;
  }

  bool compare(const Value& a, const Value& b) {
    machine_.set_flag(Flag::kCarry, machine_.apply(OFFLOAD_OPERATION(real_below), a, b));
    machine_.set_flag(Flag::kZero, machine_.apply(OFFLOAD_OPERATION(real_equal), a, b));
    machine_.set_flag(Flag::kParity, machine_.apply(OFFLOAD_OPERATION(unordered), a, b));
    machine_.set_flag(Flag::kSign, 0);
    machine_.set_flag(Flag::kLess, 0);
    return true;
  }

  Value reciprocal(const Value& single) {
    const std::span table = reciprocal_table();
    if (table.empty()) throw Untranslated("this processor's rcpps");
    const auto shift = static_cast<Word>(21 - std::countr_zero(table.size()));
    const Value offset = machine_.apply(OFFLOAD_OPERATION(both),
                                        machine_.apply(OFFLOAD_OPERATION(right), single, shift),
                                        table.size_bytes() - 4);
    const Value entry({offset.term, reinterpret_cast<std::uintptr_t>(table.data())});
    return machine_.apply(OFFLOAD_OPERATION(reciprocal), single, machine_.load(entry, 4));
  }

  Machine& machine_;
  const Instruction& in_;
};

}  // namespace

bool run_vector_instruction(Machine& machine) { return VectorUnit(machine).run(); }

}  // namespace offload::math
