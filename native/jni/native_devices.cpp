#include "jni/native_devices.hpp"

#include <array>
#include <string>
#include <vector>

#include "cli/inspect/facts.hpp"
#include "jni/binding.hpp"
#include "jni/java_array.hpp"
#include "jni/java_vm.hpp"
#include "sort/sort_engine.hpp"
#include "sort/thresholds.hpp"

namespace offload::jni {
namespace {

jstring describe_cards(JNIEnv* env, jclass /*unused*/) {
  return boundary(
      env, [&] { return to_java(env, cli::facts_of_all_cards(engine().runtime().platform())); });
}

jintArray measure_thresholds(JNIEnv* env, jclass /*unused*/, jint index, jboolean vectorised_jdk,
                             jbyteArray types) {
  return boundary(env, [&] {
    const std::string descriptors = text_of(env, types);
    std::vector counts(descriptors.size(), count_or_never(std::nullopt));
    try {
      Runtime& runtime = engine().runtime();
      const DeviceInfo card = runtime.platform().devices().at(static_cast<std::size_t>(index));
      const Thresholds thresholds(runtime.platform(), card, runtime.options());
      for (std::size_t at = 0; at < counts.size(); ++at) {
        const KeyType type = ElementType::of(static_cast<jchar>(descriptors[at])).key;
        counts[at] = count_or_never(thresholds.against(jdk_sort(vectorised_jdk == JNI_TRUE), type));
      }
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): such a card never wins.
    }
    const auto length = static_cast<jsize>(counts.size());
    jintArray array = checked(env, env->NewIntArray(length));
    env->SetIntArrayRegion(array, 0, length, counts.data());
    return array;
  });
}

}  // namespace

void bind_devices(JNIEnv* env) {
  const std::array methods{method("facts", "()Ljava/lang/String;", describe_cards),
                           method("measureThresholds", "(IZ[B)[I", measure_thresholds)};
  register_methods(env, "dev/offload/internal/bridge/NativeDevices", methods);
}

}  // namespace offload::jni
