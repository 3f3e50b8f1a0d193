#include "jni/java_pipeline.hpp"

#include <bit>
#include <cmath>
#include <new>

#include "jni/binding.hpp"

namespace offload::jni {
namespace {

using compiler::Step;
using compiler::Type;

struct Fields {
  explicit Fields(JNIEnv* env) : find(env, "dev/offload/internal/bridge/PipelineFrame") {}

  // Of use only during construction.
  FieldFinder find;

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
  static const Fields found(current_env());
  return found;
}

jarray new_array(JNIEnv* env, Type type, jsize length) {
  if (type == Type::kInt) return env->NewIntArray(length);
  if (type == Type::kLong) return env->NewLongArray(length);
  return type == Type::kFloat ? static_cast<jarray>(env->NewFloatArray(length))
                              : env->NewDoubleArray(length);
}

}  // namespace

JavaPipeline::JavaPipeline(JNIEnv* env, jobject pipeline, PinnedMemory& host_memory)
    : env_(env),
      pipeline_(pipeline),
      host_memory_(host_memory),
      first_(env->GetLongField(pipeline, fields().first)),
      count_(static_cast<std::size_t>(env->GetLongField(pipeline, fields().count))) {}

LambdaSite& JavaPipeline::site() const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Java holds the address.
  return *reinterpret_cast<LambdaSite*>(env_->GetLongField(pipeline_, fields().site));
}

compiler::Pipeline JavaPipeline::shape() const {
  const HeldRoots roots(env_, pipeline_);
  const LocalRef<jobject> source(env_, roots.source());
  const LocalRef<jintArray> steps(env_, env_->GetObjectField(pipeline_, fields().steps));
  const LocalRef<jcharArray> types(env_, env_->GetObjectField(pipeline_, fields().types));
  compiler::Pipeline shape{source != nullptr,
                           static_cast<Type>(env_->GetCharField(pipeline_, fields().source_type))};
  for (jsize index = 0, end = env_->GetArrayLength(steps); index < end; ++index) {
    jint step = 0;
    jchar type = 0;
    env_->GetIntArrayRegion(steps, index, 1, &step);
    env_->GetCharArrayRegion(checked(env_, types.get()), index, 1, &type);
    shape.stages.push_back({static_cast<Step>(step), static_cast<Type>(checked(env_, type))});
  }
  return shape;
}

Nanos JavaPipeline::expected_jvm_time() const {
  return Nanos(env_->GetDoubleField(pipeline_, fields().expected_nanos));
}

unsigned JavaPipeline::processors() const {
  return static_cast<unsigned>(env_->GetIntField(pipeline_, fields().processors));
}

Match JavaPipeline::match(Nanos allowed_time) const {
  Match match =
      site().match(env_, shape(), {pipeline_, first_, count_, allowed_time, host_memory_});
  if (count_ > 1 && !match.walk->elements_are_independent() &&
      env_->GetBooleanField(pipeline_, fields().on_one_thread) == JNI_TRUE) {
    throw compiler::Refusal(
        "the stream's pool runs it on one thread, and on a GPU its elements might race; give the "
        "pool more threads, or let element i write only index i of arrays");
  }
  set_variant(match.variant->number);
  return match;
}

LambdaCall JavaPipeline::call(HeapWalk& walk, HeapAccess& heap) {
  java::Totals identity{};
  identity.count = env_->GetBooleanField(pipeline_, fields().has_identity);
  identity.value.whole = env_->GetLongField(pipeline_, fields().identity);
  return {first_,   count_,
          identity, walk.image(),
          heap,     [this](std::size_t length) -> HostArray& { return make_array(length); }};
}

HostArray& JavaPipeline::make_array(std::size_t length) {
  const Type type = shape().terminal().type;
  const LocalRef<jarray> array(env_, new_array(env_, type, static_cast<jsize>(length)));
  if (env_->ExceptionCheck() == JNI_TRUE) {
    env_->ExceptionClear();
    throw std::bad_alloc();
  }
  env_->SetObjectField(pipeline_, fields().array, array);
  return result_.emplace(env_, array, ElementType::of(static_cast<jchar>(type)), 0,
                         static_cast<jsize>(length));
}

int JavaPipeline::variant() const { return env_->GetIntField(pipeline_, fields().variant); }

void JavaPipeline::set_variant(int number) const {
  env_->SetIntField(pipeline_, fields().variant, number);
}

bool JavaPipeline::holds_arrays() const {
  return env_->GetBooleanField(pipeline_, fields().holds_arrays) == JNI_TRUE;
}

void JavaPipeline::set_busy(jobject device_array) const {
  env_->SetObjectField(pipeline_, fields().busy_array, device_array);
}

void JavaPipeline::set_translated(bool translated) const {
  env_->SetBooleanField(pipeline_, fields().translated, translated ? JNI_TRUE : JNI_FALSE);
}

void JavaPipeline::set_source(const std::string& source) const {
  env_->SetObjectField(pipeline_, fields().kernel_source,
                       LocalRef<jobject>(env_, to_java(env_, source)));
}

void JavaPipeline::set_result(compiler::Stage terminal, const java::Totals& totals) const {
  auto value = std::bit_cast<jlong>(totals.value);
  const auto sum = std::bit_cast<double>(value);
  const bool real = terminal.type == Type::kFloat || terminal.type == Type::kDouble;
  // After an infinity the compensation is NaN, and the plain sum is the answer, as in the JDK.
  if (real && terminal.step < Step::kReduce && std::isfinite(sum) && std::isfinite(totals.lost)) {
    value = std::bit_cast<jlong>(sum + totals.lost);
  }
  const bool counts_identity = env_->GetBooleanField(pipeline_, fields().has_identity) == JNI_TRUE;
  env_->SetLongField(pipeline_, fields().passed, totals.count - (counts_identity ? 1 : 0));
  env_->SetLongField(pipeline_, fields().value, value);
  env_->SetLongField(pipeline_, fields().least, std::bit_cast<jlong>(totals.least));
  env_->SetLongField(pipeline_, fields().greatest, std::bit_cast<jlong>(totals.greatest));
}

}  // namespace offload::jni
