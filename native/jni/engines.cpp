#include "jni/engines.hpp"

#include "jni/binding.hpp"
#include "jni/platform_choice.hpp"
#include "jvm/vm_death.hpp"

namespace offload::jni {
namespace {

Engines* the_engines;

}  // namespace

Engines::Engines(const Options& options, CpuSort jdk_sort, unsigned processors, KeepModes keep)
    : runtime_(options, make_platform(), jvm::attach_copy_thread),
      sorts_(runtime_, jdk_sort),
      lambdas_(runtime_, processors),
      kept_(runtime_, kept_heap_, keep) {}

Runtime::Lease Engines::lease_home(std::size_t bytes) {
  static const int home = runtime_.lease(0, Runtime::Start::kInBackground).device_index();
  return runtime_.lease_on(home, bytes);
}

void start_engines(const Options& options, CpuSort jdk_sort, unsigned processors, KeepModes keep) {
  the_engines = new Engines(options, jdk_sort, processors, keep);
  // HotSpot's exit waits 300 ms for attached threads that are in native code, as sleeping ones are.
  jvm::after_gate_closes([] { the_engines->runtime().dismiss_copy_threads(); });
  library_started = true;
}

Engines& engines() { return *the_engines; }

}  // namespace offload::jni
