// Makes the test build of the JNI library, for gpu.library. It uses the host test device, or CUDA
// if OFFLOAD_TEST_ON_CUDA is set, and dev.offload.TestDevice injects faults into either.
// host_config names the variables that change what the host test device stands for.
#include <jni.h>

#include <cstdlib>
#include <string>

#include "jni/platform_choice.hpp"
#include "support/faulty_platform.hpp"
#include "support/host_platform.hpp"
#include "support/scripted_instruments.hpp"

namespace {

offload::test::Faults faults;

bool on_cuda() {
  return std::getenv("OFFLOAD_TEST_ON_CUDA") != nullptr;  // NOLINT(concurrency-mt-unsafe)
}

double setting(const char* name, double otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? otherwise : std::stod(value);
}

offload::test::HostConfig host_config() {
  return {.devices = static_cast<int>(setting("OFFLOAD_TEST_DEVICES", 1)),
          .has_watchdog = setting("OFFLOAD_TEST_WATCHDOG", 0) != 0,
          .kernel_slowness = setting("OFFLOAD_TEST_KERNEL_SLOWNESS", 1),
          .link_time = offload::Nanos(setting("OFFLOAD_TEST_LINK_NANOS", 0))};
}

}  // namespace

std::unique_ptr<offload::Platform> offload::jni::make_platform() {
  return test::with_faults(on_cuda() ? cuda_platform() : test::host_platform(host_config()),
                           faults);
}

std::unique_ptr<offload::profile::Instruments> offload::jni::make_instruments() {
  if (on_cuda()) return profile::cupti_instruments();
  auto instruments = std::make_unique<test::ScriptedInstruments>();
  instruments->tracing_trouble = "the host test device has none that CUPTI could see";
  return instruments;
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

extern "C" JNIEXPORT void Java_dev_offload_TestDevice_refusePinning(JNIEnv* /*env*/,
                                                                    jclass /*type*/,
                                                                    jboolean refused) {
  faults.refuses_pinning = refused == JNI_TRUE;
}

extern "C" JNIEXPORT void Java_dev_offload_TestDevice_corruptUploadsOf(JNIEnv* /*env*/,
                                                                       jclass /*type*/,
                                                                       jlong word) {
  faults.corrupted_word = static_cast<std::uint64_t>(word);
}

extern "C" JNIEXPORT void Java_dev_offload_TestDevice_leaveOnly(JNIEnv* /*env*/, jclass /*type*/,
                                                                jlong bytes) {
  faults.room = bytes;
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
