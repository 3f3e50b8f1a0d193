#include "jni/java_pipeline.hpp"

#include "jni/binding.hpp"

namespace offload::jni {
namespace {

struct Fields {
  explicit Fields(JNIEnv* env)
      : of_pipeline(env, "dev/offload/internal/bridge/Pipeline"),
        of_routing(env, "dev/offload/internal/bridge/Routing"),
        of_outcome(env, "dev/offload/internal/bridge/Outcome"),
        of_progress(env, "dev/offload/internal/bridge/Progress") {}

  // Of use only during construction.
  FieldFinder of_pipeline;
  FieldFinder of_routing;
  FieldFinder of_outcome;
  FieldFinder of_progress;

  jfieldID from_array = of_pipeline("fromArray", "Z");
  jfieldID source_type = of_pipeline("sourceType", "C");
  jfieldID first = of_pipeline("first", "J");
  jfieldID count = of_pipeline("count", "J");
  jfieldID steps = of_pipeline("steps", "[I");
  jfieldID types = of_pipeline("types", "[C");
  jfieldID on_one_thread = of_pipeline("onOneThread", "Z");
  jfieldID result_stays = of_pipeline("resultStays", "Z");
  jfieldID identity = of_pipeline("identity", "Ljava/lang/Number;");
  jfieldID encoded_identity = of_pipeline("encodedIdentity", "J");

  jfieldID expected_nanos = of_routing("expectedNanos", "D");
  jfieldID spent_nanos = of_routing("spentNanos", "J");
  jfieldID copying_nanos = of_routing("copyingNanos", "J");
  jfieldID enforced = of_routing("enforced", "Z");
  jfieldID is_all_or_nothing = of_routing("isAllOrNothing", "Z");
  jfieldID may_use_device_arrays = of_routing("mayUseDeviceArrays", "Z");
  jfieldID course = of_routing("nativeCourse", "I");
  jfieldID stands_for_nanos = of_routing("standsForNanos", "D");
  jfieldID holds_arrays = of_routing("holdsArrays", "Z");
  jfieldID variant = of_routing("variant", "I");
  jfieldID deferral = of_routing("deferral", "J");
  jfieldID free_heap = of_routing("freeHeap", "J");
  jfieldID is_logged = of_routing("isLogged", "Z");
  jfieldID wants_look_ahead = of_routing("wantsLookAhead", "Z");
  jfieldID shadows = of_routing("shadows");

  jfieldID ran_on_gpu = of_outcome("ranOnGpu", "Z");
  jfieldID value = of_outcome("value", "J");
  jfieldID least = of_outcome("least", "J");
  jfieldID greatest = of_outcome("greatest", "J");
  jfieldID passed = of_outcome("passed", "J");
  jfieldID array = of_outcome("array");
  jfieldID resident = of_outcome("resident", "J");
  jfieldID busy = of_outcome("busy");
  jfieldID translated = of_outcome("translated", "Z");
  jfieldID kernel_source = of_outcome("kernelSource", "Ljava/lang/String;");
  jfieldID bytes_up = of_outcome("bytesUp", "J");
  jfieldID bytes_down = of_outcome("bytesDown", "J");
  jfieldID threads = of_outcome("threads", "J");

  jfieldID elements = of_progress("count", "J");
  jfieldID left = of_progress("left", "J");
  jfieldID longest = of_progress("longest", "J");
  jfieldID longest_has_worker = of_progress("longestHasWorker", "Z");
  jfieldID may_end_early = of_progress("mayEndEarly", "Z");
  jfieldID workers = of_progress("workers", "I");
  jfieldID nanos_per_element = of_progress("nanosPerElement", "D");
  jfieldID elapsed_nanos = of_progress("elapsedNanos", "J");
  jfieldID gpus = of_progress("gpus", "I");
  jfieldID shard_length = of_progress("shardLength", "J");
  jfieldID grace_nanos = of_progress("graceNanos", "D");
  jfieldID gpus_wanted = of_progress("gpusWanted", "I");
};

/// Looked up on first use, so that a program that only sorts never loads the classes.
const Fields& fields() {
  static const Fields found(jvm::current_env());
  return found;
}

std::vector<compiler::Stage> read_stages(JNIEnv* env, jobject pipeline) {
  const LocalRef<jintArray> steps(env, env->GetObjectField(pipeline, fields().steps));
  const LocalRef<jcharArray> types(env, env->GetObjectField(pipeline, fields().types));
  std::vector<compiler::Stage> stages;
  for (jsize index = 0, end = env->GetArrayLength(steps); index < end; ++index) {
    jint step = 0;
    jchar type = 0;
    env->GetIntArrayRegion(steps, index, 1, &step);
    env->GetCharArrayRegion(checked(env, types.get()), index, 1, &type);
    stages.push_back(
        {static_cast<compiler::Step>(step), static_cast<compiler::Type>(checked(env, type))});
  }
  return stages;
}

}  // namespace

LambdaRequest read_request(JNIEnv* env, jobject pipeline) {
  const Fields& field = fields();
  const auto flag = [&](jfieldID id) { return env->GetBooleanField(pipeline, id) == JNI_TRUE; };
  LambdaRequest request;
  request.pipeline.from_array = flag(field.from_array);
  request.pipeline.source =
      static_cast<compiler::Type>(env->GetCharField(pipeline, field.source_type));
  request.pipeline.stages = read_stages(env, pipeline);
  request.first = env->GetLongField(pipeline, field.first);
  request.count = static_cast<std::size_t>(env->GetLongField(pipeline, field.count));
  if (LocalRef<jobject>(env, env->GetObjectField(pipeline, field.identity)).get() != nullptr) {
    request.identity = env->GetLongField(pipeline, field.encoded_identity);
  }
  request.on_one_thread = flag(field.on_one_thread);
  request.result_stays = flag(field.result_stays);
  return request;
}

OfferTerms read_terms(JNIEnv* env, jobject routing, const Options& options) {
  const Fields& field = fields();
  const auto flag = [&](jfieldID id) { return env->GetBooleanField(routing, id) == JNI_TRUE; };
  return {
      .forced = forced_reason(flag(field.enforced), options),
      .expected_jvm_time = Nanos(env->GetDoubleField(routing, field.expected_nanos)),
      .jvm_total = std::chrono::nanoseconds(env->GetLongField(routing, field.spent_nanos)),
      .copying_source = std::chrono::nanoseconds(env->GetLongField(routing, field.copying_nanos)),
      .may_use_device_arrays = flag(field.may_use_device_arrays),
      .holds_arrays = flag(field.holds_arrays),
      .is_all_or_nothing = flag(field.is_all_or_nothing),
      .is_dry_run = LocalRef<jobject>(env, read_shadows(env, routing)) != nullptr,
      .free_heap = static_cast<std::size_t>(env->GetLongField(routing, field.free_heap))};
}

jlong read_deferral(JNIEnv* env, jobject routing) {
  return env->GetLongField(routing, fields().deferral);
}

jobject read_shadows(JNIEnv* env, jobject routing) {
  return env->GetObjectField(routing, fields().shadows);
}

Progress read_progress(JNIEnv* env, jobject progress) {
  const Fields& field = fields();
  const auto size = [&](jfieldID id) {
    return static_cast<std::size_t>(env->GetLongField(progress, id));
  };
  return {
      .count = size(field.elements),
      .left = size(field.left),
      .longest = size(field.longest),
      .longest_has_worker = env->GetBooleanField(progress, field.longest_has_worker) == JNI_TRUE,
      .workers = static_cast<unsigned>(env->GetIntField(progress, field.workers)),
      .per_element = Nanos(env->GetDoubleField(progress, field.nanos_per_element)),
      .elapsed = std::chrono::nanoseconds(env->GetLongField(progress, field.elapsed_nanos)),
      .gpus = static_cast<std::size_t>(env->GetIntField(progress, field.gpus)),
      .may_end_early = env->GetBooleanField(progress, field.may_end_early) == JNI_TRUE};
}

void write_order(JNIEnv* env, const ShardPace::Order& order, std::size_t gpus_wanted,
                 jobject progress) {
  env->SetLongField(progress, fields().shard_length, static_cast<jlong>(order.length));
  env->SetDoubleField(progress, fields().grace_nanos, order.grace.count());
  env->SetIntField(progress, fields().gpus_wanted, static_cast<jint>(gpus_wanted));
}

void write_outcome(JNIEnv* env, const LambdaOutcome& done, jvm::JavaCaller& caller, jobject routing,
                   jobject outcome) {
  const Fields& field = fields();
  env->SetIntField(routing, field.variant, done.variant);
  env->SetIntField(routing, field.course, static_cast<jint>(done.course));
  env->SetDoubleField(routing, field.stands_for_nanos, done.stands_for.count());
  env->SetBooleanField(routing, field.is_logged, as_jboolean(done.is_logged));
  env->SetBooleanField(routing, field.wants_look_ahead, as_jboolean(done.wants_look_ahead));
  env->SetBooleanField(outcome, field.translated, as_jboolean(done.translated));
  env->SetObjectField(outcome, field.busy, caller.busy_copies());
  if (!done.kernel_source.empty()) {
    env->SetObjectField(outcome, field.kernel_source, to_java(env, done.kernel_source));
  }
  if (const std::optional<Demand>& demand = done.demand) {
    env->SetLongField(outcome, field.bytes_up, static_cast<jlong>(demand->bytes_up));
    env->SetLongField(outcome, field.bytes_down, static_cast<jlong>(demand->bytes_down));
    env->SetLongField(outcome, field.threads, static_cast<jlong>(demand->count * demand->lanes));
  }
  if (done.course != Course::kGpu) return;
  env->SetBooleanField(outcome, field.ran_on_gpu, JNI_TRUE);
  env->SetLongField(outcome, field.passed, done.result.passed);
  env->SetLongField(outcome, field.value, done.result.value);
  env->SetLongField(outcome, field.least, done.result.least);
  env->SetLongField(outcome, field.greatest, done.result.greatest);
  env->SetObjectField(outcome, field.array, caller.made_array());
  env->SetLongField(outcome, field.resident,
                    reinterpret_cast<jlong>(caller.take_kept_array().release()));
}

}  // namespace offload::jni
