#include "jni/native_lambdas.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>
#include <string>

#include "jni/binding.hpp"
#include "jni/engines.hpp"
#include "jni/java_call.hpp"
#include "jni/java_pipeline.hpp"
#include "jni/native_keeping.hpp"
#include "jvm/jvm_classes.hpp"
#include "lambda/explanation.hpp"
#include "lambda/lambda_offer.hpp"
#include "lambda/shard_offer.hpp"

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

void free_site(JNIEnv* /*unused*/, jclass /*unused*/, jlong site) { delete &site_at(site); }

ShardOffers& offers_at(jlong address) {
  return *reinterpret_cast<ShardOffers*>(address);  // NOLINT(performance-no-int-to-ptr)
}

jlong new_shard_offers(JNIEnv* env, jclass /*unused*/, jint nth_gpu, jboolean on_calling_thread) {
  return boundary(env, [&] {
    return reinterpret_cast<jlong>(
        new ShardOffers(static_cast<std::size_t>(nth_gpu), on_calling_thread == JNI_TRUE));
  });
}

void free_shard_offers(JNIEnv* /*unused*/, jclass /*unused*/, jlong offers) {
  delete &offers_at(offers);
}

/// The Java objects of one offer. If there is a loan, the pipeline is only its outline.
struct JavaOffer {
  jlong site;
  jobject pipeline;
  jobject loan;
  jobject routing;
  jobject outcome;
  jobject call;
};

/// Returns whether the GPU is still usable.
jboolean make_offer(JNIEnv* env, const JavaOffer& offer, bool needs_gpu,
                    const std::function<LambdaOutcome(const LambdaCall&)>& action) {
  const CallAccount account(env, offer.call);
  const Runtime& runtime = engines().runtime();
  if (const DeviceError* failure = needs_gpu ? lack_of_gpu() : nullptr) {
    write_decision(env, failure->decision(), offer.call);
    return JNI_FALSE;
  }
  const LocalRef<jobject> shadows(env, read_shadows(env, offer.routing));
  jvm::JavaCaller caller(env, {offer.loan == nullptr ? offer.pipeline : nullptr, offer.loan},
                         shadows);
  const LambdaRequest request = read_request(env, offer.pipeline);
  KeptStore& store = engines().kept();
  const bool may_keep = shadows == nullptr && (store.modes().inputs || store.modes().results);
  try {
    const LambdaOutcome done =
        action({engines().lambdas(), site_at(offer.site), caller, request,
                read_terms(env, offer.routing, runtime.options()), may_keep ? &store : nullptr,
                deferral_at(read_deferral(env, offer.routing))});
    write_outcome(env, done, caller, offer.routing, offer.outcome);
    write_decision(env, done.decision, offer.call);
  } catch (const jvm::InitialiserThrew&) {
    const jvm::ExceptionSetAside error(env);
    write_outcome(env, {.decision = {}, .translated = true}, caller, offer.routing, offer.outcome);
  }
  return as_jboolean(runtime.failure() == nullptr);
}

jboolean offer_whole(JNIEnv* env, jclass /*unused*/, jlong site, jobject pipeline, jobject routing,
                     jobject outcome, jobject call) {
  return boundary(env, [&] {
    return make_offer(env, {site, pipeline, nullptr, routing, outcome, call}, true, offer_call);
  });
}

jboolean appraise(JNIEnv* env, jclass /*unused*/, jlong site, jobject pipeline, jobject routing,
                  jobject outcome, jobject call, jboolean compiles) {
  return boundary(env, [&] {
    return make_offer(env, {site, pipeline, nullptr, routing, outcome, call}, false,
                      compiles == JNI_TRUE ? explain_call : appraise_call);
  });
}

jboolean offer_shard(JNIEnv* env, jclass /*unused*/, jlong site, jlong offers, jobject outline,
                     jobject loan, jobject routing, jobject outcome, jobject call) {
  return boundary(env, [&] {
    return make_offer(env, {site, outline, loan, routing, outcome, call}, true,
                      [&](const LambdaCall& shard) { return offers_at(offers).run(shard); });
  });
}

jint advise(JNIEnv* env, jclass /*unused*/, jlong site, jlong offers, jobject outline, jobject loan,
            jobject routing, jobject outcome, jobject call, jobject progress) {
  return boundary(env, [&] {
    auto advice = ShardOffers::Advice::kStayOut;
    make_offer(env, {site, outline, loan, routing, outcome, call}, true,
               [&](const LambdaCall& running) {
                 LambdaOutcome so_far;
                 advice = offers_at(offers).advise(running, read_progress(env, progress), so_far);
                 return so_far;
               });
    return static_cast<jint>(advice);
  });
}

void order_shard(JNIEnv* env, jclass /*unused*/, jlong offers, jobject progress) {
  boundary(env, [&] {
    const ShardPace::Order order = offers_at(offers).order(read_progress(env, progress));
    write_order(env, order, offers_at(offers).gpus_wanted(), progress);
  });
}

jstring obstacle_to_purity(JNIEnv* env, jclass /*unused*/, jlong site, jobject pipeline) {
  return boundary(env, [&]() -> jstring {
    jvm::JavaCaller caller(env, {pipeline});
    const LambdaRequest request = read_request(env, pipeline);
    const std::optional<std::string> obstacle =
        find_side_effect({engines().lambdas(), site_at(site), caller, request, {}});
    return obstacle ? to_java(env, *obstacle) : nullptr;
  });
}

void export_unsafe_to(JNIEnv* env, jclass /*unused*/, jobject module) {
  boundary(env, [&] {
    const jvm::LocalRef<jclass> object(env, jvm::checked(env, env->FindClass("java/lang/Object")));
    const jvm::LocalRef<jobject> base(env, env->GetModule(object));
    jvm::jvmti().AddModuleExports(base, "jdk.internal.misc", module);
  });
}

void note_jvm_time(JNIEnv* env, jclass /*unused*/, jlong site, jint variant, jlong count,
                   jdouble nanos) {
  boundary(env, [&] {
    report_jvm_time(site_at(site), variant, static_cast<std::size_t>(count), Nanos(nanos));
  });
}

}  // namespace

LambdaSite& site_at(jlong address) {
  return *reinterpret_cast<LambdaSite*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void bind_lambdas(JNIEnv* env) {
  const auto type = [](std::string_view name) {
    return fmt::format("Ldev/offload/internal/bridge/{};", name);
  };
  const std::string results = type("Routing") + type("Outcome") + type("Call");
  const std::string lent = "(JJ" + type("Pipeline") + type("LentPipeline") + results;
  const std::string whole = "(J" + type("Pipeline") + results + ")Z";
  const std::string appraisal = "(J" + type("Pipeline") + results + "Z)Z";
  const std::string purity = "(J" + type("Pipeline") + ")Ljava/lang/String;";
  const std::string shard = lent + ")Z";
  const std::string advice = lent + type("Progress") + ")I";
  const std::array methods{
      method("lookForGpu", "()Z", look_for_gpu),
      method("newSite", "()J", new_site),
      method("freeSite", "(J)V", free_site),
      method("newShardOffers", "(IZ)J", new_shard_offers),
      method("freeShardOffers", "(J)V", free_shard_offers),
      method("offer", whole.c_str(), offer_whole),
      method("appraise", appraisal.c_str(), appraise),
      method("offerShard", shard.c_str(), offer_shard),
      method("advise", advice.c_str(), advise),
      method("orderShard", "(JLdev/offload/internal/bridge/Progress;)V", order_shard),
      method("obstacleToPurity", purity.c_str(), obstacle_to_purity),
      method("exportUnsafeTo", "(Ljava/lang/Module;)V", export_unsafe_to),
      method("noteJvmTime", "(JIJD)V", note_jvm_time)};
  register_methods(env, "dev/offload/internal/bridge/NativeLambdas", methods);
}

}  // namespace offload::jni
