#include "compiler/frontend/intrinsics.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "compiler/frontend/block_translator.hpp"

namespace offload::compiler {
namespace {

/// Returns false to have the method's bytecode translated after all.
using Intrinsic = bool (*)(BlockTranslator&, const Method&);
/// By class and method. Each stands for all its overloads.
using Registry = std::map<std::pair<std::string_view, std::string_view>, Intrinsic>;

constexpr std::string_view kDeviceArray = "dev/offload/DeviceArray";

constexpr auto kBarred = std::to_array<std::string_view>(
    {"java/io/", "java/net/", "java/nio/", "java/text/", "java/lang/Class", "java/lang/StringBu",
     "java/lang/Thread", "java/lang/invoke/", "java/lang/ref/", "java/lang/reflect/",
     "java/util/Formatter", "java/util/concurrent/", "java/util/logging/", "java/util/stream/"});

[[noreturn]] void refuse(const Method& method) {
  throw Unsupported("a call of " + full_name(method));
}

/// For a method that is native, or that the GPU has an instruction for.
template <Op kOp>
bool operation(BlockTranslator& block, const Method& method) {
  if (!method.is(kPublic) || !method.is(kStatic)) return false;
  block.apply_intrinsic(kOp, method);
  return true;
}

template <void (BlockTranslator::*kTranslate)()>
bool always(BlockTranslator& block, const Method& /*method*/) {
  (block.*kTranslate)();
  return true;
}

/// For a function that is not correctly rounded, so that its last bit depends on the JVM.
bool machine_code(BlockTranslator& block, const Method& method) {
  return block.call_machine_code(method);
}

bool sort_primitives(BlockTranslator& block, const Method& method) {
  if (method.descriptor[2] == 'L') return false;
  block.sort_range(method);
  return true;
}

bool device_array_access(BlockTranslator& block, const Method& method) {
  block.require_resident_receiver(method);
  const Signature signature(method.descriptor);
  if (method.name == "length") {
    block.array_length();
  } else if (method.name == "get" && signature.parameters.size() == 1) {
    block.load_element(signature.result);
  } else if (method.name == "set" && signature.parameters.size() == 2) {
    block.store_element(signature.parameters[1]);
  } else {
    refuse(method);
  }
  return true;
}

void register_math(Registry& all, std::string_view math) {
  all[{math, "abs"}] = operation<Op::kAbsolute>;
  all[{math, "min"}] = operation<Op::kLeast>;
  all[{math, "max"}] = operation<Op::kGreatest>;
  all[{math, "sqrt"}] = operation<Op::kSquareRoot>;
  all[{math, "fma"}] = operation<Op::kFusedMultiplyAdd>;
  all[{math, "floor"}] = operation<Op::kRoundDown>;
  all[{math, "ceil"}] = operation<Op::kRoundUp>;
  all[{math, "rint"}] = operation<Op::kRoundToEven>;
  all[{math, "IEEEremainder"}] = operation<Op::kNearestRemainder>;
  all[{math, "multiplyHigh"}] = operation<Op::kMultiplyHigh>;
  for (const std::string_view name :
       {"exp", "expm1", "log", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan",
        "atan2", "sinh", "cosh", "tanh", "pow", "cbrt", "hypot"}) {
    all[{math, name}] = machine_code;
  }
}

void register_bits(Registry& all) {
  for (const std::string_view box : {"java/lang/Integer", "java/lang/Long"}) {
    all[{box, "bitCount"}] = operation<Op::kBitCount>;
    all[{box, "numberOfLeadingZeros"}] = operation<Op::kLeadingZeros>;
    all[{box, "numberOfTrailingZeros"}] = operation<Op::kTrailingZeros>;
  }
  all[{"java/lang/Float", "floatToRawIntBits"}] = operation<Op::kToBits>;
  all[{"java/lang/Float", "intBitsToFloat"}] = operation<Op::kFromBits>;
  all[{"java/lang/Double", "doubleToRawLongBits"}] = operation<Op::kToBits>;
  all[{"java/lang/Double", "longBitsToDouble"}] = operation<Op::kFromBits>;
}

Registry make_registry() {
  Registry all;
  register_math(all, "java/lang/Math");
  register_math(all, "java/lang/StrictMath");
  register_bits(all);
  all[{"java/lang/Object", "<init>"}] = always<&BlockTranslator::construct_nothing>;
  all[{"java/lang/Record", "<init>"}] = always<&BlockTranslator::construct_nothing>;
  all[{"java/lang/Object", "clone"}] = always<&BlockTranslator::clone_array>;
  all[{"java/lang/System", "arraycopy"}] = always<&BlockTranslator::copy_range>;
  all[{"java/util/Arrays", "sort"}] = sort_primitives;
  for (const std::string_view name : {"length", "get", "set"}) {
    all[{kDeviceArray, name}] = device_array_access;
  }
  return all;
}

}  // namespace

bool translate_intrinsic(BlockTranslator& block, const Method& method) {
  // Never destroyed, since a thread may still translate while the process exits.
  static const Registry& registry = *new Registry(make_registry());
  const std::string_view owner =
      method.owner->resident_elements() == Type::kVoid ? method.owner->name() : kDeviceArray;
  const auto found = registry.find({owner, method.name});
  if (found != registry.end()) return found->second(block, method);
  if (owner == kDeviceArray) refuse(method);
  return false;
}

void refuse_if_barred(const Method& method) {
  const auto holds_it = [&](std::string_view part) {
    return method.owner->name().starts_with(part);
  };
  if (std::ranges::any_of(kBarred, holds_it)) refuse(method);
}

bool is_in_jdk(const Class& type) {
  return type.name().starts_with("java/") || type.name().starts_with("jdk/") ||
         type.name().starts_with("sun/");
}

}  // namespace offload::compiler
