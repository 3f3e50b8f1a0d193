// The native methods of dev.offload.NativeArrays.
#pragma once

#include <jni.h>

#include <cstddef>
#include <new>
#include <system_error>

#include "jni/binding.hpp"
#include "jni/java_vm.hpp"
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
    try {
      Runtime::Lease lease = lease_home(bytes);
      try {
        action(lease);
      } catch (const DeviceError& error) {
        lease.note_error(error);
        throw;
      }
      return JNI_TRUE;
    } catch (const DeviceError& error) {
      write_decision(env, error.decision(), call);
    } catch (const std::bad_alloc&) {
      write_decision(env, {Reason::kHostMemory}, call);
    } catch (const std::system_error& error) {
      write_decision(env, {Reason::kHostMemory, error.what()}, call);
    }
    return JNI_FALSE;
  });
}

}  // namespace offload::jni
