#include "compiler/frontend/intrinsics.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/reasons.hpp"

namespace offload::compiler {
namespace {

using Registry = IntrinsicRegistry;

constexpr std::string_view kDeviceArray = "dev/offload/DeviceArray";

/// Those of the methods that it stands for. A later JDK may give one of their names to others.
std::string_view descriptors_of(Op op) {
  switch (op) {
    case Op::kAbsolute:
      return "(I)I (J)J (F)F (D)D";
    case Op::kLeast:
    case Op::kGreatest:
      return "(II)I (JJ)J (FF)F (DD)D";
    case Op::kFusedMultiplyAdd:
      return "(FFF)F (DDD)D";
    case Op::kNearestRemainder:
      return "(DD)D";
    case Op::kMultiplyHigh:
      return "(JJ)J";
    case Op::kBitCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
      return "(I)I (J)I";
    case Op::kToBits:
      return "(F)I (D)J";
    case Op::kFromBits:
      return "(I)F (J)D";
    case Op::kRandom:
      return "()J";
    default:
      return "(D)D";
  }
}

/// For a method that is native, or that the GPU has an instruction for.
template <Op kOp>
bool operation(BlockTranslator& block, const Method& method) {
  if (!method.is(kPublic) || !method.is(kStatic) ||
      descriptors_of(kOp).find(method.descriptor) == std::string_view::npos)
    return false;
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
  const bool takes_two = method.name == "atan2" || method.name == "pow" || method.name == "hypot";
  return method.descriptor == (takes_two ? "(DD)D" : "(D)D") && block.call_machine_code(method);
}

bool sort_primitives(BlockTranslator& block, const Method& method) {
  const std::string_view after_type = std::string_view(method.descriptor).substr(3);
  if (!method.descriptor.starts_with("([") || (after_type != ")V" && after_type != "II)V"))
    return false;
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
    throw refusal_of(method);
  }
  return true;
}

/// `new Random()` takes its seed from the clock and a shared counter.
bool seed_at_random(BlockTranslator& block, const Method& method) {
  if (method.descriptor != "()V") return false;
  block.push(block.emit({Op::kRandom, Type::kLong}));
  block.call(find_method(*method.owner, method.name, "(J)V"), false);
  return true;
}

bool do_nothing(BlockTranslator& block, const Method& method) {
  block.pop(Signature(method.descriptor).parameters.size());
  return true;
}

bool mark_unchanging(BlockTranslator& block, const Method& /*method*/) {
  block.graph().unchanging.insert(block.peek().nodes);
  return true;
}

bool mark_run_again(BlockTranslator& block, const Method& /*method*/) {
  block.graph().is_run_again = true;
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
  register_reflection(all);
  register_raw_memory(all);
  all[{"dev/offload/internal/substitutes/Intrinsics", "randomBits"}] = operation<Op::kRandom>;
  all[{"dev/offload/internal/stream/Unchanging", "mark"}] = mark_unchanging;
  all[{"dev/offload/internal/stream/Shortlist", "markRunAgain"}] = mark_run_again;
  all[{"java/util/Random", "<init>"}] = seed_at_random;
  all[{"java/util/SplittableRandom", "<init>"}] = seed_at_random;
  all[{"java/lang/ref/Reference", "reachabilityFence"}] = do_nothing;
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
  if (owner == kDeviceArray) throw refusal_of(method);
  return false;
}

}  // namespace offload::compiler
