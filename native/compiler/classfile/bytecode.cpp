#include "compiler/classfile/bytecode.hpp"

#include <iterator>

#include "compiler/classfile/byte_reader.hpp"

namespace offload::compiler {
namespace {

int target(const Instruction& from, std::int64_t distance) {
  return static_cast<int>(from.offset + distance);
}

int read_signed_byte(ByteReader& in) { return (in.read<std::uint8_t>() ^ 0x80) - 0x80; }

void read_switch(ByteReader& in, Instruction& instruction) {
  in.take(static_cast<std::size_t>(-in.position() & 3));
  const int otherwise = target(instruction, in.read<std::int32_t>());
  const bool table = instruction.opcode == kTableswitch;
  const std::int64_t first = table ? in.read<std::int32_t>() : 1;
  const std::int64_t last = in.read<std::int32_t>();
  for (std::int64_t key = first; key <= last; ++key) {
    instruction.keys.push_back(table ? static_cast<int>(key) : in.read<std::int32_t>());
    instruction.targets.push_back(target(instruction, in.read<std::int32_t>()));
  }
  instruction.targets.push_back(otherwise);
  instruction.opcode = kLookupswitch;
}

bool names_a_local(const Instruction& instruction) {
  return instruction.within(kIload, kAload) || instruction.within(kIstore, kAstore) ||
         instruction.opcode == kRet || instruction.opcode == kIinc;
}

/// iload_0 and its like: four locals for each type.
void expand_short_form(Instruction& instruction, Opcode first_short, Opcode first_plain) {
  const int position = instruction.opcode - first_short;
  instruction.opcode = static_cast<Opcode>(first_plain + position / 4);
  instruction.operand = position % 4;
}

void read_other_operands(ByteReader& in, Instruction& instruction) {
  switch (instruction.opcode) {
    case kBipush:
      instruction.operand = read_signed_byte(in);
      break;
    case kSipush:
      instruction.operand = in.read<std::int16_t>();
      instruction.opcode = kBipush;
      break;
    case kLdc:
    case kNewarray:
      instruction.operand = in.read<std::uint8_t>();
      break;
    case kLdcW:
    case kLdc2W:
      instruction.operand = in.read<std::uint16_t>();
      instruction.opcode = kLdc;
      break;
    case kTableswitch:
    case kLookupswitch:
      read_switch(in, instruction);
      break;
    case kGotoW:
    case kJsrW:
      instruction.targets = {target(instruction, in.read<std::int32_t>())};
      instruction.opcode = instruction.opcode == kGotoW ? kGoto : kJsr;
      break;
    case kInvokeinterface:
    case kInvokedynamic:
      instruction.operand = in.read<std::uint16_t>();
      in.take(2);
      break;
    case kMultianewarray:
      instruction.operand = in.read<std::uint16_t>();
      instruction.extra = in.read<std::uint8_t>();
      break;
    default:
      if (instruction.opcode > kJsrW) throw Refusal("a method has an unknown opcode");
  }
}

void read_operands(ByteReader& in, Instruction& instruction) {
  const bool wide = instruction.opcode == kWide;
  if (wide) instruction.opcode = in.read<Opcode>();
  if (wide && !names_a_local(instruction)) throw Refusal("a method has an unknown opcode");
  if (names_a_local(instruction)) {
    instruction.operand = wide ? in.read<std::uint16_t>() : in.read<std::uint8_t>();
    if (instruction.opcode == kIinc) {
      instruction.extra = wide ? in.read<std::int16_t>() : read_signed_byte(in);
    }
  } else if (instruction.within(kIload0, kIaload - 1)) {
    expand_short_form(instruction, kIload0, kIload);
  } else if (instruction.within(kIstore0, kIastore - 1)) {
    expand_short_form(instruction, kIstore0, kIstore);
  } else if (instruction.within(kIconstM1, kLconst0 - 1)) {
    instruction.operand = instruction.opcode - kIconst0;
    instruction.opcode = kBipush;
  } else if (instruction.within(kIfeq, kJsr) || instruction.within(kIfnull, kIfnonnull)) {
    instruction.targets = {target(instruction, in.read<std::int16_t>())};
  } else if (instruction.within(kGetstatic, kInvokestatic) || instruction.opcode == kNew ||
             instruction.opcode == kAnewarray || instruction.within(kCheckcast, kInstanceof)) {
    instruction.operand = in.read<std::uint16_t>();
  } else {
    read_other_operands(in, instruction);
  }
}

}  // namespace

std::vector<Instruction> decode(const MethodBody& body) {
  std::vector<Instruction> instructions;
  for (ByteReader in(body.bytecode); !in.done();) {
    const int offset = in.position();
    const auto later = body.lines.upper_bound(offset);
    const int line = later == body.lines.begin() ? 0 : std::prev(later)->second;
    read_operands(in, instructions.emplace_back(Instruction{in.read<Opcode>(), offset, line}));
  }
  return instructions;
}

}  // namespace offload::compiler
