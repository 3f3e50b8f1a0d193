// The native methods of dev.offload.internal.bridge.NativeArrays.
#pragma once

#include <jni.h>

#include <cstddef>

#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/java_call.hpp"
#include "runtime/attempt.hpp"

namespace offload::jni {

void bind_arrays(JNIEnv* env);

/// Runs `action` with a lease on the arrays' GPU. On any trouble, says what in `call`, and returns
/// false.
template <class Action>
jboolean at_home(JNIEnv* env, jobject call, std::size_t bytes, const Action& action) {
  return boundary(env, [&]() -> jboolean {
    const CallAccount account(env, call);
    const auto failure = attempt([&] { with_lease(engines().lease_home(bytes), action); });
    if (failure) write_decision(env, *failure, call);
    return as_jboolean(!failure);
  });
}

}  // namespace offload::jni
