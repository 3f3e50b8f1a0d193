// What the instructions on general registers do.
#include "math/machine.hpp"

namespace offload::math {
namespace {

/// In the order of their opcodes.
enum Arithmetic : std::uint8_t { kAdd, kOr, kAdc, kSbb, kAnd, kSub, kXor, kCmp };

class IntegerUnit {
 public:
  explicit IntegerUnit(Machine& machine)
      : machine_(machine),
        in_(machine.instruction()),
        width_(in_.wide             ? 8
               : in_.prefix == 0x66 ? 2
                                    : 4) {}

  bool run() {
    const unsigned opcode = in_.opcode;
    if (opcode == 0x90 ? in_.rm == kRax : opcode == 0x0F1E || opcode == 0x0F1F) return true;
    if (in_.prefix > 0x66 || in_.vex) return false;
    if (has_byte_form() && opcode % 2 == 0) width_ = 1;
    if (opcode < 0x40) return arithmetic_form(static_cast<Arithmetic>(opcode / 8), opcode % 8 / 2);
    if (opcode / 8 == 0x50 / 8) return machine_.push(machine_.get(in_.rm)), true;
    if (opcode / 8 == 0x58 / 8) return machine_.set(in_.rm, machine_.pop()), true;
    if (opcode / 8 == 0xB8 / 8) return set_rm(in_.wide ? machine_.constant(bits()) : immediate());
    if (opcode / 16 == 0x0F4) return set_reg(choice(condition(machine_, opcode), rm(), reg()));
    if (opcode / 16 == 0x0F9) return machine_.set_rm(condition(machine_, opcode), 1), true;
    return run_single();
  }

 private:
  bool run_single() {
    switch (in_.opcode) {
      case 0x63:
        return set_reg(extended(machine_.get_rm(4), 4));
      case 0x69:
      case 0x6B:
        return multiply(rm(), immediate());
      case 0x80:
      case 0x81:
      case 0x83:
        return on_rm(static_cast<Arithmetic>(in_.reg % 8), immediate());
      case 0x84:
      case 0x85:
        return compute(kAnd, rm(), reg()), true;
      case 0x88:
      case 0x89:
        return set_rm(reg());
      case 0x8A:
      case 0x8B:
        return set_reg(rm());
      case 0x8D:
        return set_reg(machine_.address());
      case 0x98:
        return machine_.set(kRax, extended(machine_.get(kRax), width_ / 2), width_), true;
      case 0xA8:
      case 0xA9:
        return compute(kAnd, machine_.get(kRax, width_), immediate()), true;
      case 0xC0:
      case 0xC1:
        return shift(bits());
      case 0xC6:
      case 0xC7:
        return set_rm(immediate());
      case 0xC9:
        machine_.set(kRsp, machine_.get(kRbp));
        return machine_.set(kRbp, machine_.pop()), true;
      case 0xD0:
      case 0xD1:
        return shift(1);
      case 0xD2:
      case 0xD3:
        return shift(machine_.get(kRcx));
      case 0xF6:
      case 0xF7:
        return unary();
      case 0xFF:
        return count_by_one();
      case 0x0FAF:
        return multiply(reg(), rm());
      case 0x0FB6:
      case 0x0FB7:
        return set_reg(machine_.get_rm(in_.opcode % 2 + 1));
      case 0x0FBA:
        return change_bit();
      case 0x0FBD:
        return find_highest_bit();
      default:
        return false;
    }
  }

  [[nodiscard]] bool has_byte_form() const {
    const unsigned pair = in_.opcode & ~1U;
    return pair < 0x40 || (pair >= 0x80 && pair <= 0x8A) || pair == 0xA8 || pair == 0xC0 ||
           pair == 0xC6 || pair == 0xD0 || pair == 0xD2 || pair == 0xF6;
  }

  [[nodiscard]] Word bits() const { return static_cast<Word>(in_.immediate); }
  Value immediate() { return machine_.truncated(bits(), width_); }
  Value reg() { return machine_.get(in_.reg, width_); }
  Value rm() { return machine_.get_rm(width_); }
  bool set_reg(const Value& value) { return machine_.set(in_.reg, value, width_), true; }
  bool set_rm(const Value& value) { return machine_.set_rm(value, width_), true; }

  Value apply(Operation operation, const Value& a, const Value& b = {}) {
    return machine_.apply(operation, a, b);
  }

  Value extended(const Value& value, std::size_t width) {
    return width == 8 ? value : apply(OFFLOAD_OPERATION(sign_extend), value, 8 * width);
  }

  Value sign_of(const Value& value) {
    return apply(OFFLOAD_OPERATION(right), machine_.truncated(value, width_), 8 * width_ - 1);
  }

  Value choice(const Value& test, const Value& if_so, const Value& if_not) {
    const Value change = apply(OFFLOAD_OPERATION(differ), if_so, if_not);
    return apply(OFFLOAD_OPERATION(differ), if_not, apply(OFFLOAD_OPERATION(times), change, test));
  }

  void forget_flags() {
    for (const Flag flag : {Flag::kCarry, Flag::kZero, Flag::kSign, Flag::kLess, Flag::kParity})
      machine_.set_flag(flag, Value::unknown());
  }

  /// Sets the flags that depend on the result alone.
  void note_result(const Value& result) {
    forget_flags();
    machine_.set_flag(Flag::kZero, apply(OFFLOAD_OPERATION(equal), result, 0));
    machine_.set_flag(Flag::kSign, sign_of(result));
  }

  /// Sets the flags too.
  Value compute(Arithmetic kind, const Value& a, const Value& b) {
    if (kind == kOr || kind == kAnd || kind == kXor) {
      const Value result = apply(kind == kOr    ? OFFLOAD_OPERATION(either)
                                 : kind == kAnd ? OFFLOAD_OPERATION(both)
                                                : OFFLOAD_OPERATION(differ),
                                 a, b);
      note_result(result);
      machine_.set_flag(Flag::kCarry, 0);
      machine_.set_flag(Flag::kLess, machine_.flag(Flag::kSign));
      return result;
    }
    if (a.origin != Value::kNumber || b.origin != Value::kNumber) {
      if (kind == kAdc || kind == kSbb) throw Untranslated("a carry into a pointer");
      forget_flags();
      return kind == kAdd ? machine_.sum(a, b) : machine_.difference(a, b);
    }
    if (kind == kAdc || kind == kSbb) return with_carry(kind, a, b);
    return kind == kAdd ? add(a, b) : subtract(a, b);
  }

  Value add(const Value& a, const Value& b) {
    const Value result = machine_.truncated(apply(OFFLOAD_OPERATION(plus), a, b), width_);
    note_result(result);
    machine_.set_flag(Flag::kCarry, apply(OFFLOAD_OPERATION(below), result, a));
    const Value overflow =
        sign_of(apply(OFFLOAD_OPERATION(both), apply(OFFLOAD_OPERATION(differ), a, result),
                      apply(OFFLOAD_OPERATION(differ), b, result)));
    machine_.set_flag(Flag::kLess,
                      apply(OFFLOAD_OPERATION(differ), machine_.flag(Flag::kSign), overflow));
    return result;
  }

  Value subtract(const Value& a, const Value& b) {
    const Value result = machine_.truncated(apply(OFFLOAD_OPERATION(minus), a, b), width_);
    note_result(result);
    machine_.set_flag(Flag::kCarry, apply(OFFLOAD_OPERATION(below), a, b));
    machine_.set_flag(Flag::kLess,
                      apply(OFFLOAD_OPERATION(less), extended(a, width_), extended(b, width_)));
    return result;
  }

  Value with_carry(Arithmetic kind, const Value& a, const Value& b) {
    const Operation step = kind == kAdc ? OFFLOAD_OPERATION(plus) : OFFLOAD_OPERATION(minus);
    const Value partial = machine_.truncated(apply(step, a, b), width_);
    const Value result =
        machine_.truncated(apply(step, partial, machine_.flag(Flag::kCarry)), width_);
    const auto wrapped = [&](const Value& before, const Value& after) {
      return kind == kAdc ? apply(OFFLOAD_OPERATION(below), after, before)
                          : apply(OFFLOAD_OPERATION(below), before, after);
    };
    const Value first_wrapped = wrapped(a, partial);
    const Value carry = apply(OFFLOAD_OPERATION(either), first_wrapped, wrapped(partial, result));
    note_result(result);
    machine_.set_flag(Flag::kCarry, carry);
    return result;
  }

  bool on_rm(Arithmetic kind, const Value& operand) {
    const Value result = compute(kind, rm(), operand);
    return kind == kCmp || set_rm(result);
  }

  bool arithmetic_form(Arithmetic kind, unsigned form) {
    // The usual way to clear a register, which may hold anything.
    if (kind == kXor && form < 2 && !in_.address && in_.rm == in_.reg)
      return set_reg(compute(kXor, 0, 0));
    if (form == 0) return on_rm(kind, reg());
    const unsigned target = form == 1 ? in_.reg : unsigned{kRax};
    const Value result =
        compute(kind, machine_.get(target, width_), form == 1 ? rm() : immediate());
    if (kind != kCmp) machine_.set(target, result, width_);
    return true;
  }

  bool multiply(const Value& a, const Value& b) {
    forget_flags();
    return set_reg(apply(OFFLOAD_OPERATION(times), a, b));
  }

  bool shift(const Value& count) {
    const Value by = apply(OFFLOAD_OPERATION(both), count, in_.wide ? 63 : 31);
    Value result;
    switch (in_.reg % 8) {
      case 4:
        result = apply(OFFLOAD_OPERATION(left), rm(), by);
        break;
      case 5:
        result = apply(OFFLOAD_OPERATION(right), rm(), by);
        break;
      case 7:
        result = apply(OFFLOAD_OPERATION(signed_right), extended(rm(), width_), by);
        break;
      default:
        return false;
    }
    // A shift by 0 leaves the flags alone.
    by.term.constant != 0 ? note_result(machine_.truncated(result, width_)) : forget_flags();
    return set_rm(result);
  }

  bool unary() {
    const unsigned kind = in_.reg % 8;
    if (kind == 0) return compute(kAnd, rm(), immediate()), true;
    if (kind == 2) return set_rm(apply(OFFLOAD_OPERATION(differ), rm(), ~Word{}));
    if (kind == 3) return set_rm(subtract(0, rm()));
    if (kind != 4 || width_ != 4) return false;
    const Value product = apply(OFFLOAD_OPERATION(times), machine_.get(kRax, 4), rm());
    forget_flags();
    machine_.set(kRdx, apply(OFFLOAD_OPERATION(right), product, 32));
    return machine_.set(kRax, product, 4), true;
  }

  bool count_by_one() {
    if (in_.reg % 8 > 1) return false;
    on_rm(in_.reg % 8 == 0 ? kAdd : kSub, 1);
    machine_.set_flag(Flag::kCarry, Value::unknown());
    return true;
  }

  /// bts, btr and btc.
  bool change_bit() {
    const Word bit = Word{1} << bits() % (8 * width_);
    const unsigned kind = in_.reg % 8;
    forget_flags();
    if (kind == 6) return set_rm(apply(OFFLOAD_OPERATION(both), rm(), ~bit));
    return kind > 4 &&
           set_rm(
               apply(kind == 5 ? OFFLOAD_OPERATION(either) : OFFLOAD_OPERATION(differ), rm(), bit));
  }

  bool find_highest_bit() {
    const Value operand = rm();
    forget_flags();
    machine_.set_flag(Flag::kZero, apply(OFFLOAD_OPERATION(equal), operand, 0));
    return set_reg(apply(OFFLOAD_OPERATION(highest_bit), operand));
  }

  Machine& machine_;
  const Instruction& in_;
  std::size_t width_;
};

}  // namespace

bool run_integer_instruction(Machine& machine) { return IntegerUnit(machine).run(); }

Value condition(Machine& machine, unsigned opcode) {
  const auto or_zero = [&](Flag flag) {
    return machine.apply(OFFLOAD_OPERATION(either), machine.flag(flag), machine.flag(Flag::kZero));
  };
  const auto test = [&] {
    switch (opcode % 16 / 2) {
      case 1:
        return machine.flag(Flag::kCarry);
      case 2:
        return machine.flag(Flag::kZero);
      case 3:
        return or_zero(Flag::kCarry);
      case 4:
        return machine.flag(Flag::kSign);
      case 5:
        return machine.flag(Flag::kParity);
      case 6:
        return machine.flag(Flag::kLess);
      case 7:
        return or_zero(Flag::kLess);
      default:
        return Value::unknown();
    }
  };
  return machine.apply(OFFLOAD_OPERATION(equal), test(), opcode % 2 == 0 ? 1 : 0);
}

}  // namespace offload::math
