#include "jvm/atomic_merges.hpp"

#include <array>
#include <bit>
#include <utility>

#include "jvm/java_fields.hpp"
#include "jvm/jvm_classes.hpp"

namespace offload::jvm {
namespace {

jobject the_unsafe(JNIEnv* env, jclass type) {
  return env->GetStaticObjectField(
      type, unless_out_of_room(
                env, env->GetStaticFieldID(type, "theUnsafe", "Ljdk/internal/misc/Unsafe;")));
}

/// These constants are longs from JDK 25.
jlong array_base(JNIEnv* env, jclass type, const char* name) {
  auto* const as_int = env->GetStaticFieldID(type, name, "I");
  if (!drop_exception(env)) return env->GetStaticIntField(type, as_int);
  return env->GetStaticLongField(type,
                                 unless_out_of_room(env, env->GetStaticFieldID(type, name, "J")));
}

bool is_atomic(const compiler::Slot& slot) {
  const compiler::Update& update = update_of(slot);
  return slot.field->type() != compiler::Type::kReference && update.lock == nullptr &&
         !update.locks_own_object;
}

}  // namespace

AtomicMerges::AtomicMerges(JNIEnv* env, const UpdatedPlaces& places)
    : env_(env),
      type_(env, unless_out_of_room(env, env->FindClass("jdk/internal/misc/Unsafe"))),
      unsafe_(env, the_unsafe(env, type_)),
      exchange_int_(unless_out_of_room(
          env, env->GetMethodID(type_, "compareAndExchangeInt", "(Ljava/lang/Object;JII)I"))),
      exchange_long_(unless_out_of_room(
          env, env->GetMethodID(type_, "compareAndExchangeLong", "(Ljava/lang/Object;JJJ)J"))),
      int_array_base_(array_base(env, type_, "ARRAY_INT_BASE_OFFSET")),
      long_array_base_(array_base(env, type_, "ARRAY_LONG_BASE_OFFSET")) {
  auto* const offset_of = unless_out_of_room(
      env, env->GetMethodID(type_, "objectFieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J"));
  for (const auto& [place, slot] : places.slots()) {
    const compiler::Field* field = slot->field;
    if (field == nullptr || !is_atomic(*slot) || offsets_.contains(field)) continue;
    const LocalRef<jobject> name(env,
                                 unless_out_of_room(env, env->NewStringUTF(field->name.c_str())));
    const LocalRef<jclass> owner(
        env, env->NewLocalRef(static_cast<const JvmClass*>(field->owner)->weak()));
    offsets_[field] =
        unless_out_of_room(env, env->CallLongMethod(unsafe_, offset_of, owner.get(), name.get()));
  }
  require_stack();
}

[[gnu::noinline]] void AtomicMerges::require_stack() const {
  // More than the frames between a call's start and its merges.
  std::array<volatile std::byte, 16 * kKiB> margin{};
  margin.front() = margin.back();
  const LocalRef<jobject> scratch(env_, unless_out_of_room(env_, env_->NewIntArray(1)));
  unless_out_of_room(
      env_, env_->CallIntMethod(unsafe_, exchange_int_, scratch.get(), int_array_base_, 0, 0));
}

void AtomicMerges::merge_at(jobject object, jlong offset, const compiler::Update& update,
                            Change change) const {
  for (std::uint64_t seen = 0;;) {
    const std::uint64_t wanted = merged(update, seen, change);
    const std::uint64_t found = compiler::takes_two_slots(update.type)
                                    ? static_cast<std::uint64_t>(env_->CallLongMethod(
                                          unsafe_, exchange_long_, object, offset,
                                          static_cast<jlong>(seen), static_cast<jlong>(wanted)))
                                    : static_cast<std::uint32_t>(env_->CallIntMethod(
                                          unsafe_, exchange_int_, object, offset,
                                          static_cast<jint>(seen), static_cast<jint>(wanted)));
    if (drop_exception(env_) || std::exchange(seen, found) == found) return;
  }
}

void AtomicMerges::into_field(jobject object, const compiler::Slot& slot, Change change) const {
  const compiler::Field& field = *slot.field;
  if (is_atomic(slot)) return merge_at(object, offsets_.at(&field), update_of(slot), change);
  // The only update of a reference is that of Intrinsics.clearAtCommit.
  if (field.type() == compiler::Type::kReference) return set_field(env_, object, field, {});
  const auto old = std::bit_cast<std::uint64_t>(get_field(env_, object, field));
  set_field(env_, object, field, std::bit_cast<jvalue>(merged(update_of(slot), old, change)));
}

void AtomicMerges::into_element(jobject array, const compiler::Update& update, std::size_t index,
                                Change change) const {
  const jlong base = compiler::takes_two_slots(update.type) ? long_array_base_ : int_array_base_;
  merge_at(array, base + static_cast<jlong>(index * compiler::width(update.type)), update, change);
}

}  // namespace offload::jvm
