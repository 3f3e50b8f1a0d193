#include "lookahead/interpreter.hpp"

#include <algorithm>

#include "lookahead/arithmetic.hpp"

namespace offload::lookahead {

Interpreter::Interpreter(CodeCache& cache, std::span<Value, kMostSlots> slots, LiveThread& thread,
                         PathObserver& observer)
    : cache_(cache), slots_(slots), thread_(thread), heap_(thread, observer) {
  callers_.reserve(kMostLiveFrames + kMostFramesDeeper);
}

std::optional<std::string> Interpreter::follow(Handle result) {
  try {
    start(result);
    run();
    return std::nullopt;
  } catch (const PathEnds& end) {
    return end.cause + place();
  } catch (const compiler::Unsupported& construct) {
    std::string words = construct.what();
    if (words.ends_with(',')) words.pop_back();
    return "the code has " + words + place();
  } catch (const compiler::Refusal& refusal) {
    return refusal.what() + place();
  }
}

void Interpreter::run() {
  while (next_ != nullptr) {
    frame_.step = next_++;
    budget_.spend(1);
    check_room(operands_.top);
    execute(*frame_.step);
  }
}

void Interpreter::execute(Step& step) {
  switch (step.action) {
    case Action::kLink:
      cache_.link(*frame_.code, step, thread_);
      return execute(step);
    case Action::kStop:
      stop(step.text);
    case Action::kArrive:
      next_ = nullptr;
      return;
    case Action::kNothing:
      return;
    case Action::kPush:
      return operands_.push(step.constant, step.type);
    case Action::kPushString:
      return operands_.push(heap_.adopt(thread_.interned_string(step.text)));
    case Action::kPushClass:
      return operands_.push(heap_.class_object(*step.named));
    case Action::kLoad:
      return load(step);
    case Action::kStore:
      frame_.locals[step.operand + Operands::slots_of(step.type) - 1] = operands_.pop(step.type);
      return;
    case Action::kIncrement:
      if (Value& value = local(step.operand); !value.is_unknown())
        value = Value::of(std::int64_t{value.as<std::int32_t>()} + step.extra);
      return;
    case Action::kShuffle:
      return shuffle(step.opcode, operands_);
    case Action::kCompute:
      return compute(step.opcode, operands_);
    case Action::kCompareInts:
      if (compare_ints(step.opcode, operands_)) jump(step.targets[0]);
      return;
    case Action::kCompareReferences:
      if (compare_references(step)) jump(step.targets[0]);
      return;
    case Action::kJump:
      return jump(step.targets[0]);
    case Action::kSwitch:
      return take_case(step);
    case Action::kCall:
    case Action::kDispatch:
      return call(step);
    case Action::kReturn:
      return give_back();
    case Action::kNewObject:
      return operands_.push(heap_.new_object(*step.named, step.count));
    case Action::kNewArray:
      return make_array(step);
    case Action::kGetField:
      return operands_.push(heap_.field(operands_.pop(), *step.field, step.count), step.type);
    case Action::kSetField: {
      const Value value = operands_.pop(step.type);
      return heap_.set_field(operands_.pop(), *step.field, step.count, value);
    }
    case Action::kGetStatic:
      return operands_.push(heap_.static_field(*step.field), step.type);
    case Action::kSetStatic:
      return heap_.set_static_field(*step.field, operands_.pop(step.type));
    case Action::kLength:
      return operands_.push(Value::of(heap_.length(operands_.pop())));
    case Action::kGetElement: {
      const Value index = operands_.pop();
      return operands_.push(heap_.element(operands_.pop(), index), step.type);
    }
    case Action::kSetElement: {
      const Value value = operands_.pop(step.type);
      const Value index = operands_.pop();
      return heap_.set_element(operands_.pop(), index, value);
    }
    case Action::kTestType:
      return test_type(step);
  }
}

Value& Interpreter::local(int slot) {
  Value& value = frame_.locals[slot];
  if (value.kind == Value::Kind::kUnread) value = heap_.adopt(thread_.local(slot));
  return value;
}

void Interpreter::load(const Step& step) {
  operands_.push(local(step.operand + Operands::slots_of(step.type) - 1), step.type);
}

void Interpreter::take_case(const Step& step) {
  const auto key = known(operands_.pop(), "branches on").as<std::int32_t>();
  // The default follows the keys' targets.
  const auto found = std::ranges::find(step.keys, key);
  jump(step.targets[static_cast<std::size_t>(found - step.keys.begin())]);
}

bool Interpreter::compare_references(const Step& step) {
  const Value right = step.opcode >= compiler::kIfnull ? Value{} : operands_.pop();
  const bool jumps_if_same = step.opcode == compiler::kIfnull || step.opcode == compiler::kIfAcmpeq;
  return heap_.same(operands_.pop(), right) == jumps_if_same;
}

void Interpreter::test_type(Step& step) {
  const Value tested = operands_.pop();
  if (tested.is_null()) return operands_.push(tested);
  const bool fits = heap_.class_of(tested).is_subtype_of(cache_.tested_class(*frame_.code, step));
  if (step.opcode == compiler::kInstanceof) return operands_.push(Value::of(fits));
  if (!fits) stop_at_throw("ClassCastException");
  operands_.push(tested);
}

void Interpreter::make_array(const Step& step) {
  operands_.top -= step.count;
  const std::span<const Value> lengths(operands_.top, static_cast<std::size_t>(step.count));
  // Even those of rows that are never made.
  for (const Value length : lengths) {
    if (known(length, "takes a length from").as<std::int32_t>() < 0)
      stop_at_throw("NegativeArraySizeException");
  }
  operands_.push(make_rows(*step.named, lengths));
}

Value Interpreter::make_rows(compiler::Class& type, std::span<const Value> lengths) {
  const auto length = lengths.front().as<std::int32_t>();
  const Value array = heap_.new_object(type, length);
  if (lengths.size() == 1) return array;
  compiler::Class& row_type = type.resolve(type.name().substr(1));
  for (int index = 0; index < length; ++index)
    heap_.set_element(array, Value::of(index), make_rows(row_type, lengths.subspan(1)));
  return array;
}

}  // namespace offload::lookahead
