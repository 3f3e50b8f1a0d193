// The JDK's accesses to raw memory, for buffers and segments. There is one for each type, and all
// lead to the few methods of Memory.java and Segments.java, which work on bits in a long.
#include <string>

#include "compiler/frontend/block_translator.hpp"
#include "compiler/frontend/intrinsics.hpp"
#include "compiler/frontend/substitutes.hpp"

namespace offload::compiler {
namespace {

Operand to_raw(BlockTranslator& block, Operand value) {
  if (value.type == Type::kDouble) return block.apply(Op::kToBits, Type::kLong, {value});
  if (value.type == Type::kFloat) value = block.apply(Op::kToBits, Type::kInt, {value});
  return value.type == Type::kLong ? value : block.convert(value, Type::kLong);
}

Operand from_raw(BlockTranslator& block, Operand bits, Type type) {
  if (width(type) < width(Type::kLong)) bits = block.convert(bits, Type::kInt);
  if (type == Type::kFloat || type == Type::kDouble)
    return block.apply(Op::kFromBits, type, {bits});
  if (promoted(type) != type) bits = block.convert(bits, type);
  return type == Type::kBoolean ? block.apply(Op::kIsNotZero, Type::kInt, {bits}) : bits;
}

/// The first three arguments say where the value lies. A store's value follows.
void transfer(BlockTranslator& block, const Method& method, std::string_view substitute,
              std::vector<Operand> arguments, Type type, bool stores, const Operand& flag) {
  const Operand bits = stores ? to_raw(block, arguments[3]) : Operand();
  arguments.resize(3);
  arguments.insert(arguments.end(), {block.number(static_cast<std::int64_t>(width(type))), flag});
  if (stores) arguments.push_back(bits);
  for (const Operand& argument : arguments) block.push(argument);
  block.call(substitute_named(block.owner(), substitute, stores ? "store" : "load"), false,
             &method);
  if (!stores) block.push(from_raw(block, block.pop(), type));
}

/// Takes a session, a base, an offset, any value, and perhaps whether it is big-endian.
bool access_buffer(BlockTranslator& block, const Method& method) {
  const Signature signature(method.descriptor);
  const bool stores = signature.result == Type::kVoid;
  if (signature.parameters.size() < (stores ? 4U : 3U) || signature.parameters[2] != Type::kLong)
    return false;
  const std::vector<Operand> arguments = block.pop(signature.parameters.size());
  block.pop();
  const Operand big_endian =
      arguments.size() > (stores ? 4U : 3U) ? arguments.back() : block.number(0);
  transfer(block, method, "Memory", arguments, stores ? signature.parameters[3] : signature.result,
           stores, big_endian);
  return true;
}

/// A segment takes a layout, an offset or an index, and any value.
bool access_segment(BlockTranslator& block, const Method& method) {
  const Signature signature(method.descriptor);
  const bool stores = signature.result == Type::kVoid;
  const Type type = stores ? signature.parameters.back() : signature.result;
  if (type == Type::kReference || signature.parameters.size() != (stores ? 3U : 2U)) return false;
  const Operand indexed = block.number(method.name.ends_with("AtIndex") ? 1 : 0);
  transfer(block, method, "Segments", block.pop(signature.parameters.size() + 1), type, stores,
           indexed);
  return true;
}

bool native_memory(BlockTranslator& block, const Method& /*method*/) {
  const Operand holder =
      block.require_made(block.non_null(block.pop()), false,
                         Unsupported("memory that the lambda allocates", "use an array"));
  const std::vector<Node*> nodes = block.nodes_of(holder);
  if (nodes.empty()) {
    block.push(block.nothing(Type::kReference));
    return true;
  }
  Class* root = nodes[0]->type;
  while (root->superclass()->superclass() != nullptr) root = root->superclass();
  block.push(block.get_made_up(holder, Field::made_up(Field::Source::kNativeMemory, root),
                               &block.owner().resolve("[B")));
  return true;
}

bool array_base(BlockTranslator& block, const Method& /*method*/) {
  const std::int64_t size = block.pop().constant.value_or(0);
  Class& unsafe = block.owner().resolve("jdk/internal/misc/Unsafe");
  const std::string type = size == 1 ? "BYTE" : size == 2 ? "SHORT" : size == 4 ? "INT" : "LONG";
  const Field* base = field_named(unsafe, "ARRAY_" + type + "_BASE_OFFSET");
  if (size == 0 || base == nullptr)
    throw Unsupported("a copy between unlike arrays", "copy in a loop");
  block.push(block.number(unsafe.static_value(*base), Type::kLong));
  return true;
}

}  // namespace

void register_raw_memory(IntrinsicRegistry& all) {
  for (const std::string_view name :
       {"getByte",           "getChar",         "getShort",         "getInt",
        "getLong",           "getFloat",        "getDouble",        "getCharUnaligned",
        "getShortUnaligned", "getIntUnaligned", "getLongUnaligned", "putByte",
        "putChar",           "putShort",        "putInt",           "putLong",
        "putFloat",          "putDouble",       "putCharUnaligned", "putShortUnaligned",
        "putIntUnaligned",   "putLongUnaligned"}) {
    all[{"jdk/internal/misc/ScopedMemoryAccess", name}] = access_buffer;
  }
  for (const std::string_view name : {"get", "set", "getAtIndex", "setAtIndex"})
    all[{"java/lang/foreign/MemorySegment", name}] = access_segment;
  all[{"dev/offload/internal/substitutes/Intrinsics", "nativeMemory"}] = native_memory;
  all[{"dev/offload/internal/substitutes/Intrinsics", "arrayBase"}] = array_base;
}

}  // namespace offload::compiler
