#include "jni/resident_arrays.hpp"

#include "jni/java_vm.hpp"
#include "runtime/resident_array.hpp"

namespace offload::jni {
namespace {

// DeviceArray.BUSY.
constexpr jlong kBusy = -1;

/// Of dev.offload.DeviceArray.
struct Members {
  jfieldID length;
  jmethodID acquire;
  jmethodID release;
};

const Members& members(JNIEnv* env) {
  static const Members found = [&] {
    const LocalRef<jclass> type(env, checked(env, env->FindClass("dev/offload/DeviceArray")));
    return Members{checked(env, env->GetFieldID(type, "length", "I")),
                   checked(env, env->GetMethodID(type, "tryAcquire", "(Z)J")),
                   checked(env, env->GetMethodID(type, "release", "(ZZ)V"))};
  }();
  return found;
}

}  // namespace

jsize resident_length(JNIEnv* env, jobject device_array) {
  return env->GetIntField(device_array, members(env).length);
}

bool ResidentArrays::any_in(HeapWalk& walk) { return !walk.image().residents().empty(); }

bool ResidentArrays::acquire(HeapWalk& walk) {
  const std::span objects(walk.image().objects);
  held_.reserve(walk.image().residents().size());
  // NOLINTNEXTLINE(readability-use-anyofallof): each turn takes a hold.
  for (const std::size_t index : walk.image().residents()) {
    jobject array = walk.found()[index].reference;
    const jboolean writes = objects[index].written ? JNI_TRUE : JNI_FALSE;
    const jlong address = checked(env_, env_->CallLongMethod(array, members(env_).acquire, writes));
    if (address == kBusy) busy_ = array;
    if (address == kBusy || address == 0) return false;
    held_.push_back({array, writes});
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Java holds the address.
    const auto& memory = *reinterpret_cast<const ResidentArray*>(address);
    if (device_.value_or(memory.device_index()) != memory.device_index()) return false;
    device_ = memory.device_index();
    objects[index].resident = memory.data();
  }
  return true;
}

// NOLINTNEXTLINE(bugprone-exception-escape): `members` has succeeded if anything is held.
ResidentArrays::~ResidentArrays() {
  if (held_.empty()) return;
  const LocalRef<jthrowable> pending(env_, env_->ExceptionOccurred());
  env_->ExceptionClear();
  for (const auto& [array, writes] : held_) {
    env_->CallVoidMethod(array, members(env_).release, writes, written_ ? JNI_TRUE : JNI_FALSE);
    env_->ExceptionClear();
  }
  if (pending != nullptr) env_->Throw(pending);
}

}  // namespace offload::jni
