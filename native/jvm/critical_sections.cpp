#include "jvm/critical_sections.hpp"

#include "device/units.hpp"
#include "jvm/java_vm.hpp"
#include "plan/tuning.hpp"

namespace offload::jvm {
namespace {

std::atomic<Clock::time_point> quiet_until;

/// -Xcheck:jni copies but reports that it did not. Two copies cannot share an address, though.
bool critical_sections_are_direct(JNIEnv* env, jarray probe) {
  void* first = env->GetPrimitiveArrayCritical(probe, nullptr);
  if (first == nullptr) return false;
  void* second = env->GetPrimitiveArrayCritical(probe, nullptr);
  if (second != nullptr) env->ReleasePrimitiveArrayCritical(probe, second, JNI_ABORT);
  env->ReleasePrimitiveArrayCritical(probe, first, JNI_ABORT);
  return first == second;
}

}  // namespace

CriticalSections::CriticalSections(JNIEnv* env) {
  if (jarray young = env->NewByteArray(1)) {
    static const bool direct = critical_sections_are_direct(env, young);
    if (direct) canary_ = env->NewWeakGlobalRef(young);
    env->DeleteLocalRef(young);
  }
  env->ExceptionClear();  // On a full heap there is no canary, and region copies serve.
  usable_ = canary_ != nullptr;
}

CriticalSections::~CriticalSections() {
  if (canary_ != nullptr) current_env()->DeleteWeakGlobalRef(canary_);
}

std::byte* CriticalSections::enter(JNIEnv* env, jarray array) {
  if (!usable_ || Clock::now() < quiet_until.load()) return nullptr;
  jboolean is_copy = JNI_FALSE;
  auto* first = static_cast<std::byte*>(env->GetPrimitiveArrayCritical(array, &is_copy));
  if (first != nullptr && is_copy == JNI_FALSE) return first;
  usable_ = false;
  if (first != nullptr) {
    leave(env, array, first, JNI_ABORT);
  } else {
    env->ExceptionClear();
  }
  return nullptr;
}

void CriticalSections::leave(JNIEnv* env, jarray array, std::byte* first, jint release_mode) {
  env->ReleasePrimitiveArrayCritical(array, first, release_mode);
  if (env->IsSameObject(canary_, nullptr) == JNI_FALSE) return;
  quiet_until = Clock::now() + tuning::kQuietAfterCollection;
  usable_ = false;
}

}  // namespace offload::jvm
