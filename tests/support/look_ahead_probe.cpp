// The native methods of dev.offload.LookAheadProbe, which runs look-aheads at real terminals.
#include <jni.h>

#include <cstdint>
#include <optional>
#include <string>

#include "jni/binding.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_look_ahead.hpp"
#include "jvm/live_frames.hpp"

namespace {

using offload::HeapPlace;
using offload::jvm::checked;
using offload::jvm::LocalRef;
using offload::jvm::MethodFinder;
using offload::jvm::object_of;

/// Passes all on to the probe, if there is one.
class ProbeObserver final : public offload::PathObserver {
 public:
  ProbeObserver(JNIEnv* env, jobject probe) : env_(env), probe_(probe) {}

  std::optional<std::uint64_t> read(const HeapPlace& element) override {
    if (probe_ == nullptr) return std::nullopt;
    static auto* const id = methods()("read", "(Ljava/lang/Object;I)[J");
    const LocalRef<jlongArray> newer(
        env_, checked(env_, env_->CallObjectMethod(probe_, id, object_of(element.object),
                                                   element.index)));
    if (newer == nullptr) return std::nullopt;
    jlong bits = 0;
    env_->GetLongArrayRegion(newer, 0, 1, &bits);
    return bits;
  }

  void write(const HeapPlace& place) override {
    if (probe_ == nullptr) return;
    static auto* const id = methods()("write", "(Ljava/lang/Object;Ljava/lang/String;I)Z");
    const LocalRef<jstring> field(
        env_, place.field == nullptr ? nullptr : offload::jni::to_java(env_, place.field->name));
    if (checked(env_, env_->CallBooleanMethod(probe_, id, object_of(place.object), field.get(),
                                              place.index)) == JNI_FALSE) {
      throw offload::PathEnds("the observer refuses a write");
    }
  }

 private:
  [[nodiscard]] MethodFinder methods() const { return {env_, "dev/offload/LookAheadProbe"}; }

  JNIEnv* env_;
  jobject probe_;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): JNI's names.
extern "C" JNIEXPORT void Java_dev_offload_LookAheadProbe_replaceHook(JNIEnv* env, jclass /*type*/,
                                                                      jobject hook) {
  offload::jni::boundary(env, [&] {
    jclass bridge = checked(env, env->FindClass("java/util/stream/OffloadStreamBridge"));
    env->SetStaticObjectField(
        bridge, checked(env, env->GetStaticFieldID(bridge, "HOOK", "Ljava/lang/Object;")), hook);
  });
}

extern "C" JNIEXPORT jobject Java_dev_offload_LookAheadProbe_take(JNIEnv* env, jclass /*type*/) {
  return offload::jni::boundary(env, [&] { return offload::jvm::LiveFrames::take(env); });
}

extern "C" JNIEXPORT jstring Java_dev_offload_LookAheadProbe_follow(JNIEnv* env, jclass /*type*/,
                                                                    jobject frames, jobject result,
                                                                    jobject probe) {
  return offload::jni::boundary(env, [&] {
    // The tests' threads take turns.
    static auto& look_ahead = *new offload::jvm::JavaLookAhead();
    ProbeObserver observer(env, probe);
    const std::optional<std::string> reason = look_ahead.follow(env, frames, result, observer);
    return reason ? offload::jni::to_java(env, *reason) : nullptr;
  });
}
// NOLINTEND(readability-identifier-naming)
