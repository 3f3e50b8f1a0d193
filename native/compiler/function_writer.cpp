#include "compiler/function_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/source_text.hpp"

namespace offload::compiler {
namespace {

using Kind = Operand::Kind;

// No loop's length is known, so this is about the least that one is worth writing for.
constexpr double kTurnsOfALoop = 4;

/// i, l, f, d or r.
char prefix(Type type) { return type == Type::kReference ? 'r' : type_name(type)[1]; }

}  // namespace

FunctionWriter::Text FunctionWriter::write() {
  std::vector<std::string> parameters;
  parameters.reserve(function_.parameters.size());
  for (const Operand& parameter : function_.parameters) parameters.push_back(text(parameter));
  for (BlockId id = 0; id < function_.blocks.size(); ++id) {
    if (function_.blocks[id].reachable) write_block(id);
  }

  // Only now is it known which struct each variable needs.
  std::string rest = "(Thread& t";
  for (const std::string& name : parameters) {
    const Variable variable = variables_.extract(name).mapped();
    const std::string type = type_name(variable.type, variable.level);
    written_.parameter_types.push_back(name == "self" ? "" : type);
    rest += fmt::format(", {}{} {}", type, name == "self" ? "&" : "", name);
  }
  rest += ") {\n";
  for (const auto& [name, variable] : variables_) {
    rest += fmt::format("  {} {};\n", type_name(variable.type, variable.level), name);
  }
  for (const auto& [id, body] : blocks_) {
    rest += labelled_.contains(id) ? fmt::format("block{}: {{\n", id) : "  {\n";
    rest += body + "  }\n";
  }
  return {std::move(written_), type_of(function_.result), rest + "}\n"};
}

void FunctionWriter::write_block(BlockId id) {
  block_ = id;
  next_block_ = id + 1;
  while (next_block_ < function_.blocks.size() && !function_.blocks[next_block_].reachable)
    ++next_block_;
  block_work_ = {};
  const std::vector<Statement>& statements = function_.blocks[id].statements;
  if (source_.lanes().open_ended.contains({&function_, id})) line("heed_other_lanes(t);");
  int source_line = 0;
  for (const Statement& statement : statements) {
    if (std::exchange(source_line, statement.line) != statement.line) {
      line(comment(fmt::format("{}:{}", function_.method->owner->source_file(), statement.line)));
    }
    if (&statement == &statements.back() && must_settle(id)) line("settle(t);");
    std::visit([&](const auto& op) { (*this)(op); }, statement.op);
    ++block_work_.statements;
  }
  for (const BlockId head : function_.blocks[id].successors) {
    if (head <= id && spread_loop(head) != nullptr) close_turn(*spread_loop(head));
  }
  const int loops = function_.code->blocks[id].loops;
  written_.has_loops |= loops > 0;
  written_.work.add(block_work_, std::pow(kTurnsOfALoop, loops));
}

/// A value that was loaded out of bounds must not keep a loop going, or set its length.
bool FunctionWriter::must_settle(BlockId id) const {
  return std::ranges::any_of(function_.blocks[id].successors, [&](BlockId head) {
    // take_turns settles for itself, and Kept has only a few turns.
    if (spread_loop(head) != nullptr && (head > id || !source_.lanes().kept.empty())) return false;
    if (head > id) return opens_finite_loop(head);
    if (source_.lanes().finite.contains({&function_, head})) return false;
    return (!function_.code->blocks[id].closes_counted_loop ||
            calling_loops_.lower_bound(head) != calling_loops_.end());
  });
}

bool FunctionWriter::opens_finite_loop(BlockId head) const {
  return function_.code->blocks[head].opens_counted_loop ||
         source_.lanes().finite.contains({&function_, head});
}

const Lanes::SpreadLoop* FunctionWriter::spread_loop(BlockId head) const {
  const auto found = source_.lanes().loops.find({&function_, head});
  return found == source_.lanes().loops.end() ? nullptr : &found->second;
}

/// Stands for the test of a spread loop. Its head is run only once, and its other blocks become a
/// lambda within the head's braces.
void FunctionWriter::open_turn(const Lanes::SpreadLoop& loop) {
  const Counting& counting = loop.counting;
  const std::string counter = text(counting.counter);
  const std::string shift = text(loop.shift);
  const std::string step = literal(Type::kInt, counting.step);
  const std::string turns =
      fmt::format("count_turns<{}, {}, {}>(t, {}, {}, {})", step, counting.inclusive, loop.stride,
                  counter, text(counting.bound), shift);
  line(source_.lanes().kept.empty()
           ? fmt::format("take_turns<{}>(t, {}, {}, {}, JAVA_TURN {{", step, turns, shift, counter)
           : fmt::format("t.kept.take_turns<{}>(t, {}, {}, JAVA_TURN {{", step, turns, counter));
  blocks_[block_] += "  {\n";
  (*this)(op::Jump{counting.body});
}

void FunctionWriter::close_turn(const Lanes::SpreadLoop& loop) {
  blocks_[block_] += "  }\n";
  line("});");
  line(jump(loop.counting.exit));
}

void FunctionWriter::line(const std::string& text) { blocks_[block_] += "    " + text + "\n"; }

std::string FunctionWriter::jump(BlockId to) {
  if (to <= block_ && spread_loop(to) != nullptr) return "return;";
  labelled_.insert(to);
  return fmt::format("goto block{};", to);
}

std::string FunctionWriter::text(const Operand& operand) {
  std::string name;
  switch (operand.kind) {
    case Kind::kConstant:
      return literal(operand.type, operand.number);
    case Kind::kApply:
      for (const Operand& argument : operand.arguments)
        name += (name.empty() ? "" : ", ") + text(argument);
      return fmt::format("{}({})", operand.function, name);
    case Kind::kTemporary:
      return fmt::format("t{}", operand.number);
    case Kind::kStatics:
      return source_.root(*nodes(operand).at(0)->place);
    case Kind::kInput:
      return source_.input_at(static_cast<std::size_t>(operand.number));
    case Kind::kLocal:
      name = fmt::format("{}{}", prefix(operand.type), operand.number);
      break;
    case Kind::kStack:
      name = fmt::format("stack{}{}", operand.number, prefix(operand.type));
      break;
    case Kind::kFresh:
      name = fmt::format("new{}", operand.number);
      break;
    case Kind::kSelf:
      name = "self";
      break;
  }
  Variable& variable = variables_.try_emplace(name, Variable{operand.type}).first->second;
  variable.level = std::max(variable.level, level(operand));
  return name;
}

int FunctionWriter::level(const Operand& operand) const {
  return operand.type == Type::kReference ? source_.layout().level(operand.nodes) : 0;
}

std::string FunctionWriter::type_of(const Operand& operand) const {
  return type_name(operand.type, level(operand));
}

std::vector<Node*> FunctionWriter::nodes(const Operand& reference) {
  return source_.graph().nodes_in(reference.nodes);
}

void FunctionWriter::define(const Operand& result, const std::string& value) {
  const std::string type = type_of(result);
  line(fmt::format("const {} {} = {};", type, text(result), converted(value, type)));
}

void FunctionWriter::operator()(const op::Assign& op) {
  const std::string value = text(op.value);
  if (op.target.kind == Kind::kTemporary) return define(op.target, value);
  const std::string target = text(op.target);
  if (op.target.type == Type::kReference && !source_.layout().value_fields().empty()) {
    return line(fmt::format("{0} = as<decltype({0})>({1});", target, value));
  }
  line(fmt::format("{} = {};", target, value));
}

void FunctionWriter::operator()(const op::Require& op) {
  line(fmt::format("require(t, {}, {});", text(op.condition), op.trap));
}

std::string FunctionWriter::checked_address(const op::Element& element) {
  const std::string array = text(element.array);
  const std::string index = text(element.index);
  line(fmt::format("require(t, in_bounds({}, {}), {});", array, index, element.out_of_bounds));
  return fmt::format("element<{}>({}, {})", type_name(element.type), array, index);
}

void FunctionWriter::operator()(const op::Load& op) {
  const std::vector<Node*> arrays = nodes(op.from.array);
  const std::string_view memory = source_.memory_to_read(arrays, nullptr);
  ++block_work_.accesses;
  if (source_.lanes().kept.contains(&op.from)) {
    const std::string array = text(op.from.array);
    return define(op.result, fmt::format("t.kept.get(t, {}, {})", array, text(op.from.index)));
  }
  if (op.from.type == Type::kReference || opens_finite_loop(block_) ||
      std::ranges::any_of(arrays, &Node::is_new)) {
    return define(op.result, fmt::format("read<{}>({})", memory, checked_address(op.from)));
  }
  const std::string array = text(op.from.array);
  define(op.result, fmt::format("load<{}, {}>(t, {}, {})", memory, type_name(op.from.type), array,
                                text(op.from.index)));
}

void FunctionWriter::operator()(const op::Store& op) {
  const std::vector<Node*> arrays = nodes(op.to.array);
  ++block_work_.accesses;
  if (source_.lanes().kept.contains(&op.to)) {
    return line(fmt::format("t.kept.set(t, {}, {}, {}({}));", text(op.to.array), text(op.to.index),
                            type_name(op.to.type), text(op.value)));
  }
  // What goes into a DeviceArray stays there, even after a trap.
  if (std::ranges::any_of(arrays, &Node::is_resident)) line("settle(t);");
  const std::string address = checked_address(op.to);
  line(fmt::format("write<{}>(t, {}, {}({}));", SourceWriter::memory_to_write(arrays), address,
                   type_name(op.to.type), text(op.value)));
}

std::string FunctionWriter::checked_range(const op::Element& start, const std::string& count) {
  std::string arguments = text(start.array);
  arguments += ", " + text(start.index);
  line(fmt::format("require(t, in_bounds({}, {}), {});", arguments, count, start.out_of_bounds));
  written_.has_loops = true;
  calling_loops_.insert(block_);
  return arguments;
}

void FunctionWriter::operator()(const op::CopyRange& op) {
  const std::string count = text(op.count);
  const std::string from = checked_range(op.from, count);
  const std::string to = checked_range(op.to, count);
  line(fmt::format("copy_range<{}, {}>(t, {}, {}, {});",
                   SourceWriter::memory_to_write(nodes(op.to.array)), type_name(op.to.type), from,
                   to, count));
}

void FunctionWriter::operator()(const op::SortRange& op) {
  const std::string count = text(op.count);
  const std::string from = checked_range(op.from, count);
  line(fmt::format("sort_range<{}, {}>(t, {}, {});",
                   SourceWriter::memory_to_write(nodes(op.from.array)), type_name(op.from.type),
                   from, count));
}

std::string FunctionWriter::field_address(const Operand& object, const Field& field) {
  const std::size_t offset = source_.layout().offset(field);
  for (Node* node : nodes(object)) source_.graph().slot(*node, field).offset = offset;
  return fmt::format("field<{}>({}, {})", type_name(field.type()), text(object), offset);
}

void FunctionWriter::operator()(const op::GetField& op) {
  std::vector<Node*> objects = nodes(op.object);
  if (objects.empty()) return define(op.result, type_name(op.result.type) + "{}");
  if (const std::string input = source_.input(objects, *op.field); !input.empty()) {
    return define(op.result, input);
  }
  const bool any_value = std::erase_if(objects, [](Node* node) { return node->is_value(); }) > 0;
  const std::string object = text(op.object);
  const std::string held = any_value ? object + "." + source_.member(*op.field) : "";
  if (objects.empty()) return define(op.result, held);
  const std::string fetched = fmt::format("read<{}>({})", source_.memory_to_read(objects, op.field),
                                          field_address(op.object, *op.field));
  if (!any_value) return define(op.result, fetched);
  const std::string type = type_of(op.result);
  define(op.result,
         fmt::format("{}.data ? {} : {}", object, converted(fetched, type), converted(held, type)));
}

void FunctionWriter::operator()(const op::PutField& op) {
  const std::vector<Node*> objects = nodes(op.object);
  const Field& field = *op.field;
  if (objects.empty()) return;
  const std::string value = text(op.value);
  if (objects.front()->is_value()) {
    const std::string type = type_name(field.type(), source_.layout().level(field) - 1);
    return line(
        fmt::format("{}.{} = {};", text(op.object), source_.member(field), converted(value, type)));
  }
  line(fmt::format("write<{}>(t, {}, {}({}));", SourceWriter::memory_to_write(objects),
                   field_address(op.object, field), type_name(field.type()), value));
}

/// Returns an expression for the new object or array of this dimension.
std::string FunctionWriter::allocate(const op::New& op, std::size_t dimension) {
  const Node& node = *op.nodes[dimension];
  // A record is cleared field by field, each by its own type.
  const std::string length = node.is_array() ? text(op.lengths[dimension]) : "0";
  const std::string bytes =
      node.is_array() ? fmt::format("sizeof({}) * {}", type_name(node.element_type), length)
                      : std::to_string(node.record_bytes);
  std::string room = "nullptr";
  if (node.storage == Node::Storage::kLocal) room = fmt::format("t.room{}", node.id);
  if (node.storage == Node::Storage::kReused)
    room = fmt::format("t.room{}.take(t, {})", node.id, bytes);
  if (node.storage == Node::Storage::kArena) room = fmt::format("take_from_arena(t, {})", bytes);
  if (!node.is_array()) return fmt::format("Ref{{{}, 0, {}}}", room, node.class_id);
  std::string array = fmt::format("new_array<{}>({}, {}, {})", type_name(node.element_type), room,
                                  length, node.class_id);
  if (dimension + 1 == op.nodes.size()) return array;
  if (const Node& rows = *op.nodes[dimension + 1]; rows.storage == Node::Storage::kReused) {
    return fmt::format("with_rows<{}>({}, t, t.room{}, {}, {})", type_name(rows.element_type),
                       array, rows.id, text(op.lengths[dimension + 1]), rows.class_id);
  }
  return fmt::format("with_rows({}, [&] {{ return {}; }})", array, allocate(op, dimension + 1));
}

void FunctionWriter::operator()(const op::New& op) {
  const Node& node = *op.nodes.front();
  if (node.is_array()) return define(op.result, allocate(op, 0));
  const std::string object = text(op.result);
  line(fmt::format("{} = {};", object, converted(allocate(op, 0), type_of(op.result))));
  if (node.is_value()) return;
  for (const Slot& slot : node.fields) {
    line(fmt::format("*{} = {{}};", field_address(op.result, *slot.field)));
  }
}

void FunctionWriter::operator()(const op::Call& op) {
  const bool has_result = op.result.type != Type::kVoid;
  const std::string type = type_of(op.result);
  std::vector<std::string> calls;
  Work most_work;
  for (const op::Call::Target& target : op.targets) {
    const Written& callee = source_.write(*target.function);
    if (callee.has_loops) calling_loops_.insert(block_);
    written_.has_loops |= callee.has_loops;
    if (!target.function->recursive && callee.work.statements > most_work.statements)
      most_work = callee.work;
    std::string call = callee.name + "(t";
    for (std::size_t index = 0; index < op.arguments.size(); ++index) {
      call += ", " + converted(text(op.arguments[index]), callee.parameter_types[index]);
    }
    calls.push_back(call + ")");
  }
  block_work_.add(most_work);
  if (calls.size() == 1) return has_result ? define(op.result, calls[0]) : line(calls[0] + ";");

  if (has_result) line(fmt::format("{} {}{{}};", type, text(op.result)));
  for (std::size_t index = 0; index < calls.size(); ++index) {
    std::string test = text(op.arguments[0]);
    for (const int id : op.targets[index].class_ids) test += fmt::format(", {}", id);
    line(fmt::format(
        "{}{}{};", index == 0 ? "" : "else ",
        index + 1 == calls.size() ? "" : fmt::format("if (has_class({})) ", test),
        has_result ? text(op.result) + " = " + converted(calls[index], type) : calls[index]));
  }
}

void FunctionWriter::operator()(const op::Jump& op) {
  if (op.to != next_block_) line(jump(op.to));
}

void FunctionWriter::operator()(const op::Branch& op) {
  if (const Lanes::SpreadLoop* loop = spread_loop(block_)) return open_turn(*loop);
  const std::string left = text(op.left);
  const std::string test = fmt::format("{} {} {}", left, op.relation, text(op.right));
  if (op.if_true == next_block_) return line(fmt::format("if (!({})) {}", test, jump(op.if_false)));
  line(fmt::format("if ({}) {}", test, jump(op.if_true)));
  (*this)(op::Jump{op.if_false});
}

void FunctionWriter::operator()(const op::Switch& op) {
  line(fmt::format("switch ({}) {{", text(op.value)));
  for (std::size_t index = 0; index < op.keys.size(); ++index) {
    line(
        fmt::format("  case {}: {}", literal(Type::kInt, op.keys[index]), jump(op.targets[index])));
  }
  line("  default: " + jump(op.targets.back()));
  line("}");
}

void FunctionWriter::operator()(const op::Return& op) {
  if (op.value.type == Type::kVoid) return line("return;");
  line(fmt::format("return {};", converted(text(op.value), type_of(function_.result))));
}

void FunctionWriter::operator()(const op::Stop& op) {
  if (op.trap == 0) return line("__builtin_unreachable();");
  source_.note_stop(op.trap);
  line(fmt::format("trap(t, {});", op.trap));
}

}  // namespace offload::compiler
