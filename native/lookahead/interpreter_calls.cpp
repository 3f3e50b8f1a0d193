// How the interpreter enters and leaves frames, and says where it is.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "compiler/frontend/substitutes.hpp"
#include "lookahead/interpreter.hpp"

namespace offload::lookahead {

void Interpreter::check_room(const Value* end) const {
  // No instruction pushes more.
  constexpr std::ptrdiff_t kMargin = 2;
  if (slots_.data() + slots_.size() - end < kMargin) stop("needs much stack");
}

void Interpreter::start(Handle result) {
  resume_live_frame();
  Step& step = *frame_.step;
  if (step.action == Action::kLink) cache_.link(*frame_.code, step, thread_);
  if (step.action != Action::kArrive) throw PathEnds("the JVM does not show the terminal's frame");
  operands_.push(heap_.adopt(result));
}

void Interpreter::call(Step& step) {
  Value* const arguments = operands_.top - step.count;
  if (!step.method->is(compiler::kStatic)) heap_.check_not_null(*arguments);
  Code& callee =
      step.action == Action::kCall ? *step.callee : cache_.select(step, heap_.class_of(*arguments));
  if (callee.builtin != nullptr) {
    const Value result =
        callee.builtin({callee.method, {arguments, operands_.top}, thread_, heap_, budget_});
    operands_.top = arguments;
    return operands_.push(result, callee.result);
  }
  if (std::ssize(callers_) - (live_frames_ - 1) >= kMostFramesDeeper) stop("nests calls deeply");
  if (callee.locals > slots_.data() + slots_.size() - arguments) stop("needs much stack");
  callers_.push_back(frame_);
  next_ = callee.steps.data();
  frame_ = {&callee, next_, arguments};
  operands_.top = arguments + callee.locals;
}

void Interpreter::give_back() {
  const Type type = frame_.code->result;
  const Value result = operands_.pop(type).narrowed(type);
  if (const compiler::Method& method = frame_.code->method; method.is_constructor())
    heap_.finish_constructor(*method.owner);
  if (callers_.empty()) {
    leave_live_frame();
    resume_live_frame();
  } else {
    operands_.top = frame_.locals;
    frame_ = callers_.back();
    callers_.pop_back();
    next_ = frame_.step + 1;
  }
  operands_.push(result, type);
}

void Interpreter::leave_live_frame() {
  const Code& code = *frame_.code;
  if (code.method.is(compiler::kSynchronized))
    stop("returns from the synchronized method " + compiler::full_name(code.method));
  if (code.enters_monitors && thread_.holds_monitor()) stop("returns while it holds a monitor");
  if (live_frames_ == kMostLiveFrames) stop("returns through many callers");
}

void Interpreter::resume_live_frame() {
  const std::optional<LiveFrame> live = thread_.turn_to(live_frames_++);
  if (!live) stop("ends its thread");
  if (live->method == nullptr) stop("returns into a method that has been redefined");
  if (is_opaque(live->method->owner->name())) stop("returns into reflection or a method handle");
  if (live->method->is(compiler::kNative))
    stop("returns into the native method " + compiler::full_name(*live->method));
  Code& code = cache_.code_of(*live->method);
  Step* const step = code.step_at(live->offset);
  if (step == nullptr || (frame_.code != nullptr && !cache_.has_called(code, *step, *frame_.code)))
    stop("returns into the JVM");
  if (code.locals + live->operands + 2 > std::ssize(slots_)) stop("needs much stack");
  frame_ = {&code, step, slots_.data()};
  next_ = step + 1;
  operands_.top = std::fill_n(slots_.data(), code.locals, Value{0, Value::Kind::kUnread});
  for (int slot = 0; slot < live->operands; ++slot)
    operands_.push(heap_.adopt(thread_.operand(slot)));
}

/// The user's own line says more than one deep in the JDK.
std::string Interpreter::place() const {
  if (frame_.code == nullptr) return {};
  const auto is_users = [](const Frame& frame) {
    return frame.step->line != 0 && !compiler::is_in_jdk(*frame.code->method.owner);
  };
  const auto at = [](const Frame& frame) {
    const compiler::Method& method = frame.code->method;
    return frame.step->line == 0
               ? " in " + compiler::full_name(method)
               : fmt::format(" at {}:{}", method.owner->source_file(), frame.step->line);
  };
  if (is_users(frame_)) return at(frame_);
  const Frame* callee = &frame_;
  for (const Frame& caller : std::views::reverse(callers_)) {
    if (is_users(caller))
      return fmt::format(", inside {}{}", compiler::full_name(callee->code->method), at(caller));
    callee = &caller;
  }
  return at(frame_);
}

}  // namespace offload::lookahead
