#include "jvm/java_heap_reader.hpp"

#include <bit>
#include <new>
#include <utility>

#include "jvm/device_arrays.hpp"
#include "jvm/java_array.hpp"
#include "jvm/java_fields.hpp"
#include "jvm/java_survey.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jvm {
namespace {

struct RootFields {
  jfieldID source;
  jfieldID functions;
  jfieldID target;
  jfieldID target_offset;
};

struct LoanFields {
  jfieldID pipeline;
  jfieldID recalled;
};

const RootFields& root_fields(JNIEnv* env) {
  static const RootFields found = [&] {
    const FieldFinder field(env, "dev/offload/internal/bridge/Pipeline");
    return RootFields{field("source"), field("functions", "[Ljava/lang/Object;"), field("target"),
                      field("targetOffset", "I")};
  }();
  return found;
}

const LoanFields& loan_fields(JNIEnv* env) {
  static const LoanFields found = [&] {
    const FieldFinder field(env, "dev/offload/internal/bridge/LentPipeline");
    return LoanFields{field("pipeline", "Ldev/offload/internal/bridge/Pipeline;"),
                      field("recalled", "Z")};
  }();
  return found;
}

}  // namespace

template <class Caller>
auto JavaHeapReader::call_loan(const char* name, const char* descriptor, Caller caller) {
  return unless_out_of_room(env_, call_method(env_, caller, loan_, name, descriptor));
}

bool JavaHeapReader::open() {
  if (loan_ == nullptr) return false;
  const LoanFields& fields = loan_fields(env_);
  if (call_has_ended()) {
    const auto start = Clock::now();
    jobject next = call_loan("successor", "()Ldev/offload/internal/bridge/LentPipeline;",
                             &JNIEnv::CallObjectMethod);
    waited_ += Clock::now() - start;
    if (next != nullptr) loan_ = next;
  }
  if (env_->MonitorEnter(loan_) != JNI_OK) throw std::bad_alloc();
  pipeline_ = env_->GetObjectField(loan_, fields.pipeline);
  if (!call_has_ended()) return true;
  close();
  throw WalkTooLong();
}

void JavaHeapReader::close() noexcept {
  native_holds_.release();
  if (loan_ == nullptr) return;
  env_->DeleteLocalRef(std::exchange(pipeline_, nullptr));
  env_->MonitorExit(loan_);
}

bool JavaHeapReader::call_has_ended() {
  return loan_ != nullptr && env_->GetBooleanField(loan_, loan_fields(env_).recalled) == JNI_TRUE;
}

bool JavaHeapReader::keep_loan() {
  return loan_ == nullptr || call_loan("keep", "()Z", &JNIEnv::CallBooleanMethod) == JNI_TRUE;
}

std::pair<jarray, jsize> JavaHeapReader::target() {
  const RootFields& fields = root_fields(env_);
  return {static_cast<jarray>(env_->GetObjectField(pipeline_, fields.target)),
          env_->GetIntField(pipeline_, fields.target_offset)};
}

Handle JavaHeapReader::source() {
  return handle_of(env_->GetObjectField(pipeline_, root_fields(env_).source));
}

Handle JavaHeapReader::function(std::size_t stage) {
  const LocalRef<jobjectArray> all(env_,
                                   env_->GetObjectField(pipeline_, root_fields(env_).functions));
  return handle_of(env_->GetObjectArrayElement(all, static_cast<jsize>(stage)));
}

Handle JavaHeapReader::statics(const compiler::Class& type) {
  return handle_of(env_->NewLocalRef(weak_class(type)));
}

Handle JavaHeapReader::element(Handle array, int index) {
  return handle_of(env_->GetObjectArrayElement(static_cast<jobjectArray>(object_of(array)), index));
}

Handle JavaHeapReader::reference_field(Handle object, const compiler::Field& field) {
  if (field.source == compiler::Field::Source::kClass) return statics(*field.literal);
  if (field.source == compiler::Field::Source::kString) {
    const LocalRef<jobject> text(env_,
                                 unless_out_of_room(env_, env_->NewStringUTF(field.text.c_str())));
    return handle_of(unless_out_of_room(env_, call_method(env_, &JNIEnv::CallObjectMethod, text,
                                                          "intern", "()Ljava/lang/String;")));
  }
  return handle_of(get_field(env_, object_of(object), field).l);
}

std::uint64_t JavaHeapReader::primitive_field(Handle object, const compiler::Field& field) {
  if (field.source == compiler::Field::Source::kIdentityHash)
    return static_cast<std::uint32_t>(identity_hash(object));
  return std::bit_cast<std::uint64_t>(get_field(env_, object_of(object), field));
}

void JavaHeapReader::primitive_elements(Handle array, compiler::Type type, std::size_t offset,
                                        std::span<std::byte> to) {
  ElementType::of(static_cast<jchar>(type))
      .read(env_, static_cast<jarray>(object_of(array)), offset, to);
}

std::unique_ptr<HeapSurvey> JavaHeapReader::new_survey(const Shapes& shapes,
                                                       const SurveyTerms& terms) {
  return std::make_unique<JavaSurvey>(env_, shapes, terms);
}

const compiler::Node* JavaHeapReader::node_of(Handle object,
                                              std::span<compiler::Node* const> candidates) {
  const LocalRef<jclass> type(env_, env_->GetObjectClass(object_of(object)));
  for (const compiler::Node* node : candidates) {
    if (env_->IsSameObject(type, weak_class(*node->type)) == JNI_TRUE) return node;
  }
  return nullptr;
}

int JavaHeapReader::length(Handle array, const compiler::Class& type) {
  return type.resident_elements() != compiler::Type::kVoid
             ? device_array_length(env_, object_of(array))
             : env_->GetArrayLength(static_cast<jarray>(object_of(array)));
}

/// HotSpot gives JVMTI the same hash as System.identityHashCode.
std::int32_t JavaHeapReader::identity_hash(Handle object) {
  jint hash = 0;
  jvmti().GetObjectHashCode(object_of(object), &hash);
  return hash;
}

bool JavaHeapReader::same(Handle one, Handle other) {
  return env_->IsSameObject(object_of(one), object_of(other)) == JNI_TRUE;
}

void JavaHeapReader::drop(Handle local) noexcept { env_->DeleteLocalRef(object_of(local)); }

Handle JavaHeapReader::keep(Handle object) {
  jobject kept = env_->NewGlobalRef(object_of(object));
  if (kept == nullptr) throw std::bad_alloc();
  return handle_of(kept);
}

void JavaHeapReader::release(std::span<const Handle> kept) noexcept {
  for (Handle handle : kept) {
    if (handle != nullptr) env_->DeleteGlobalRef(object_of(handle));
  }
}

}  // namespace offload::jvm
