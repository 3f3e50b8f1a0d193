#include "lookahead/builtins.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "compiler/classfile/linker.hpp"
#include "compiler/classfile/synthetic_class.hpp"

namespace offload::lookahead {
namespace {

template <Doubt Cause>
Value unforeseeable(const BuiltinCall& /*call*/) {
  return Value::unknown(Cause);
}

Value same_bits(const BuiltinCall& call) { return call.arguments.back(); }

bool is_nan(Value value, Type type) {
  return type == Type::kFloat ? std::isnan(value.as<float>()) : std::isnan(value.as<double>());
}

/// Which NaN an operation gives depends on the order in which compiled code has its operands.
template <Type Source>
Value raw_bits(const BuiltinCall& call) {
  const Value value = call.arguments.back();
  return !value.is_unknown() && is_nan(value, Source) ? Value::unknown(Doubt::kNanBits) : value;
}

/// The JVM may have machine code for it, whose last bit differs from the bytecode's.
template <Type Number>
Value math_function(const BuiltinCall& call) {
  constexpr auto kSlots = static_cast<std::size_t>(Operands::slots_of(Number));
  std::array<std::int64_t, 3> bits{};
  std::size_t count = 0;
  for (std::size_t slot = kSlots - 1; slot < call.arguments.size(); slot += kSlots) {
    const Value argument = call.arguments[slot];
    if (argument.is_unknown()) {
      if (call.method.name == "clamp") stop_at_unknown(argument, "clamps with");  // It may throw.
      return argument;
    }
    if (call.method.name == "copySign" && is_nan(argument, Number))
      return Value::unknown(Doubt::kNanBits);
    bits.at(count++) = argument.bits;
  }
  const auto result = call.thread.call_math(call.method, Number, std::span(bits).first(count));
  if (!result) stop_at_throw("an exception");
  return Value::of(*result);
}

Value get_class(const BuiltinCall& call) {
  const compiler::Class& type = call.heap.class_of(call.arguments[0]);
  return compiler::is_synthetic(type) ? Value::unknown(Doubt::kLambdaIdentity)
                                      : call.heap.class_object(type);
}

void copy_elements(const BuiltinCall& call, Value from, int start, Value to, int target,
                   int count) {
  call.budget.spend(count);
  // The ranges may overlap.
  std::vector<Value> copied;
  copied.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index)
    copied.push_back(call.heap.element(from, Value::of(start + index)));
  for (const Value value : copied) call.heap.set_element(to, Value::of(target++), value);
}

Value clone_array(const BuiltinCall& call) {
  const Value original = call.arguments[0];
  compiler::Class& type = call.heap.class_of(original);
  if (!type.name().starts_with('[')) stop("clones an object");
  const int length = call.heap.length(original);
  const Value copy = call.heap.new_object(type, length);
  copy_elements(call, original, 0, copy, 0, length);
  return copy;
}

Value array_copy(const BuiltinCall& call) {
  const auto number = [&](std::size_t slot) {
    return known(call.arguments[slot], "takes an index from").as<std::int32_t>();
  };
  const Value from = call.arguments[0];
  const Value to = call.arguments[2];
  const compiler::Class& source = call.heap.class_of(from);
  const compiler::Class& target = call.heap.class_of(to);
  if (!source.name().starts_with('[') || !target.name().starts_with('[') ||
      source.elements() != target.elements()) {
    stop_at_throw("ArrayStoreException");
  }
  const int count = number(4);
  if (std::min({number(1), number(3), count}) < 0 || count > call.heap.length(from) - number(1) ||
      count > call.heap.length(to) - number(3)) {
    stop_at_throw("ArrayIndexOutOfBoundsException");
  }
  copy_elements(call, from, number(1), to, number(3), count);
  return {};
}

struct PureNative {
  std::string_view owner;
  std::string_view name;
  Builtin builtin;
};

constexpr auto kPureNatives = std::to_array<PureNative>({
    {"java/lang/Object", "getClass", get_class},
    {"java/lang/Object", "clone", clone_array},
    {"java/lang/Object", "hashCode", unforeseeable<Doubt::kIdentityHash>},
    {"java/lang/System", "identityHashCode", unforeseeable<Doubt::kIdentityHash>},
    {"java/lang/System", "nanoTime", unforeseeable<Doubt::kClock>},
    {"java/lang/System", "currentTimeMillis", unforeseeable<Doubt::kClock>},
    {"java/lang/System", "arraycopy", array_copy},
    {"java/lang/Float", "floatToRawIntBits", raw_bits<Type::kFloat>},
    {"java/lang/Float", "intBitsToFloat", same_bits},
    {"java/lang/Double", "doubleToRawLongBits", raw_bits<Type::kDouble>},
    {"java/lang/Double", "longBitsToDouble", same_bits},
});

constexpr auto kOpaquePrefixes = std::to_array<std::string_view>(
    {"java/lang/invoke/", "java/lang/reflect/", "jdk/internal/reflect/", "jdk/internal/vm/",
     "jdk/internal/misc/Unsafe", "jdk/internal/misc/ScopedMemoryAccess", "sun/misc/Unsafe"});

}  // namespace

Builtin builtin_for(const compiler::Method& method) {
  const std::string& owner = method.owner->name();
  if (owner == "java/lang/Math" || owner == "java/lang/StrictMath") {
    const std::string& shape = method.descriptor;
    if (shape == "(D)D" || shape == "(DD)D" || shape == "(DDD)D")
      return math_function<Type::kDouble>;
    if (shape == "(F)F" || shape == "(FF)F" || shape == "(FFF)F")
      return math_function<Type::kFloat>;
  }
  if (!method.is(compiler::kNative)) return nullptr;
  const auto* found = std::ranges::find_if(kPureNatives, [&](const PureNative& native) {
    return native.owner == owner && native.name == method.name;
  });
  return found == kPureNatives.end() ? nullptr : found->builtin;
}

bool is_opaque(std::string_view class_name) {
  return std::ranges::any_of(
      kOpaquePrefixes, [&](std::string_view prefix) { return class_name.starts_with(prefix); });
}

}  // namespace offload::lookahead
