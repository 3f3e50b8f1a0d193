#include "jni/native_metrics.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "jni/binding.hpp"
#include "jni/java_vm.hpp"
#include "monitor/nvidia.hpp"
#include "sort/sort_engine.hpp"

namespace offload::jni {
namespace {

jlong device_pool_bytes(JNIEnv* /*unused*/, jclass /*unused*/) {
  return static_cast<jlong>(engine().runtime().held().device_bytes);
}

jlong pinned_pool_bytes(JNIEnv* /*unused*/, jclass /*unused*/) {
  return static_cast<jlong>(engine().runtime().held().pinned_bytes);
}

/// A Double or a Long, or null.
template <class Number>
jobject boxed_reading(JNIEnv* env, std::optional<Number> reading) {
  if (!reading) return nullptr;
  constexpr bool kReal = std::is_floating_point_v<Number>;
  const char* name = kReal ? "java/lang/Double" : "java/lang/Long";
  jclass box = checked(env, env->FindClass(name));
  const std::string signature = fmt::format("({})L{};", kReal ? 'D' : 'J', name);
  jmethodID value_of = checked(env, env->GetStaticMethodID(box, "valueOf", signature.c_str()));
  const auto value = static_cast<std::conditional_t<kReal, jdouble, jlong>>(*reading);
  return checked(env, env->CallStaticObjectMethod(box, value_of, value));
}

jobject read_vitals(JNIEnv* env, jclass /*unused*/, jint index) {
  return boundary(env, [&]() -> jobject {
    // Never destroyed, since a daemon thread may read while the process exits.
    static const auto* const cards =
        new std::vector(visible_devices(engine().runtime().platform()));
    if (index >= std::ssize(*cards)) return nullptr;
    const DeviceInfo& card = cards->at(static_cast<std::size_t>(index));
    const monitor::Vitals now = monitor::nvidia_vitals(card.uuid);
    jclass type = checked(env, env->FindClass("dev/offload/GpuMXBean$Vitals"));
    jmethodID constructor =
        checked(env, env->GetMethodID(type, "<init>",
                                      "(Ljava/lang/String;Ljava/lang/Double;Ljava/lang/Long;"
                                      "Ljava/lang/Long;Ljava/lang/Double;)V"));
    return env->NewObject(
        type, constructor, to_java(env, card.name), boxed_reading(env, now.load_percent),
        boxed_reading(env, now.memory_used_bytes), boxed_reading(env, now.memory_total_bytes),
        boxed_reading(env, now.temperature_celsius));
  });
}

}  // namespace

void bind_metrics(JNIEnv* env) {
  const std::array methods{method("devicePoolBytes", "()J", device_pool_bytes),
                           method("pinnedPoolBytes", "()J", pinned_pool_bytes),
                           method("vitals", "(I)Ldev/offload/GpuMXBean$Vitals;", read_vitals)};
  register_methods(env, "dev/offload/internal/bridge/NativeMetrics", methods);
}

}  // namespace offload::jni
