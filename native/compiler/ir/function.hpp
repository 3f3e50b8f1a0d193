// A function in SSA form. Blocks have parameters in place of phis, and all calls are inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/classes.hpp"
#include "compiler/ir/op.hpp"
#include "compiler/node_set.hpp"

namespace offload::compiler {

using ValueId = std::size_t;
using BlockId = std::size_t;
using SiteId = std::size_t;

/// For any kind of id.
inline constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

/// As java::Memory, which explains them.
enum class Memory : std::uint8_t { kUnknown, kConstant, kTracked, kPlain, kEither, kInterleaved };

struct Access {
  /// Interned. Null if the instruction makes no such access.
  const NodeSet* nodes = nullptr;
  Memory memory = Memory::kUnknown;
};

/// An instruction and its result, a block's parameter, or a constant.
struct Value {
  Op op = Op::kConstant;
  /// Never narrower than an int.
  Type type = Type::kVoid;
  std::vector<ValueId> operands{};
  std::int64_t immediate = 0;
  /// Interned. Set for every reference but a constant.
  const NodeSet* points_to = nullptr;
  /// The type in memory of what it accesses.
  Type stored = Type::kVoid;
  const Field* field = nullptr;
  /// For an update. See Update.
  Op by = Op::kConstant;
  bool keeps_order = false;
  Access reads{};
  Access writes{};
  /// If this condition fails, the instruction does nothing, and gives zero.
  ValueId predicate = kNone;
  SiteId site = 0;
  BlockId block = kNone;

  [[nodiscard]] std::size_t number() const { return static_cast<std::size_t>(immediate); }
  /// That of its Op, or a lesser one where its type or its memory allows.
  [[nodiscard]] Effect effect() const;
};

struct Edge {
  BlockId to;
  std::vector<ValueId> arguments{};
};

struct Block {
  std::vector<ValueId> parameters{};
  /// The last is the terminator.
  std::vector<ValueId> code{};
  std::vector<Edge> edges{};
};

/// Block 0 is the entry. Blocks that it does not lead to, and values in no such block, are garbage.
class Function {
 public:
  std::deque<Value> values;
  std::deque<Block> blocks;

  Value& operator[](ValueId id) { return values[id]; }
  const Value& operator[](ValueId id) const { return values[id]; }
  Value& terminator(BlockId block) { return values[blocks[block].code.back()]; }
  [[nodiscard]] const Value& terminator(BlockId block) const {
    return values[blocks[block].code.back()];
  }

  /// Equal constants are one value. A reference's bits are kNull or kOpaque.
  ValueId constant(Type type, std::int64_t bits);
  [[nodiscard]] std::optional<std::int64_t> constant_of(ValueId id) const;

  BlockId add_block();
  ValueId add_parameter(BlockId block, Type type, const NodeSet* points_to = nullptr);
  /// Among its block's parameters.
  [[nodiscard]] std::size_t position_of(ValueId parameter) const;
  /// The caller puts it into the block's code.
  ValueId add(BlockId block, Value value);
  ValueId append(BlockId block, Value value);
  ValueId insert_before_terminator(BlockId block, Value value);
  void end_with_jump(BlockId block, Edge edge, SiteId site = 0);

  /// The blocks that the entry leads to, each before those that it reaches by forward edges.
  [[nodiscard]] std::vector<BlockId> reverse_postorder() const;
  /// The instructions of those blocks.
  [[nodiscard]] std::vector<ValueId> instructions() const;
  [[nodiscard]] bool has(Op op) const;

 private:
  std::map<std::pair<Type, std::int64_t>, ValueId> constants_;
};

/// Calls `visit` with each operand of a Value, and with its predicate.
template <class SomeValue, class Visit>
void for_each_use(SomeValue& value, const Visit& visit) {
  for (auto& operand : value.operands) visit(operand);
  if (value.predicate != kNone) visit(value.predicate);
}

/// Values that stand for others. One sweep rewrites all their uses, so no pass needs use lists.
class Replacements {
 public:
  void add(ValueId old, ValueId replacement);
  [[nodiscard]] bool has(ValueId id) const { return id < to_.size() && to_[id] != kNone; }
  /// Follows the chain of replacements to its end.
  ValueId resolve(ValueId id);
  /// Also takes the replaced instructions out of their blocks.
  void apply(Function& function);

 private:
  std::vector<ValueId> to_;
};

}  // namespace offload::compiler
