#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/ir/text.hpp"
#include "compiler/ir/words.hpp"
#include "generated/launch_block.hpp"

namespace offload::compiler {
namespace {

std::string_view word_for(Type type) {
  return std::ranges::find(kTypeWords, type, [](const auto& entry) { return entry.first; })->second;
}

std::string set_text(const NodeSet& set) { return fmt::format("{{{}}}", fmt::join(set, ",")); }

template <class Real, class Bits>
std::string real_text(std::int64_t immediate) {
  const auto bits = static_cast<Bits>(immediate);
  const auto real = std::bit_cast<Real>(bits);
  return std::isnan(real) ? fmt::format("{}{:x}", kNanWord, bits) : fmt::format("{}", real);
}

std::string constant_text(const Value& value) {
  switch (value.type) {
    case Type::kLong:
      return fmt::format("{}L", value.immediate);
    case Type::kFloat:
      return real_text<float, std::uint32_t>(value.immediate) + "F";
    case Type::kDouble:
      return real_text<double, std::uint64_t>(value.immediate) + "D";
    case Type::kReference:
      return value.number() == kNull ? "null" : "opaque";
    default:
      return std::to_string(value.immediate);
  }
}

std::string access_text(std::string_view verb, const Access& access) {
  if (access.nodes == nullptr) return {};
  const std::string_view memory = kMemoryWords.at(static_cast<std::size_t>(access.memory));
  return fmt::format(" {} {}{}{}", verb, set_text(*access.nodes), memory.empty() ? "" : " ",
                     memory);
}

std::string access_text(const AffineAccess& access) {
  std::string text =
      fmt::format(" reach {} {} {}", print(access.stride), access.least, access.most);
  if (access.start != InputSum()) text += " from " + print(access.start);
  for (const auto& [step, distance, counter_step, bound] : access.loops) {
    text += fmt::format(" loop {} over {} by {}", print(step), print(distance), counter_step);
    if (bound) text += " to " + print(*bound);
  }
  return text;
}

std::string node_text(const Node& node) {
  std::string text =
      fmt::format("node {} = {} {}", node.id,
                  kOriginWords.at(static_cast<std::size_t>(node.origin)), node.type->name());
  if (node.is_single()) text += " single";
  if (node.needs_address) text += " addressed";
  if (node.escapes) text += " escapes";
  if (node.held != NodeSet()) text += " held " + set_text(node.held);
  if (node.storage != Node::Storage::kUndecided) {
    text += fmt::format(" {}", kStorageWords.at(static_cast<std::size_t>(node.storage)));
  }
  for (const AffineAccess& access : node.reach) text += access_text(access);
  if (node.overwritten) text += " overwritten";
  return text + "\n";
}

class FunctionPrinter {
 public:
  explicit FunctionPrinter(const Function& function)
      : function_(function),
        order_(function.reverse_postorder()),
        block_numbers_(function.blocks.size()),
        value_numbers_(function.values.size()) {
    std::size_t values = 0;
    for (std::size_t number = 0; number < order_.size(); ++number) {
      const Block& block = function.blocks[order_[number]];
      block_numbers_[order_[number]] = number;
      for (const ValueId id : block.parameters) value_numbers_[id] = values++;
      for (const ValueId id : block.code) {
        if (function[id].type != Type::kVoid) value_numbers_[id] = values++;
      }
    }
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const BlockId id : order_) {
      const Block& block = function_.blocks[id];
      text += fmt::format("b{}{}:", block_numbers_[id], parameters(block));
      for (const ValueId value : block.code) text += "\n  " + instruction(value);
      for (const Edge& edge : block.edges) {
        text += fmt::format("{} b{}", &edge == &block.edges.front() ? " ->" : ",",
                            block_numbers_[edge.to]);
        if (!edge.arguments.empty()) text += fmt::format("({})", names(edge.arguments));
      }
      text += "\n";
    }
    return text;
  }

 private:
  [[nodiscard]] std::string name(ValueId id) const {
    const Value& value = function_[id];
    return value.op == Op::kConstant ? constant_text(value)
                                     : fmt::format("v{}", value_numbers_[id]);
  }

  [[nodiscard]] std::string names(const std::vector<ValueId>& ids) const {
    std::string text;
    for (const ValueId id : ids) text += (text.empty() ? "" : ", ") + name(id);
    return text;
  }

  [[nodiscard]] std::string declaration(ValueId id) const {
    const Value& value = function_[id];
    return fmt::format(
        "{}: {}{}", name(id), word_for(value.type),
        value.points_to == nullptr ? "" : fmt::format(" {}", set_text(*value.points_to)));
  }

  [[nodiscard]] std::string parameters(const Block& block) const {
    std::string text;
    for (const ValueId id : block.parameters) text += (text.empty() ? "(" : ", ") + declaration(id);
    return text.empty() ? text : text + ")";
  }

  [[nodiscard]] std::string instruction(ValueId id) const {
    const Value& value = function_[id];
    std::string text = value.type == Type::kVoid ? "" : declaration(id) + " = ";
    text += info(value.op).name;
    if (!value.operands.empty()) text += fmt::format(" {}", names(value.operands));
    if (is_update(value.op)) text += fmt::format(" by {}", info(value.by).name);
    if (value.keeps_order) text += " ordered";
    if (value.op == Op::kAccumulator) {
      text += fmt::format(" by {}", info(static_cast<Op>(value.immediate)).name);
    } else if (value.immediate != 0 || value.op == Op::kRoot || value.op == Op::kInput) {
      text += fmt::format(" #{}", value.immediate);
    }
    if (value.field != nullptr) {
      text += fmt::format(" @{}.{}", value.field->owner->name(), value.field->name);
    } else if (value.stored != Type::kVoid) {
      text += fmt::format(" as {}", word_for(value.stored));
    }
    text += access_text("reads", value.reads) + access_text("writes", value.writes);
    return value.predicate == kNone ? text : text + " if " + name(value.predicate);
  }

  const Function& function_;
  std::vector<BlockId> order_;
  std::vector<std::size_t> block_numbers_;
  std::vector<std::size_t> value_numbers_;
};

}  // namespace

std::string print(const InputSum& sum) {
  std::string text;
  for (const auto& [offsets, coefficient] : sum.terms()) {
    text += fmt::format("{}{}", text.empty() ? "" : "+", coefficient);
    for (const std::size_t offset : offsets) {
      text += fmt::format("*@{}", offset - sizeof(java::Launch));
    }
  }
  return text.empty() ? "0" : text;
}

std::string print(const Kernel& kernel) {
  std::string text;
  for (const Node& node : kernel.graph.nodes()) {
    if (node.type != nullptr) text += node_text(node);
  }
  Kernel::for_each_function(kernel, [&](std::string_view name, const Function& function) {
    text += fmt::format("function {}\n{}", name, FunctionPrinter(function).text());
  });
  return text;
}

}  // namespace offload::compiler
