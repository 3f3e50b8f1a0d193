#include "jni/native_profile.hpp"

#include <array>
#include <atomic>

#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/platform_choice.hpp"
#include "jvm/vm_death.hpp"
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
    jvm::after_gate_closes([] { the_recorder.load()->flush(); });
  });
}

void capture(JNIEnv* env, jclass /*unused*/, jboolean on) {
  boundary(env, [&] {
    try {
      engines().lease_home(0).context().device().capture(on == JNI_TRUE);
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): there is nothing to capture.
    }
  });
}

}  // namespace

void bind_profile(JNIEnv* env) {
  const std::array methods{method("record", "([BZ)V", record_profile),
                           method("capture", "(Z)V", capture)};
  register_methods(env, "dev/offload/internal/bridge/NativeProfile", methods);
}

}  // namespace offload::jni
