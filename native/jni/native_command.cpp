#include "jni/native_command.hpp"

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/inspect/facts.hpp"
#include "jni/binding.hpp"
#include "jni/java_array.hpp"
#include "jni/java_vm.hpp"
#include "jni/platform_choice.hpp"
#include "jni/vm_death.hpp"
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

int run_in_jvm(const cli::Request& request, const cli::Jvm& jvm, cli::Console& console) {
  const std::unique_ptr<Platform> platform = make_platform();
  if (const auto* options = std::get_if<cli::DevicesOptions>(&request)) {
    return cli::devices(*options, console, *platform);
  }
  if (const auto* options = std::get_if<cli::DoctorOptions>(&request)) {
    close_gate_at_vm_death();
    return cli::doctor({options->format, jvm}, console, *platform);
  }
  cli::complain("the jar has only devices and doctor; for this, use the offload command");
  return cli::kExitUsage;
}

jint run_command(JNIEnv* env, jclass /*unused*/, jobjectArray words, jbyteArray version,
                 jbyteArray home, jbyteArray temp_folder, jbyteArray kernel_cache,
                 jboolean unpacks_library) {
  return boundary(env, [&] {
    std::vector<std::string> texts;
    texts.reserve(static_cast<std::size_t>(env->GetArrayLength(words)));
    for (jsize at = 0; at < env->GetArrayLength(words); ++at) {
      texts.push_back(
          text_of(env, LocalRef<jbyteArray>(env, env->GetObjectArrayElement(words, at))));
    }
    const cli::Jvm jvm{text_of(env, version), text_of(env, home), text_of(env, temp_folder),
                       text_if_given(env, kernel_cache), unpacks_library == JNI_TRUE};
    cli::Console console(stdout);
    return cli::run_command_line(
        "java -jar offload.jar", std::move(texts), console,
        [&](const cli::Request& request) { return run_in_jvm(request, jvm, console); });
  });
}

}  // namespace

void bind_command(JNIEnv* env) {
  const std::array methods{method("devices", "()Ljava/lang/String;", describe_cards),
                           method("measureThresholds", "(IZ[B)[I", measure_thresholds),
                           method("run", "([[B[B[B[B[BZ)I", run_command)};
  register_methods(env, "dev/offload/NativeCommand", methods);
}

}  // namespace offload::jni
