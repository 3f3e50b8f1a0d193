// The native methods of dev.offload.internal.bridge.NativeRuntime.
#include <jni.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "device/host_os.hpp"
#include "device/nvrtc_compiler.hpp"
#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/java_call.hpp"
#include "jni/java_job.hpp"
#include "jni/java_packed_files.hpp"
#include "jni/native_arrays.hpp"
#include "jni/native_bytecode.hpp"
#include "jni/native_command.hpp"
#include "jni/native_devices.hpp"
#include "jni/native_keeping.hpp"
#include "jni/native_kernels.hpp"
#include "jni/native_lambdas.hpp"
#include "jni/native_metrics.hpp"
#include "jni/native_profile.hpp"
#include "jni/platform_choice.hpp"
#include "jvm/java_array.hpp"
#include "jvm/vm_death.hpp"
#include "sort/thresholds.hpp"

namespace offload::jni {
namespace {

/// Java passes a negative number for a setting that is absent.
template <class T>
std::optional<T> setting(jlong value) {
  return value < 0 ? std::nullopt : std::optional(static_cast<T>(value));
}

std::optional<std::size_t> pinned_cap(jlong pinned, jlong largest_heap) {
  if (pinned >= 0) return pinned;
  const auto limit = os::container_limit();
  if (!limit) return std::nullopt;
  return PinnedMemory::cap_beside_heap(*limit, static_cast<std::size_t>(largest_heap));
}

void configure(JNIEnv* env, jclass /*unused*/, jboolean enforce, jlong threshold, jlong memory,
               jlong pinned, jlong largest_heap, jint threads, jint processors,
               jboolean vectorised_jdk, jboolean keeps_inputs, jboolean keeps_results,
               jbyteArray kernel_cache, jbyteArray devices) {
  boundary(env, [&] {
    const Options options{.mode = enforce == JNI_TRUE ? Mode::kEnforce : Mode::kAuto,
                          .threshold = setting<std::size_t>(threshold),
                          .device_memory = setting<std::size_t>(memory),
                          .threads = setting<unsigned>(threads),
                          .pinned_memory = pinned_cap(pinned, largest_heap),
                          .kernel_cache = text_if_given(env, kernel_cache),
                          .devices = text_if_given(env, devices)};
    offer_packed_nvrtc(
        packed_nvrtc_in(jar_files(env), DiskCache::folder_for(options.kernel_cache)));
    start_engines(options, jdk_sort(vectorised_jdk == JNI_TRUE), static_cast<unsigned>(processors),
                  {keeps_inputs == JNI_TRUE, keeps_results == JNI_TRUE});
  });
}

jstring reason_code(JNIEnv* env, jclass /*unused*/, jint reason) {
  return boundary(env, [&]() -> jstring {
    if (reason < 0 || std::cmp_greater_equal(reason, kReasonCount)) return nullptr;
    return to_java(env, code(static_cast<Reason>(reason)));
  });
}

jboolean warm_up(JNIEnv* env, jclass /*unused*/, jobject call) {
  return boundary(env, [&]() -> jboolean {
    const auto failure = engines().sorts().warm_up();
    if (failure) write_decision(env, *failure, call);
    return as_jboolean(!failure);
  });
}

/// Returns whether the GPU is still in use.
jboolean offer_sort(JNIEnv* env, jclass /*unused*/, jobject job, jobject call) {
  return boundary(env, [&]() -> jboolean {
    const CallAccount account(env, call);
    const SortJob sizes = read_job(env, job);
    Decision decision = engines().sorts().plan(sizes);
    if (decision.on_gpu()) {
      try {
        const JobArrays arrays(env, job, sizes);
        decision = engines().sorts().run(sizes, std::move(decision), arrays.data());
      } catch (const std::bad_alloc&) {
        decision = {Reason::kHostMemory};
      }
    }
    write_decision(env, decision, call);
    return as_jboolean(engines().runtime().failure() == nullptr);
  });
}

jboolean usable(JNIEnv* /*unused*/, jclass /*unused*/) {
  return as_jboolean(engines().runtime().failure() == nullptr);
}

jstring why_left_out(JNIEnv* env, jclass /*unused*/, jint index) {
  return boundary(env, [&]() -> jstring {
    try {
      const std::vector<DeviceInfo> allowed = engines().runtime().allowed_devices();
      if (std::ranges::count(allowed, index, &DeviceInfo::index) != 0) return nullptr;
      return to_java(env, "gpu.devices leaves it out");
    } catch (const DeviceError& error) {
      return to_java(env, error.what());
    }
  });
}

void record_jvm_time(JNIEnv* env, jclass /*unused*/, jobject job, jlong nanos) {
  boundary(env, [&] {
    engines().sorts().record_cpu_time(read_job(env, job), std::chrono::nanoseconds(nanos));
  });
}

jint floor(JNIEnv* env, jclass /*unused*/, jchar type, jint shape, jint threads) {
  return boundary(env, [&] {
    return count_or_never(engines().sorts().floor({.type = jvm::ElementType::of(type).key,
                                                   .count = 0,
                                                   .shape = static_cast<Shape>(shape),
                                                   .cpu_threads = static_cast<unsigned>(threads)}));
  });
}

jint threshold(JNIEnv* env, jclass /*unused*/, jchar type) {
  return boundary(env, [&] {
    return count_or_never(engines().sorts().threshold(jvm::ElementType::of(type).key));
  });
}

void close_after_hooks(JNIEnv* env, jclass /*unused*/) {
  boundary(env, jvm::close_gate_at_vm_death);
}

void bind_runtime(JNIEnv* env) {
  bind_call_fields(env);
  bind_job_fields(env);

  const std::array methods{
      method("configure", "(ZJJJJIIZZZ[B[B)V", configure),
      method("reasonCode", "(I)Ljava/lang/String;", reason_code),
      method("warmUp", "(Ldev/offload/internal/bridge/Call;)Z", warm_up),
      method("offer", "(Ldev/offload/internal/bridge/Job;Ldev/offload/internal/bridge/Call;)Z",
             offer_sort),
      method("usable", "()Z", usable),
      method("whyLeftOut", "(I)Ljava/lang/String;", why_left_out),
      method("recordJvmTime", "(Ldev/offload/internal/bridge/Job;J)V", record_jvm_time),
      method("floor", "(CII)I", floor),
      method("threshold", "(C)I", threshold),
      method("closeAfterHooks", "()V", close_after_hooks)};
  register_methods(env, "dev/offload/internal/bridge/NativeRuntime", methods);
}

}  // namespace
}  // namespace offload::jni

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  using namespace offload::jni;
  offload::jvm::remember_vm(vm);
  JNIEnv* env = offload::jvm::current_env();
  boundary(env, [&] {
    bind_runtime(env);
    bind_arrays(env);
    bind_bytecode(env);
    bind_command(env);
    bind_devices(env);
    bind_keeping(env);
    bind_kernels(env);
    bind_lambdas(env);
    bind_metrics(env);
    bind_profile(env);
  });
  return offload::jvm::kJniVersion;
}
