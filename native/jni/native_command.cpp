#include "jni/native_command.hpp"

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "cli/arguments.hpp"
#include "jni/binding.hpp"
#include "jni/platform_choice.hpp"
#include "jvm/java_kept_heap.hpp"
#include "jvm/vm_death.hpp"

namespace offload::jni {
namespace {

int run_in_jvm(const cli::Request& request, cli::Jvm jvm, const std::filesystem::path& jar,
               cli::Console& console) {
  if (const auto* given = std::get_if<cli::ProfileOptions>(&request)) {
    cli::ProfileOptions options = *given;
    if (options.jar.empty()) options.jar = jar;
    return cli::profile(options, console);
  }
  const std::unique_ptr<Platform> platform = make_platform();
  if (const auto* options = std::get_if<cli::DevicesOptions>(&request)) {
    return cli::devices(*options, console, *platform);
  }
  if (const auto* options = std::get_if<cli::DoctorOptions>(&request)) {
    jvm::close_gate_at_vm_death();
    jvm.heap_obstacle = jvm::JavaKeptHeap().obstacles().for_graphs;
    return cli::doctor({options->format, jvm}, console, *platform);
  }
  cli::complain("the jar has only devices, doctor and profile; for this, use the offload command");
  return cli::kExitUsage;
}

std::vector<std::string> texts_in(JNIEnv* env, jobjectArray array) {
  std::vector<std::string> texts;
  texts.reserve(static_cast<std::size_t>(env->GetArrayLength(array)));
  for (jsize at = 0; at < env->GetArrayLength(array); ++at) {
    texts.push_back(text_of(env, LocalRef<jbyteArray>(env, env->GetObjectArrayElement(array, at))));
  }
  return texts;
}

jint run_command(JNIEnv* env, jclass /*unused*/, jobjectArray words, jobjectArray properties,
                 jbyteArray jar) {
  return boundary(env, [&] {
    const cli::Jvm jvm = cli::Jvm::with(texts_in(env, properties), "=");
    cli::Console console(stdout);
    return cli::run_command_line(cli::Entry::kJar, texts_in(env, words), console,
                                 [&](const cli::Request& request) {
                                   return run_in_jvm(request, jvm, text_of(env, jar), console);
                                 });
  });
}

}  // namespace

void bind_command(JNIEnv* env) {
  const std::array methods{method("run", "([[B[[B[B)I", run_command)};
  register_methods(env, "dev/offload/internal/bridge/NativeCommand", methods);
}

}  // namespace offload::jni
