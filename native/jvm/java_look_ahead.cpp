#include "jvm/java_look_ahead.hpp"

#include <array>
#include <new>

#include "jvm/java_heap_reader.hpp"
#include "jvm/java_thread.hpp"
#include "jvm/java_vm.hpp"
#include "lookahead/interpreter.hpp"

namespace offload::jvm {

struct JavaLookAhead::Memory {
  Acquaintances acquaintances;
  lookahead::CodeCache code;
  std::array<lookahead::Value, lookahead::kMostSlots> slots;
};

JavaLookAhead::JavaLookAhead() = default;
JavaLookAhead::~JavaLookAhead() = default;

std::optional<std::string> JavaLookAhead::follow(JNIEnv* env, jobject frames, jobject result,
                                                 PathObserver& observer) {
  if (frames == nullptr) return "this JVM does not show the callers' frames";
  // A step keeps at most one reference. HotSpot reserves nothing for them.
  const LocalFrame references(env, 2 * lookahead::kMostSteps);
  static auto* const throwable = MethodFinder(env, "java/lang/Throwable").type();
  if (result != nullptr && env->IsInstanceOf(result, throwable) == JNI_TRUE)
    return "the parallel stream throws an exception";
  try {
    if (memory_ == nullptr || memory_->acquaintances.is_outdated())
      memory_ = std::make_unique<Memory>();
    JavaThread thread(env, frames, memory_->acquaintances);
    lookahead::Interpreter path(memory_->code, memory_->slots, thread, observer);
    std::optional<std::string> reason = path.follow(handle_of(env->NewLocalRef(result)));
    LiveFrames::note_needed(path.live_frames());
    return reason;
  } catch (const PendingJavaException&) {
    env->ExceptionClear();  // For want of stack or heap.
    throw std::bad_alloc();
  }
}

}  // namespace offload::jvm
