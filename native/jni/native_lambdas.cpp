#include "jni/native_lambdas.hpp"

#include <array>

#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/java_call.hpp"
#include "jni/java_pipeline.hpp"
#include "jvm/jvm_classes.hpp"
#include "lambda/lambda_offer.hpp"

namespace offload::jni {
namespace {

/// Asked first, so that no objects are walked and no code is translated in vain.
const DeviceError* lack_of_gpu() {
  engines().runtime().look_for_a_gpu();
  return engines().runtime().failure();
}

jboolean look_for_gpu(JNIEnv* env, jclass /*unused*/) {
  return boundary(env,
                  []() -> jboolean { return lack_of_gpu() == nullptr ? JNI_TRUE : JNI_FALSE; });
}

jlong new_site(JNIEnv* env, jclass /*unused*/) {
  return boundary(env, [] { return reinterpret_cast<jlong>(new LambdaSite()); });
}

void free_site(JNIEnv* /*unused*/, jclass /*unused*/, jlong site) {
  delete reinterpret_cast<LambdaSite*>(site);  // NOLINT(performance-no-int-to-ptr)
}

jboolean offer_lambdas(JNIEnv* env, jclass /*unused*/, jobject job, jobject call, jboolean enforced,
                       jboolean explain) {
  return boundary(env, [&]() -> jboolean {
    const CallAccount account(env, call);
    Runtime& runtime = engines().runtime();
    if (const DeviceError* failure = explain == JNI_TRUE ? nullptr : lack_of_gpu()) {
      write_decision(env, failure->decision(), call);
      return JNI_FALSE;
    }
    jvm::JavaCaller caller(env, job);
    const LambdaRequest request = read_request(env, job);
    LambdaOffer offer(engines().lambdas(read_processors(env, job)), read_site(env, job), caller,
                      request,
                      read_terms(env, job, forced_reason(enforced == JNI_TRUE, runtime.options())));
    try {
      const LambdaOutcome outcome = explain == JNI_TRUE ? offer.explain() : offer.decide();
      write_outcome(env, outcome, caller, job);
      write_decision(env, outcome.decision, call);
    } catch (const jvm::InitialiserThrew&) {
      const jvm::ExceptionSetAside error(env);
      write_outcome(env, {.decision = {}, .translated = true}, caller, job);
    }
    return as_jboolean(runtime.failure() == nullptr);
  });
}

jboolean note_jvm_time(JNIEnv* env, jclass /*unused*/, jobject job, jlong nanos,
                       jboolean finished) {
  return boundary(env, [&]() -> jboolean {
    LambdaEngine& engine = engines().lambdas(read_processors(env, job));
    LambdaSite& site = read_site(env, job);
    JvmTime report{read_variant(env, job), read_count(env, job), std::chrono::nanoseconds(nanos),
                   finished == JNI_TRUE};
    if (report.variant == kNotLookedAt) {
      jvm::JavaCaller caller(env, job);
      const LambdaRequest request = read_request(env, job);
      const std::optional<int> variant =
          LambdaOffer(engine, site, caller, request, {.expected_jvm_time = report.time}).look();
      if (!variant) return JNI_FALSE;
      write_variant(env, report.variant = *variant, job);
    }
    return as_jboolean(report_jvm_time(engine, site, report));
  });
}

}  // namespace

void bind_lambdas(JNIEnv* env) {
  const std::array methods{
      method("lookForGpu", "()Z", look_for_gpu), method("newSite", "()J", new_site),
      method("freeSite", "(J)V", free_site),
      method("offer",
             "(Ldev/offload/internal/bridge/PipelineFrame;Ldev/offload/internal/bridge/Call;ZZ)Z",
             offer_lambdas),
      method("noteJvmTime", "(Ldev/offload/internal/bridge/PipelineFrame;JZ)Z", note_jvm_time)};
  register_methods(env, "dev/offload/internal/bridge/NativeLambdas", methods);
}

}  // namespace offload::jni
