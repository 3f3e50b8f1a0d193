#include "jni/java_job.hpp"

#include <algorithm>
#include <stdexcept>

#include "jni/binding.hpp"
#include "jvm/java_array.hpp"
#include "jvm/java_rows.hpp"

namespace offload::jni {
namespace {

struct JobFields {
  jfieldID operation;
  jfieldID key_type;
  jfieldID value_type;
  jfieldID from;
  jfieldID count;
  jfieldID parts;
  jfieldID longest_segment;
  jfieldID parallelism;
  jfieldID shape;
  jfieldID descending;
  jfieldID direct;
  jfieldID big_endian;
  jfieldID keys;
  jfieldID values;
  jfieldID positions;
  jfieldID result;
} job_fields;

/// Java has checked these, but in an array that another thread of the caller's could have changed.
std::vector<Index> read_positions(JNIEnv* env, jobject job, const SortJob& sizes) {
  auto* array = static_cast<jintArray>(env->GetObjectField(job, job_fields.positions));
  if (array == nullptr) return {};
  const jsize length = env->GetArrayLength(array);
  std::vector<Index> positions(static_cast<std::size_t>(length));
  env->GetIntArrayRegion(array, 0, length, reinterpret_cast<jint*>(positions.data()));
  const bool valid = sizes.segmented() ? std::ranges::is_sorted(positions) &&
                                             positions.back() - positions.front() == sizes.count
                                       : std::ranges::max(positions) < sizes.count;
  if (!checked(env, valid))
    throw std::runtime_error("the offsets or ranks changed during the call");
  return positions;
}

std::unique_ptr<HostArray> java_array(JNIEnv* env, jobject array, const jvm::ElementType& type,
                                      jint from, std::size_t bytes) {
  return std::make_unique<jvm::JavaArray>(env, static_cast<jarray>(array), type, from,
                                          static_cast<jsize>(bytes / type.key.width));
}

std::unique_ptr<HostArray> direct_buffer(JNIEnv* env, jobject buffer, jint from,
                                         const SortJob& sizes) {
  auto* start = static_cast<std::byte*>(env->GetDirectBufferAddress(buffer));
  if (start == nullptr) throw std::bad_alloc();
  return std::make_unique<SpanArray>(
      std::span(start + static_cast<std::size_t>(from) * sizes.type.width, sizes.bytes()));
}

}  // namespace

void bind_job_fields(JNIEnv* env) {
  const FieldFinder field(env, "dev/offload/internal/bridge/Job");
  job_fields = {.operation = field("operationCode", "I"),
                .key_type = field("keyDescriptor", "C"),
                .value_type = field("valueDescriptor", "C"),
                .from = field("from", "I"),
                .count = field("count", "I"),
                .parts = field("parts", "I"),
                .longest_segment = field("longestSegment", "I"),
                .parallelism = field("parallelism", "I"),
                .shape = field("shape", "I"),
                .descending = field("descending", "Z"),
                .direct = field("direct", "Z"),
                .big_endian = field("bigEndian", "Z"),
                .keys = field("keys"),
                .values = field("values"),
                .positions = field("positions", "[I"),
                .result = field("result")};
}

SortJob read_job(JNIEnv* env, jobject job) {
  const auto number = [&](jfieldID field) {
    return static_cast<unsigned>(env->GetIntField(job, field));
  };
  const jchar value_type = env->GetCharField(job, job_fields.value_type);
  return {.type = jvm::ElementType::of(env->GetCharField(job, job_fields.key_type)).key,
          .count = number(job_fields.count),
          .shape = static_cast<Shape>(number(job_fields.shape)),
          .operation = static_cast<Operation>(number(job_fields.operation)),
          .parts = number(job_fields.parts),
          .value_width = value_type == 0 ? 0U : jvm::ElementType::of(value_type).key.width,
          .cpu_threads = std::max(1U, number(job_fields.parallelism)),
          .longest_segment = number(job_fields.longest_segment)};
}

JobArrays::JobArrays(JNIEnv* env, jobject job, const SortJob& sizes, DevicePointer resident)
    : positions_(read_positions(env, job, sizes)) {
  const auto flag = [&](jfieldID field) { return env->GetBooleanField(job, field) == JNI_TRUE; };
  const jvm::ElementType& key_type =
      jvm::ElementType::of(env->GetCharField(job, job_fields.key_type));
  const jint from = env->GetIntField(job, job_fields.from);
  jobject keys = env->GetObjectField(job, job_fields.keys);
  const bool outputs_on_host = resident == nullptr || sizes.selects();
  if (resident != nullptr) {
    resident += static_cast<std::size_t>(from) * sizes.type.width;
  } else if (sizes.operation == Operation::kSortRows) {
    keys_ = std::make_unique<jvm::JavaRows>(env, keys, key_type, positions_);
  } else if (flag(job_fields.direct)) {
    keys_ = direct_buffer(env, keys, from, sizes);
  } else {
    keys_ = java_array(env, keys, key_type, from, sizes.bytes());
  }
  if (outputs_on_host && sizes.value_width > 0) {
    values_ = java_array(env, env->GetObjectField(job, job_fields.values),
                         jvm::ElementType::of(env->GetCharField(job, job_fields.value_type)), 0,
                         sizes.output_bytes()[1]);
  }
  if (outputs_on_host && !sizes.in_place()) {
    result_ = java_array(env, env->GetObjectField(job, job_fields.result),
                         sizes.selects() ? key_type : jvm::ElementType::of('I'), 0,
                         sizes.output_bytes()[0]);
  }
  data_ = {.keys = keys_.get(),
           .values = values_.get(),
           .result = result_.get(),
           .positions = positions_,
           .order = flag(job_fields.descending) ? Order::kDescending : Order::kAscending,
           .byte_order = flag(job_fields.big_endian) ? std::endian::big : std::endian::native,
           .resident_keys = resident};
}

}  // namespace offload::jni
