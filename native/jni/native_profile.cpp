#include "jni/native_profile.hpp"

#include <array>
#include <atomic>

#include "jni/native_arrays.hpp"
#include "jni/platform_choice.hpp"
#include "profile/recorder.hpp"

namespace offload::jni {
namespace {

/// Never destroyed, like the runtime.
std::atomic<profile::Recorder*> the_recorder;

void record_profile(JNIEnv* env, jclass /*unused*/, jbyteArray folder, jboolean counters) {
  boundary(env, [&] {
    the_recorder =
        new profile::Recorder(text_of(env, folder), counters == JNI_TRUE, make_instruments());
    profile::set_watcher(the_recorder);
  });
}

void capture(JNIEnv* env, jclass /*unused*/, jboolean on) {
  boundary(env, [&] {
    try {
      lease_home(0).context().device().capture(on == JNI_TRUE);
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): there is nothing to capture.
    }
  });
}

}  // namespace

void flush_profile() {
  if (profile::Recorder* recorder = the_recorder) recorder->flush();
}

void bind_profile(JNIEnv* env) {
  const std::array methods{method("record", "([BZ)V", record_profile),
                           method("capture", "(Z)V", capture)};
  register_methods(env, "dev/offload/internal/bridge/NativeProfile", methods);
}

}  // namespace offload::jni
