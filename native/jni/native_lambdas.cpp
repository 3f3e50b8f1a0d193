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
  return boundary(env, [] { return as_jboolean(lack_of_gpu() == nullptr); });
}

jlong new_site(JNIEnv* env, jclass /*unused*/) {
  return boundary(env, [] { return reinterpret_cast<jlong>(new LambdaSite()); });
}

LambdaSite& site_at(jlong address) {
  return *reinterpret_cast<LambdaSite*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void free_site(JNIEnv* /*unused*/, jclass /*unused*/, jlong site) { delete &site_at(site); }

jboolean offer_lambdas(JNIEnv* env, jclass /*unused*/, jlong site, jobject pipeline,
                       jobject routing, jobject outcome, jobject call, jboolean enforced,
                       jboolean explain) {
  return boundary(env, [&]() -> jboolean {
    const CallAccount account(env, call);
    const Runtime& runtime = engines().runtime();
    if (const DeviceError* failure = explain == JNI_TRUE ? nullptr : lack_of_gpu()) {
      write_decision(env, failure->decision(), call);
      return JNI_FALSE;
    }
    jvm::JavaCaller caller(env, {.pipeline = pipeline});
    const LambdaRequest request = read_request(env, pipeline);
    const auto forced = forced_reason(enforced == JNI_TRUE, runtime.options());
    LambdaOffer offer(engines().lambdas(), site_at(site), caller, request,
                      read_terms(env, routing, forced));
    try {
      const LambdaOutcome done = explain == JNI_TRUE ? offer.explain() : offer.decide();
      write_outcome(env, done, caller, routing, outcome);
      write_decision(env, done.decision, call);
    } catch (const jvm::InitialiserThrew&) {
      const jvm::ExceptionSetAside error(env);
      write_outcome(env, {.decision = {}, .translated = true}, caller, routing, outcome);
    }
    return as_jboolean(runtime.failure() == nullptr);
  });
}

jboolean look_at(JNIEnv* env, jclass /*unused*/, jlong site, jobject outline, jobject loan,
                 jlong nanos) {
  return boundary(env, [&] {
    jvm::JavaCaller caller(env, {.loan = loan});
    const LambdaRequest request = read_request(env, outline);
    const OfferTerms terms{.expected_jvm_time = std::chrono::nanoseconds(nanos)};
    const std::optional<int> variant =
        LambdaOffer(engines().lambdas(), site_at(site), caller, request, terms).look();
    if (variant) jvm::set_lent_variant(env, loan, *variant);
    return as_jboolean(variant.has_value());
  });
}

jboolean note_jvm_time(JNIEnv* env, jclass /*unused*/, jlong site, jint variant, jlong count,
                       jlong nanos, jboolean finished) {
  return boundary(env, [&] {
    const JvmTime report{variant, static_cast<std::size_t>(count), std::chrono::nanoseconds(nanos),
                         finished == JNI_TRUE};
    return as_jboolean(report_jvm_time(engines().lambdas(), site_at(site), report));
  });
}

}  // namespace

void bind_lambdas(JNIEnv* env) {
  const std::array methods{
      method("lookForGpu", "()Z", look_for_gpu),
      method("newSite", "()J", new_site),
      method("freeSite", "(J)V", free_site),
      method("offer",
             "(JLdev/offload/internal/bridge/Pipeline;Ldev/offload/internal/bridge/Routing;"
             "Ldev/offload/internal/bridge/Outcome;Ldev/offload/internal/bridge/Call;ZZ)Z",
             offer_lambdas),
      method(
          "look",
          "(JLdev/offload/internal/bridge/Pipeline;Ldev/offload/internal/bridge/LentPipeline;J)Z",
          look_at),
      method("noteJvmTime", "(JIJJZ)Z", note_jvm_time)};
  register_methods(env, "dev/offload/internal/bridge/NativeLambdas", methods);
}

}  // namespace offload::jni
