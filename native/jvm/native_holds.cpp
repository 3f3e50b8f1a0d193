#include "jvm/native_holds.hpp"

#include <cstdint>
#include <limits>
#include <utility>

#include "heap/native_memory.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/new_jdk.hpp"

namespace offload::jvm {
namespace {

/// Such a class is called DirectFloatBufferU, or the like.
std::size_t element_bytes_of_buffer(const std::string& name) {
  const auto holds = [&](const char* type) { return name.find(type) != std::string::npos; };
  return holds("Byte")                     ? 1
         : holds("Char") || holds("Short") ? 2
         : holds("Int") || holds("Float")  ? 4
                                           : 8;
}

jobject keep_in(std::vector<jobject>& kept, JNIEnv* env, jobject object) {
  // The room comes first, so that no reference is lost for want of it.
  kept.emplace_back();
  kept.back() = env->NewGlobalRef(object);
  if (kept.back() != nullptr) return kept.back();
  kept.pop_back();
  throw std::bad_alloc();
}

}  // namespace

std::optional<std::span<std::byte>> NativeHolds::hold_segment(jobject segment) {
  // A buffer may lead here too, for which no kernel has run that class.
  require_self_test(env_, "dev/offload/internal/substitutes/Segments");
  const LocalRef<jobject> session(
      env_, call_method(env_, &JNIEnv::CallObjectMethod, segment, "sessionImpl",
                        "()Ljdk/internal/foreign/MemorySessionImpl;"));
  const LocalRef<jobject> owner(env_, call_method(env_, &JNIEnv::CallObjectMethod, session,
                                                  "ownerThread", "()Ljava/lang/Thread;"));
  const bool is_native =
      call_method(env_, &JNIEnv::CallBooleanMethod, segment, "isNative", "()Z") == JNI_TRUE;
  const jlong address = call_method(env_, &JNIEnv::CallLongMethod, segment, "address", "()J");
  const jlong bytes = call_method(env_, &JNIEnv::CallLongMethod, segment, "byteSize", "()J");
  if (drop_exception(env_))
    throw compiler::Refusal("the code uses a memory segment, which needs JDK 22 or later");
  if (!is_native) return std::nullopt;
  if (owner != nullptr)
    throw compiler::Refusal(
        "the code uses a segment that is confined to one thread; allocate it in Arena.ofShared()");
  if (!std::in_range<std::int32_t>(bytes))
    throw compiler::Refusal("the code uses a segment of 2 GiB or more; slice it before the stream");
  jobject kept = keep_in(sessions_, env_, session);
  call_method(env_, &JNIEnv::CallVoidMethod, kept, "acquire0", "()V");
  if (drop_exception(env_)) {
    env_->DeleteGlobalRef(kept);
    sessions_.pop_back();
    throw compiler::Refusal("the code uses a segment whose arena is closed");
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Java gives numbers.
  return std::span(reinterpret_cast<std::byte*>(address), static_cast<std::size_t>(bytes));
}

std::optional<std::span<std::byte>> NativeHolds::hold(jobject holder, const compiler::Class& type) {
  std::optional<std::span<std::byte>> memory;
  if (!type.name().starts_with("java/nio/")) {
    memory = hold_segment(holder);
  } else if (void* address = env_->GetDirectBufferAddress(holder)) {
    keep_in(buffers_, env_, holder);
    memory = std::span(static_cast<std::byte*>(address),
                       static_cast<std::size_t>(env_->GetDirectBufferCapacity(holder)) *
                           element_bytes_of_buffer(type.name()));
  }
  if (memory && !can_copy_native(*memory)) {
    throw compiler::Refusal(
        "the system does not let a buffer's or segment's memory be copied with process_vm_readv; "
        "use an array");
  }
  return memory;
}

void NativeHolds::release() noexcept {
  if (sessions_.empty() && buffers_.empty()) return;
  const ExceptionSetAside pending(env_);
  for (jobject session : std::exchange(sessions_, {})) {
    call_method(env_, &JNIEnv::CallVoidMethod, session, "release0", "()V");
    drop_exception(env_);
    env_->DeleteGlobalRef(session);
  }
  for (jobject buffer : std::exchange(buffers_, {})) env_->DeleteGlobalRef(buffer);
}

}  // namespace offload::jvm
