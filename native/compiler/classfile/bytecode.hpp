// A method's bytecode as instructions.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/classes.hpp"

namespace offload::compiler {

/// The JVM's opcodes. Of a run that differs only in type or relation, the ends are named.
enum Opcode : std::uint8_t {
  kNop = 0,
  kAconstNull = 1,
  kIconstM1 = 2,
  kIconst0 = 3,
  kLconst0 = 9,
  kFconst0 = 11,
  kDconst0 = 14,
  kBipush = 16,
  kSipush = 17,
  kLdc = 18,
  kLdcW = 19,
  kLdc2W = 20,
  kIload = 21,
  kAload = 25,
  kIload0 = 26,
  kIaload = 46,
  kSaload = 53,
  kIstore = 54,
  kAstore = 58,
  kIstore0 = 59,
  kIastore = 79,
  kSastore = 86,
  kPop = 87,
  kPop2 = 88,
  kDup = 89,
  kDup2X2 = 94,
  kSwap = 95,
  kIadd = 96,
  kImul = 104,
  kIdiv = 108,
  kIneg = 116,
  kIshl = 120,
  kIand = 126,
  kIinc = 132,
  kI2l = 133,
  kLcmp = 148,
  kDcmpg = 152,
  kIfeq = 153,
  kIfne = 154,
  kIfIcmpeq = 159,
  kIfIcmpgt = 163,
  kIfAcmpeq = 165,
  kIfAcmpne = 166,
  kGoto = 167,
  kJsr = 168,
  kRet = 169,
  kTableswitch = 170,
  kLookupswitch = 171,
  kIreturn = 172,
  kReturn = 177,
  kGetstatic = 178,
  kPutstatic = 179,
  kGetfield = 180,
  kPutfield = 181,
  kInvokevirtual = 182,
  kInvokespecial = 183,
  kInvokestatic = 184,
  kInvokeinterface = 185,
  kInvokedynamic = 186,
  kNew = 187,
  kNewarray = 188,
  kAnewarray = 189,
  kArraylength = 190,
  kAthrow = 191,
  kCheckcast = 192,
  kInstanceof = 193,
  kMonitorenter = 194,
  kMonitorexit = 195,
  kWide = 196,
  kMultianewarray = 197,
  kIfnull = 198,
  kIfnonnull = 199,
  kGotoW = 200,
  kJsrW = 201,
};

/// Short and wide forms are given as the plain one: iload_2 as iload, sipush as bipush, and so on.
struct Instruction {
  Opcode opcode;
  int offset;
  int line;
  /// A local, an index into the constant pool, or a value.
  int operand = 0;
  /// An increment, or a number of dimensions.
  int extra = 0;
  /// Offsets to jump to. A switch has one for each key, and then its default.
  std::vector<int> targets{};
  std::vector<int> keys{};
  /// Nothing reads what the local holds after it. ControlFlow works this out.
  bool ends_life = false;

  [[nodiscard]] bool within(int first, int last) const { return opcode >= first && opcode <= last; }
  [[nodiscard]] bool reads_local() const { return within(kIload, kAload) || opcode == kIinc; }
  [[nodiscard]] bool writes_local() const { return within(kIstore, kAstore); }
  [[nodiscard]] bool returns() const { return within(kIreturn, kReturn); }
  [[nodiscard]] bool falls_through() const { return !within(kGoto, kReturn) && opcode != kAthrow; }
};

std::vector<Instruction> decode(const MethodBody& body);

}  // namespace offload::compiler
