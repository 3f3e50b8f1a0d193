#include "compiler/cuda/instruction_writer.hpp"

#include <fmt/format.h>

#include <array>

#include <cstdlib>
#include <span>

#include "compiler/cuda/source_text.hpp"

namespace offload::compiler {
namespace {

using Names = std::span<const std::string>;

std::string address(const Value& value, const Access& access, Names operands) {
  const bool is_field = value.field != nullptr;
  return fmt::format("{}<{}, {}>({}, {})", is_field ? "field" : "element",
                     memory_name(access.memory), type_name(value.stored), operands[0],
                     is_field ? std::to_string(value.immediate) : operands[1]);
}

/// Whether the load may give a reference that the kernel has stored in the heap.
bool may_be_stored(const Value& load) {
  return load.stored == Type::kReference &&
         (load.reads.memory == Memory::kTracked || load.reads.memory == Memory::kEither);
}

std::string room_for(const Kernel& kernel, const Node& node, const std::string& bytes) {
  if (node.storage == Node::Storage::kLocal) return fmt::format("room{}", node.id);
  if (node.is_result()) return fmt::format("take_from_results(t, {})", bytes);
  if (node.storage == Node::Storage::kReused) {
    return fmt::format("room{}.take(t, {})", node.id, bytes);
  }
  return fmt::format("take_from_arena<{}>(t, {})", memory_name(kernel.memory_of(node)), bytes);
}

std::string new_array(const Kernel& kernel, const Node& node, Names lengths) {
  const std::string_view memory = memory_name(kernel.memory_of(node));
  const std::string type = type_name(node.element_type);
  std::string array =
      fmt::format("new_array<{}, {}>(t, {}, {}, {})", memory, type,
                  room_for(kernel, node, fmt::format("sizeof({}) * {}", type, lengths[0])),
                  lengths[0], node.class_id);
  if (lengths.size() == 1) return array;
  const Node& rows = *node.next_dimension;
  if (rows.storage == Node::Storage::kReused) {
    return fmt::format("with_rows<{}, {}>({}, t, room{}, {}, {})", memory,
                       type_name(rows.element_type), array, rows.id, lengths[1], rows.class_id);
  }
  return fmt::format("with_rows<{}>({}, t, [&] {{ return {}; }})", memory, array,
                     new_array(kernel, rows, lengths.subspan(1)));
}

std::string new_object(const Kernel& kernel, const Node& node) {
  return fmt::format("Ref{{{}, 0, {}}}", room_for(kernel, node, std::to_string(node.record_bytes)),
                     node.class_id);
}

}  // namespace

std::string input_name(const Kernel& kernel, std::size_t number) {
  const Field* field = kernel.inputs[number].field;
  return field == nullptr ? fmt::format("root{}", number) : identifier(*field, number);
}

std::string variable_name(const Value& value) {
  return fmt::format("{}{}", value.immediate < 0 ? "part" : "passed", std::abs(value.immediate));
}

std::string write_expression(const Kernel& kernel, const Value& value,
                             const std::vector<std::string>& operands) {
  const std::string all = fmt::format("{}", fmt::join(operands, ", "));
  const std::string_view name = info(value.op).name;
  const std::string stored = type_name(value.stored);
  const std::string_view from = memory_name(value.reads.memory);
  const std::string_view to = memory_name(value.writes.memory);
  switch (value.op) {
    case Op::kElement:
      return fmt::format("{}(add(in.first, position))", type_name(value.type));
    case Op::kFirstOfStretch:
    case Op::kLastOfStretch:
      return fmt::format("{}(in, position)", name);
    case Op::kInput:  // A plus sign widens a narrow one to an int.
      return fmt::format("{}in.{}", kernel.inputs[value.number()].type == value.type ? "" : "+",
                         input_name(kernel, value.number()));
    case Op::kIteration:
      return "iteration";
    case Op::kMachineCall:
      return fmt::format("{}({})", kernel.routines[value.number()]->function, all);
    case Op::kCheckedCall:
      return fmt::format("{}<{}>(t, {})", name, kernel.routines[value.number()]->function, all);
    case Op::kGuard:
      return fmt::format("require(t, {}, {})", all, value.immediate);
    case Op::kLoad:
    case Op::kGetField:
      return fmt::format(fmt::runtime(may_be_stored(value) ? "load<{}>(t, {})" : "read<{}>({})"),
                         from, address(value, value.reads, operands));
    case Op::kClampedLoad:
      return fmt::format("clamped_load<{}, {}>(t, {})", from, stored, all);
    case Op::kCanLoadWide:
    case Op::kWideLoad:
      return fmt::format("{}<{}, {}>({})", name, stored, value.immediate, all);
    case Op::kStore:
    case Op::kPutField:
      return fmt::format("write<{}>(t, {}, {}({}))", to, address(value, value.writes, operands),
                         stored, operands.back());
    case Op::kUpdate:
    case Op::kUpdateField:
      if (value.keeps_order) {
        const bool is_field = value.op == Op::kUpdateField;
        const std::array<std::string, 2> first{operands[0], "0"};
        return fmt::format("add_to_pair({}, {}, {}({}))", address(value, value.writes, first),
                           is_field ? "0" : operands[1], stored, operands.back());
      }
      return fmt::format("update<by_{}>({}, {}({}))", info(value.by).name,
                         address(value, value.writes, operands), stored, operands.back());
    case Op::kRandom:
      return value.immediate == 0 ? "of_element.next()" : "of_lane.next()";
    case Op::kPutOff:
      return "if (put_off(t)) return false";
    case Op::kSend:
      return fmt::format("{} = {}", variable_name(value), all);
    case Op::kReceive:
      return variable_name(value);
    case Op::kCopyRange:
      return fmt::format("copy_range<{}, {}, {}>(t, {})", from, to, stored, all);
    case Op::kSortRange:
      return fmt::format("sort_range<{}, {}>(t, {})", to, stored, all);
    case Op::kNewObject:
      return new_object(kernel, kernel.graph.nodes()[value.number()]);
    case Op::kNewArray:
      return new_array(kernel, kernel.graph.nodes()[value.number()], operands);
    case Op::kKeptLoad:
      return fmt::format("kept.load({})", address(value, value.reads, operands));
    case Op::kKeptStore:
      return fmt::format("kept.store({}, {}({}))", address(value, value.writes, operands), stored,
                         operands.back());
    case Op::kPutBack:
      return fmt::format("again = kept.put_back<{}>(t)", to);
    case Op::kAccumulator:
      return "{" + all + "}";
    case Op::kOffer:
      return fmt::format("{}.offer({})", operands[0], operands[1]);
    case Op::kTotal:
      return all + ".total";
    case Op::kHeedOtherLanes:
      return fmt::format("{}(t, {})", name, value.immediate);
    case Op::kSettle:
    case Op::kMayRecurse:
    case Op::kIsLeader:
      return fmt::format("{}(t)", name);
    case Op::kPoll:
    case Op::kIsMade:
    case Op::kTripCount:
    case Op::kBroadcast:
      return fmt::format("{}(t, {})", name, all);
    default:
      return fmt::format("{}({})", name, all);
  }
}

std::vector<std::string> write_clearing(const Kernel& kernel, const Node& node,
                                        const std::string& object) {
  std::vector<std::string> statements;
  statements.reserve(node.fields.size());
  // Field by field, each by its own type.
  for (const Slot& slot : node.fields) {
    statements.push_back(fmt::format(
        "assign<{0}>(field<{0}, {1}>({2}, {3}), {1}{{}});", memory_name(kernel.memory_of(node)),
        type_name(slot.field->type()), object, kernel.offsets.at(slot.field)));
  }
  return statements;
}

}  // namespace offload::compiler
