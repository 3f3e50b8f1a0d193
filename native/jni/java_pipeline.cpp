#include "jni/java_pipeline.hpp"

#include "jni/binding.hpp"

namespace offload::jni {
namespace {

using compiler::Step;
using compiler::Type;

struct Fields {
  explicit Fields(JNIEnv* env) : find(env, "dev/offload/internal/bridge/PipelineFrame") {}

  // Of use only during construction.
  FieldFinder find;

  jfieldID source = find("source");
  jfieldID source_type = find("sourceType", "C");
  jfieldID first = find("first", "J");
  jfieldID count = find("count", "J");
  jfieldID steps = find("steps", "[I");
  jfieldID types = find("types", "[C");
  jfieldID on_one_thread = find("onOneThread", "Z");
  jfieldID busy_array = find("busyArray", "Ldev/offload/DeviceArray;");
  jfieldID holds_arrays = find("holdsArrays", "Z");
  jfieldID has_identity = find("hasIdentity", "Z");
  jfieldID identity = find("identity", "J");
  jfieldID value = find("value", "J");
  jfieldID least = find("least", "J");
  jfieldID greatest = find("greatest", "J");
  jfieldID passed = find("passed", "J");
  jfieldID array = find("array", "Ljava/lang/Object;");
  jfieldID site = find("site", "J");
  jfieldID expected_nanos = find("expectedNanos", "D");
  jfieldID processors = find("processors", "I");
  jfieldID variant = find("variant", "I");
  jfieldID translated = find("translated", "Z");
  jfieldID kernel_source = find("kernelSource", "Ljava/lang/String;");
};

/// Looked up on first use, so that a program that only sorts never loads the class.
const Fields& fields() {
  static const Fields found(jvm::current_env());
  return found;
}

compiler::Pipeline read_shape(JNIEnv* env, jobject pipeline) {
  const bool from_array =
      LocalRef<jobject>(env, env->GetObjectField(pipeline, fields().source)) != nullptr;
  const LocalRef<jintArray> steps(env, env->GetObjectField(pipeline, fields().steps));
  const LocalRef<jcharArray> types(env, env->GetObjectField(pipeline, fields().types));
  compiler::Pipeline shape{from_array,
                           static_cast<Type>(env->GetCharField(pipeline, fields().source_type))};
  for (jsize index = 0, end = env->GetArrayLength(steps); index < end; ++index) {
    jint step = 0;
    jchar type = 0;
    env->GetIntArrayRegion(steps, index, 1, &step);
    env->GetCharArrayRegion(checked(env, types.get()), index, 1, &type);
    shape.stages.push_back({static_cast<Step>(step), static_cast<Type>(checked(env, type))});
  }
  return shape;
}

}  // namespace

LambdaRequest read_request(JNIEnv* env, jobject pipeline) {
  const auto flag = [&](jfieldID field) {
    return env->GetBooleanField(pipeline, field) == JNI_TRUE;
  };
  LambdaRequest request{.pipeline = read_shape(env, pipeline),
                        .first = env->GetLongField(pipeline, fields().first),
                        .count = read_count(env, pipeline),
                        .on_one_thread = flag(fields().on_one_thread)};
  if (flag(fields().has_identity))
    request.identity = env->GetLongField(pipeline, fields().identity);
  return request;
}

OfferTerms read_terms(JNIEnv* env, jobject pipeline, std::optional<Reason> forced) {
  return {forced, Nanos(env->GetDoubleField(pipeline, fields().expected_nanos)),
          env->GetBooleanField(pipeline, fields().holds_arrays) == JNI_TRUE};
}

LambdaSite& read_site(JNIEnv* env, jobject pipeline) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Java holds the address.
  return *reinterpret_cast<LambdaSite*>(env->GetLongField(pipeline, fields().site));
}

std::size_t read_count(JNIEnv* env, jobject pipeline) {
  return static_cast<std::size_t>(env->GetLongField(pipeline, fields().count));
}

unsigned read_processors(JNIEnv* env, jobject pipeline) {
  return static_cast<unsigned>(env->GetIntField(pipeline, fields().processors));
}

int read_variant(JNIEnv* env, jobject pipeline) {
  return env->GetIntField(pipeline, fields().variant);
}

void write_variant(JNIEnv* env, int variant, jobject pipeline) {
  env->SetIntField(pipeline, fields().variant, variant);
}

void write_outcome(JNIEnv* env, const LambdaOutcome& outcome, const jvm::JavaCaller& caller,
                   jobject pipeline) {
  write_variant(env, outcome.variant, pipeline);
  env->SetBooleanField(pipeline, fields().translated, as_jboolean(outcome.translated));
  if (caller.busy_array() != nullptr) {
    env->SetObjectField(pipeline, fields().busy_array, caller.busy_array());
  }
  if (!outcome.kernel_source.empty()) {
    env->SetObjectField(pipeline, fields().kernel_source, to_java(env, outcome.kernel_source));
  }
  if (!outcome.decision.on_gpu()) return;
  env->SetLongField(pipeline, fields().passed, outcome.result.passed);
  env->SetLongField(pipeline, fields().value, outcome.result.value);
  env->SetLongField(pipeline, fields().least, outcome.result.least);
  env->SetLongField(pipeline, fields().greatest, outcome.result.greatest);
  env->SetObjectField(pipeline, fields().array, caller.made_array());
}

}  // namespace offload::jni
