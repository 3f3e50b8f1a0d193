#include "jni/native_frames.hpp"

#include <array>

#include "jni/binding.hpp"
#include "jvm/live_frames.hpp"

namespace offload::jni {
namespace {

jobject take_frames(JNIEnv* env, jobject /*unused*/) {
  return boundary(env, [&] { return jvm::LiveFrames::take(env); });
}

}  // namespace

void bind_frames(JNIEnv* env) {
  const std::array methods{method("take", "()Ljava/lang/Object;", take_frames)};
  register_methods(env, "dev/offload/internal/stream/LiveFrames", methods);
}

}  // namespace offload::jni
