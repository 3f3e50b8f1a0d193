#include "jvm/java_thread.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "jvm/java_fields.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {
namespace {

/// A class whose code was never read is not missed when it is unloaded, so those would pile up.
constexpr std::size_t kMostAcquaintances = 1000;

std::int32_t identity_hash_of(jobject object) {
  jint hash = 0;
  jvmti().GetObjectHashCode(object, &hash);
  return hash;
}

template <class Array, class Element>
lookahead::Contents primitive_at(JNIEnv* env, void (JNIEnv::*get)(Array, jsize, jsize, Element*),
                                 Handle array, int index) {
  Element element{};
  (env->*get)(static_cast<Array>(object_of(array)), index, 1, &element);
  lookahead::Contents contents;
  std::memcpy(&contents.bits, &element, sizeof element);
  return contents;
}

}  // namespace

Acquaintances::~Acquaintances() {
  for (const auto& [text, string] : strings_) current_env()->DeleteWeakGlobalRef(string);
}

bool Acquaintances::is_outdated() const {
  return classes_.size() > kMostAcquaintances || classes_.have_changed();
}

compiler::Class& Acquaintances::class_for(JNIEnv* env, jclass type) {
  const std::int32_t hash = identity_hash_of(type);
  for (auto [met, end] = classes_by_hash_.equal_range(hash); met != end; ++met) {
    if (env->IsSameObject(met->second->weak(), type) == JNI_TRUE) return *met->second;
  }
  return *classes_by_hash_.emplace(hash, &classes_.of(type))->second;
}

const compiler::Method* Acquaintances::method_for(JNIEnv* env, jmethodID id) {
  if (const auto met = methods_.find(id); met != methods_.end()) return met->second;
  jclass owner = nullptr;
  if (jvmti().GetMethodDeclaringClass(id, &owner) != JVMTI_ERROR_NONE) return nullptr;
  const auto& declared = class_for(env, LocalRef<jclass>(env, owner)).methods();
  // The JVM gives the old code of a redefined method an id of its own.
  const auto found = std::ranges::find(declared, id, &compiler::Method::id);
  return found == declared.end() ? nullptr : methods_[id] = &*found;
}

jobject Acquaintances::interned(JNIEnv* env, const std::string& text) {
  static auto* const intern =
      MethodFinder(env, "java/lang/String")("intern", "()Ljava/lang/String;");
  jweak& known = strings_[text];
  if (jobject alive = env->NewLocalRef(known)) return alive;
  const LocalRef<jobject> copy(env, unless_out_of_room(env, env->NewStringUTF(text.c_str())));
  jobject string = unless_out_of_room(env, env->CallObjectMethod(copy, intern));
  jweak weak = unless_out_of_room(env, env->NewWeakGlobalRef(string));
  if (jweak cleared = std::exchange(known, weak)) env->DeleteWeakGlobalRef(cleared);
  return string;
}

std::optional<lookahead::LiveFrame> JavaThread::turn_to(int depth) {
  if (!frames_.turn_to(depth)) return std::nullopt;
  return lookahead::LiveFrame{known_.method_for(env_, frames_.method()), frames_.offset(),
                              frames_.operand_count()};
}

compiler::Class& JavaThread::class_of(Handle object) {
  return known_.class_for(env_, LocalRef<jclass>(env_, env_->GetObjectClass(object_of(object))));
}

Handle JavaThread::class_object(const compiler::Class& type) {
  return handle_of(env_->NewLocalRef(weak_class(type)));
}

Handle JavaThread::interned_string(const std::string& text) {
  return handle_of(known_.interned(env_, text));
}

std::int32_t JavaThread::identity_hash(Handle object) {
  return identity_hash_of(object_of(object));
}

bool JavaThread::same(Handle one, Handle other) {
  return env_->IsSameObject(object_of(one), object_of(other)) == JNI_TRUE;
}

void JavaThread::drop(Handle object) { env_->DeleteLocalRef(object_of(object)); }

lookahead::Contents JavaThread::field(Handle object, const compiler::Field& field) {
  const jvalue value =
      get_field(env_, object == nullptr ? weak_class(*field.owner) : object_of(object), field);
  if (field.type() == compiler::Type::kReference) return {.object = handle_of(value.l)};
  return {.bits = std::bit_cast<std::uint64_t>(value)};
}

int JavaThread::length(Handle array) {
  return env_->GetArrayLength(static_cast<jarray>(object_of(array)));
}

lookahead::Contents JavaThread::element(Handle array, compiler::Type type, int index) {
  switch (type) {
    case compiler::Type::kBoolean:
      return primitive_at(env_, &JNIEnv::GetBooleanArrayRegion, array, index);
    case compiler::Type::kByte:
      return primitive_at(env_, &JNIEnv::GetByteArrayRegion, array, index);
    case compiler::Type::kChar:
      return primitive_at(env_, &JNIEnv::GetCharArrayRegion, array, index);
    case compiler::Type::kShort:
      return primitive_at(env_, &JNIEnv::GetShortArrayRegion, array, index);
    case compiler::Type::kInt:
      return primitive_at(env_, &JNIEnv::GetIntArrayRegion, array, index);
    case compiler::Type::kLong:
      return primitive_at(env_, &JNIEnv::GetLongArrayRegion, array, index);
    case compiler::Type::kFloat:
      return primitive_at(env_, &JNIEnv::GetFloatArrayRegion, array, index);
    case compiler::Type::kDouble:
      return primitive_at(env_, &JNIEnv::GetDoubleArrayRegion, array, index);
    default:
      return {.object = handle_of(
                  env_->GetObjectArrayElement(static_cast<jobjectArray>(object_of(array)), index))};
  }
}

std::optional<std::uint64_t> JavaThread::call_math(const compiler::Method& method,
                                                   compiler::Type type,
                                                   std::span<const std::int64_t> arguments) {
  std::array<jvalue, 3> values{};
  for (std::size_t index = 0; const std::int64_t bits : arguments) values.at(index++).j = bits;
  jclass owner = weak_class(*method.owner);
  auto* const id = static_cast<jmethodID>(method.id);
  const std::uint64_t result =
      type == compiler::Type::kFloat
          ? std::bit_cast<std::uint32_t>(env_->CallStaticFloatMethodA(owner, id, values.data()))
          : std::bit_cast<std::uint64_t>(env_->CallStaticDoubleMethodA(owner, id, values.data()));
  return drop_exception(env_) ? std::nullopt : std::optional(result);
}

}  // namespace offload::jvm
