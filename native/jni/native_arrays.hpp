// The native methods of dev.offload.internal.bridge.NativeArrays.
#pragma once

#include <jni.h>

#include <cstddef>

#include "jni/binding.hpp"
#include "jni/java_call.hpp"
#include "jni/java_vm.hpp"
#include "runtime/attempt.hpp"
#include "runtime/resident_array.hpp"

namespace offload::jni {

void bind_arrays(JNIEnv* env);

/// What DeviceArray.acquire() returned.
inline ResidentArray& resident_array(jlong address) {
  return *reinterpret_cast<ResidentArray*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The one GPU that holds all arrays, so that a kernel can reach any of them. The first call
/// chooses and opens it. Throws DeviceError if it is out of use.
Runtime::Lease lease_home(std::size_t bytes);

/// Runs `action` with a lease on that GPU. On any trouble, says what in `call`, and returns false.
template <class Action>
jboolean at_home(JNIEnv* env, jobject call, std::size_t bytes, const Action& action) {
  return boundary(env, [&]() -> jboolean {
    const CallAccount account(env, call);
    const auto failure = attempt([&] { with_lease(lease_home(bytes), action); });
    if (failure) write_decision(env, *failure, call);
    return failure ? JNI_FALSE : JNI_TRUE;
  });
}

}  // namespace offload::jni
