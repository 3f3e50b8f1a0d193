// Makes the test build of the JNI library, for gpu.library. It uses the host test device, or CUDA
// if OFFLOAD_TEST_ON_CUDA is set, and dev.offload.TestDevice injects faults into either.
#include <jni.h>

#include <cstdlib>

#include "jni/platform_choice.hpp"
#include "support/faulty_platform.hpp"
#include "support/host_platform.hpp"

namespace {

offload::test::Faults faults;

}  // namespace

std::unique_ptr<offload::Platform> offload::jni::make_platform() {
  const bool cuda =
      std::getenv("OFFLOAD_TEST_ON_CUDA") != nullptr;  // NOLINT(concurrency-mt-unsafe)
  return test::with_faults(cuda ? cuda_platform() : test::host_platform(), faults);
}

// NOLINTBEGIN(readability-identifier-naming): JNI's names.
extern "C" JNIEXPORT void Java_dev_offload_TestDevice_failAt(JNIEnv* /*env*/, jclass /*type*/,
                                                             jint operation, jboolean fatal) {
  faults.fail_at(operation, fatal == JNI_TRUE);
}

extern "C" JNIEXPORT void Java_dev_offload_TestDevice_failAtDownload(JNIEnv* /*env*/,
                                                                     jclass /*type*/,
                                                                     jint download) {
  faults.fail_at_download(download);
}

extern "C" JNIEXPORT jboolean Java_dev_offload_TestDevice_faultFired(JNIEnv* /*env*/,
                                                                     jclass /*type*/) {
  return faults.fired() ? JNI_TRUE : JNI_FALSE;
}

extern "C" JNIEXPORT void Java_dev_offload_TestDevice_failFrom(JNIEnv* /*env*/, jclass /*type*/,
                                                               jint operation) {
  faults.fail_from(operation);
}

extern "C" JNIEXPORT jlong Java_dev_offload_TestDevice_takeBytesUp(JNIEnv* /*env*/,
                                                                   jclass /*type*/) {
  return static_cast<jlong>(faults.bytes_up.exchange(0));
}

extern "C" JNIEXPORT jlong Java_dev_offload_TestDevice_takeBytesDown(JNIEnv* /*env*/,
                                                                     jclass /*type*/) {
  return static_cast<jlong>(faults.bytes_down.exchange(0));
}
// NOLINTEND(readability-identifier-naming)
