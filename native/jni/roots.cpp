#include "jni/roots.hpp"

#include <new>

#include "jni/java_vm.hpp"

namespace offload::jni {
namespace {

struct RootFields {
  jfieldID source;
  jfieldID functions;
  jfieldID lent;
  jfieldID recalled;
};

const RootFields& root_fields(JNIEnv* env) {
  static const RootFields found = [&] {
    const FieldFinder field(env, "dev/offload/internal/bridge/PipelineFrame");
    return RootFields{field("source"), field("functions", "[Ljava/lang/Object;"),
                      field("lent", "Z"), field("recalled", "Z")};
  }();
  return found;
}

bool is_recalled(JNIEnv* env, jobject pipeline) {
  return env->GetBooleanField(pipeline, root_fields(env).recalled) == JNI_TRUE;
}

}  // namespace

HeldRoots::HeldRoots(JNIEnv* env, jobject pipeline)
    : env_(env),
      pipeline_(pipeline),
      lent_(env->GetBooleanField(pipeline, root_fields(env).lent) == JNI_TRUE) {
  if (!lent_) return;
  if (env->MonitorEnter(pipeline) != JNI_OK) throw std::bad_alloc();
  if (!is_recalled(env, pipeline)) return;
  env->MonitorExit(pipeline);
  throw WalkTooLong();
}

HeldRoots::~HeldRoots() {
  if (lent_) env_->MonitorExit(pipeline_);
}

jobject HeldRoots::source() const {
  return env_->GetObjectField(pipeline_, root_fields(env_).source);
}

jobject HeldRoots::function(jsize stage) const {
  const LocalRef<jobjectArray> all(env_,
                                   env_->GetObjectField(pipeline_, root_fields(env_).functions));
  return env_->GetObjectArrayElement(all, stage);
}

void HeldRoots::check_call_runs() const {
  if (lent_ && is_recalled(env_, pipeline_)) throw WalkTooLong();
}

}  // namespace offload::jni
