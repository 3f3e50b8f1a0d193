#include "jni/native_lambdas.hpp"

#include <array>

#include "jni/binding.hpp"
#include "jni/java_call.hpp"
#include "jni/lambda_offer.hpp"
#include "sort/sort_engine.hpp"

namespace offload::jni {
namespace {

/// Never destroyed, like the runtime.
LambdaEngine& lambdas(const JavaPipeline& pipeline) {
  static auto* const made = new LambdaEngine(engine().runtime(), pipeline.processors());
  return *made;
}

/// Asked first, so that no objects are walked and no code is translated in vain.
const DeviceError* lack_of_gpu() {
  engine().runtime().look_for_a_gpu();
  return engine().runtime().failure();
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
    Runtime& runtime = engine().runtime();
    if (const DeviceError* failure = explain == JNI_TRUE ? nullptr : lack_of_gpu()) {
      write_decision(env, failure->decision(), call);
      return JNI_FALSE;
    }
    std::optional<Reason> forced;
    if (runtime.options().threshold) forced = Reason::kAboveThreshold;
    if (enforced == JNI_TRUE) forced = Reason::kEnforced;
    JavaPipeline pipeline(env, job, runtime.host_memory());
    LambdaOffer offered(env, lambdas(pipeline), pipeline, forced);
    write_decision(env, explain == JNI_TRUE ? offered.explain() : offered.decide(), call);
    return runtime.failure() == nullptr ? JNI_TRUE : JNI_FALSE;
  });
}

jboolean note_jvm_time(JNIEnv* env, jclass /*unused*/, jobject job, jlong nanos,
                       jboolean finished) {
  return boundary(env, [&]() -> jboolean {
    JavaPipeline pipeline(env, job, engine().runtime().host_memory());
    const Nanos time = std::chrono::nanoseconds(nanos);
    LambdaSite& site = pipeline.site();
    if (finished == JNI_TRUE) site.rest.note_cpu_time(time);
    if (pipeline.variant() == 0 && !site.rest.decision(pipeline.count())) {
      if (!LambdaOffer(env, lambdas(pipeline), pipeline, std::nullopt).look(time)) return JNI_FALSE;
    }
    LambdaSite::Seen seen = site.last_seen(pipeline.variant());
    if (seen.variant == nullptr || seen.variant->compilation.obstacle() != nullptr) return JNI_TRUE;
    seen.sizes.count = pipeline.count();
    const bool settled = lambdas(pipeline).note_cpu_time(
        seen.variant->kernel, seen.sizes, seen.walk_time, time, finished == JNI_TRUE);
    return settled ? JNI_TRUE : JNI_FALSE;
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
