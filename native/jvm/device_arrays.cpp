#include "jvm/device_arrays.hpp"

#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

// ArrayCopies.BUSY.
constexpr jlong kBusy = -1;

struct DeviceArrayMembers {
  jfieldID length;
  jfieldID copies;
  jmethodID acquire;
  jmethodID release;
};

const DeviceArrayMembers& device_array_members(JNIEnv* env) {
  static const DeviceArrayMembers found = [&] {
    const LocalRef<jclass> type(env, checked(env, env->FindClass("dev/offload/DeviceArray")));
    return DeviceArrayMembers{
        checked(env, env->GetFieldID(type, "length", "I")),
        checked(env, env->GetFieldID(type, "copies", "Ldev/offload/internal/memory/ArrayCopies;")),
        checked(env, env->GetMethodID(type, "tryAcquire", "(Z)J")),
        checked(env, env->GetMethodID(type, "release", "(ZZ)V"))};
  }();
  return found;
}

}  // namespace

jsize device_array_length(JNIEnv* env, jobject array) {
  return env->GetIntField(array, device_array_members(env).length);
}

jobject device_array_copies(JNIEnv* env, jobject array) {
  return env->GetObjectField(array, device_array_members(env).copies);
}

Caller::Acquired acquire_device_array(JNIEnv* env, jobject array, bool writes) {
  const jlong address = checked(
      env, env->CallLongMethod(array, device_array_members(env).acquire, as_jboolean(writes)));
  if (address == kBusy || address == 0) return {.busy = address == kBusy};
  return {.memory = &resident_array(address)};
}

// NOLINTNEXTLINE(bugprone-exception-escape): the members were found when it was acquired.
void release_device_array(JNIEnv* env, jobject array, bool writes, bool written) noexcept {
  const ExceptionSetAside pending(env);
  env->CallVoidMethod(array, device_array_members(env).release, as_jboolean(writes),
                      as_jboolean(written));
  env->ExceptionClear();
}

}  // namespace offload::jvm
