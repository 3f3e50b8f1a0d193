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

std::unique_ptr<JavaLookAhead::Memory> JavaLookAhead::borrow() {
  std::unique_ptr<Memory> memory;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    memory = std::move(idle_.back());
    idle_.pop_back();
  }
  if (memory == nullptr || memory->acquaintances.is_outdated()) return std::make_unique<Memory>();
  return memory;
}

void JavaLookAhead::give_back(std::unique_ptr<Memory> memory) {
  constexpr std::size_t kMostIdle = 8;
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(memory));
}

std::optional<std::string> JavaLookAhead::follow(JNIEnv* env, jobject frames, jobject result,
                                                 PathObserver& observer) {
  if (frames == nullptr) return "this JVM does not show the callers' frames";
  // A step keeps at most one reference. HotSpot reserves nothing for them.
  const LocalFrame references(env, 2 * lookahead::kMostSteps);
  static auto* const throwable = MethodFinder(env, "java/lang/Throwable").type();
  if (result != nullptr && env->IsInstanceOf(result, throwable) == JNI_TRUE)
    return "the parallel stream throws an exception";
  try {
    std::unique_ptr<Memory> memory = borrow();
    JavaThread thread(env, frames, memory->acquaintances);
    lookahead::Interpreter path(memory->code, memory->slots, thread, observer);
    std::optional<std::string> reason = path.follow(handle_of(env->NewLocalRef(result)));
    LiveFrames::note_needed(path.live_frames());
    give_back(std::move(memory));
    return reason;
  } catch (const PendingJavaException&) {
    env->ExceptionClear();  // For want of stack or heap.
    throw std::bad_alloc();
  }
}

}  // namespace offload::jvm
