#include "jni/row_batch.hpp"

namespace offload::jni {
namespace {

jobject describe_rows(JNIEnv* env, jobject array, jsize from, std::span<RowBatch::Row> rows) {
  const LocalRef<jclass> type(
      env, unless_out_of_room(env, env->FindClass("dev/offload/internal/bridge/NativeLambdas")));
  static auto* const describe = unless_out_of_room(
      env,
      env->GetStaticMethodID(type, "describeRows", "([Ljava/lang/Object;I[I)[Ljava/lang/Object;"));
  const auto ints = static_cast<jsize>(rows.size_bytes() / sizeof(jint));
  const LocalRef<jintArray> facts(env, unless_out_of_room(env, env->NewIntArray(ints)));
  jobject holder = unless_out_of_room(
      env, env->CallStaticObjectMethod(type, describe, array, from, facts.get()));
  env->GetIntArrayRegion(facts, 0, ints, reinterpret_cast<jint*>(rows.data()));
  return unless_out_of_room(env, holder);
}

}  // namespace

RowBatch::RowBatch(JNIEnv* env, jobject array, jsize from, jsize count)
    : rows_(static_cast<std::size_t>(count)),
      holder_(env, describe_rows(env, array, from, rows_)) {}

}  // namespace offload::jni
