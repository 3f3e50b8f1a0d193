#include "jvm/new_jdk.hpp"

#include <fmt/format.h>

#include <atomic>

#include "compiler/types.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

/// The constants of dev.offload.internal.config.Jdk.
struct Jdk {
  jint feature;
  bool is_new;
  bool needs_self_tests;
};

const Jdk& this_jdk(JNIEnv* env) {
  static const Jdk jdk = [&] {
    jclass type = MethodFinder(env, "dev/offload/internal/config/Jdk").type();
    const auto field = [&](const char* name, const char* descriptor) {
      return unless_out_of_room(env, env->GetStaticFieldID(type, name, descriptor));
    };
    return Jdk{env->GetStaticIntField(type, field("FEATURE", "I")),
               env->GetStaticBooleanField(type, field("IS_NEW", "Z")) == JNI_TRUE,
               env->GetStaticBooleanField(type, field("NEEDS_SELF_TESTS", "Z")) == JNI_TRUE};
  }();
  return jdk;
}

/// Says which feature has failed, if one has.
std::optional<std::string> failure_of(JNIEnv* env, const std::string& class_name) {
  if (!this_jdk(env).needs_self_tests) return std::nullopt;
  static const MethodFinder tests(env, "dev/offload/internal/substitutes/KernelSelfTests");
  static auto* const ask =
      unless_out_of_room(env, env->GetStaticMethodID(tests.type(), "failedFeature",
                                                     "(Ljava/lang/String;)Ljava/lang/String;"));
  const LocalRef<jstring> name(env, unless_out_of_room(env, env->NewStringUTF(class_name.c_str())));
  const LocalRef<jstring> answer(
      env, unless_out_of_room(env, env->CallStaticObjectMethod(tests.type(), ask, name.get())));
  if (answer == nullptr) return std::nullopt;
  std::string feature(static_cast<std::size_t>(env->GetStringUTFLength(answer)), ' ');
  env->GetStringUTFRegion(answer, 0, env->GetStringLength(answer), feature.data());
  return fmt::format("JDK {} fails Offload's self-test of {}", this_jdk(env).feature, feature);
}

}  // namespace

std::optional<std::string> unless_jdk_is_known(JNIEnv* env, const char* how) {
  const Jdk& jdk = this_jdk(env);
  if (!jdk.is_new) return std::nullopt;
  return fmt::format("Offload does not know how JDK {} {}", jdk.feature, how);
}

void require_self_test(JNIEnv* env, const std::string& class_name) {
  // The compiler may name the program's own call in place of the construct, but keeps the advice.
  if (const auto failure = failure_of(env, class_name))
    throw compiler::Unsupported("a part of the JDK that has changed",
                                *failure + ", so use an older one");
}

void require_known_layout(JNIEnv* env) {
  // This is asked for every object of a walk.
  static std::atomic<bool> is_known;
  if (is_known) return;
  if (const auto failure = failure_of(env, "jdk/internal/misc/Unsafe"))
    throw compiler::Refusal(*failure);
  is_known = true;
}

}  // namespace offload::jvm
