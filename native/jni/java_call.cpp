#include "jni/java_call.hpp"

#include <string>
#include <string_view>

#include "jni/binding.hpp"

namespace offload::jni {
namespace {

struct CallFields {
  jfieldID reason;
  jfieldID problem;
  jfieldID remark;
  jfieldID cpu_estimate;
  jfieldID gpu_estimate;
  jfieldID device;
  jfieldID pieces;
  jfieldID upload;
  jfieldID kernel;
  jfieldID download;
  jfieldID upload_start;
  jfieldID bytes_up;
  jfieldID bytes_down;
  jfieldID bytes_saved;
  jfieldID profiler_time;
  jfieldID profile_id;
  jfieldID profile_site;
} call_fields;

/// It only tells sites apart, so JNI's kind of UTF-8 will do.
std::string site_of(JNIEnv* env, jobject call) {
  const LocalRef<jstring> site(env, env->GetObjectField(call, call_fields.profile_site));
  if (site == nullptr) return {};
  std::string text(static_cast<std::size_t>(env->GetStringUTFLength(site)), '\0');
  env->GetStringUTFRegion(site, 0, env->GetStringLength(site), text.data());
  return checked(env, std::move(text));
}

void write_detail(JNIEnv* env, std::string_view text, jobject call, jfieldID field) {
  if (text.empty()) return;
  try {
    env->SetObjectField(call, field, to_java(env, text));
  } catch (const PendingJavaException&) {
    env->ExceptionClear();  // On a full heap the reason does without its detail.
  }
}

}  // namespace

void write_decision(JNIEnv* env, const Decision& decision, jobject call) {
  env->SetIntField(call, call_fields.reason, static_cast<jint>(decision.reason));
  env->SetDoubleField(call, call_fields.cpu_estimate, decision.estimates.cpu_ms);
  env->SetDoubleField(call, call_fields.gpu_estimate, decision.estimates.gpu_ms);
  env->SetIntField(call, call_fields.pieces, static_cast<jint>(decision.pieces));
  write_detail(env, decision.problem, call, call_fields.problem);
  write_detail(env, decision.remark, call, call_fields.remark);
}

CallAccount::CallAccount(JNIEnv* env, jobject call, Phases phases)
    : env_(env),
      call_(call),
      phases_(phases),
      scope_(env->GetLongField(call, call_fields.profile_id), site_of(env, call)) {}

CallAccount::~CallAccount() {
  if (env_->ExceptionCheck() == JNI_TRUE) return;
  const auto add = [&](jfieldID field, auto more) {
    if (more == 0) return;
    env_->SetLongField(call_, field, env_->GetLongField(call_, field) + static_cast<jlong>(more));
  };
  add(call_fields.bytes_up, scope_.moved.up);
  add(call_fields.bytes_down, scope_.moved.down);
  add(call_fields.bytes_saved, scope_.moved.saved);
  add(call_fields.profiler_time, scope_.profiler_time.count());
  if (phases_ == Phases::kAdd) {
    const double so_far = env_->GetDoubleField(call_, call_fields.download);
    env_->SetDoubleField(call_, call_fields.download, so_far + scope_.phases.total_ms());
    return;
  }
  env_->SetIntField(call_, call_fields.device, scope_.device);
  env_->SetLongField(call_, call_fields.upload_start,
                     std::chrono::nanoseconds(scope_.start.time_since_epoch()).count());
  env_->SetDoubleField(call_, call_fields.upload, scope_.phases.upload_ms);
  env_->SetDoubleField(call_, call_fields.kernel, scope_.phases.sort_ms);
  env_->SetDoubleField(call_, call_fields.download, scope_.phases.download_ms);
}

void bind_call_fields(JNIEnv* env) {
  const FieldFinder field(env, "dev/offload/internal/bridge/Call");
  call_fields = {field("nativeReason", "I"),
                 field("problem", "Ljava/lang/String;"),
                 field("remark", "Ljava/lang/String;"),
                 field("cpuEstimateMs", "D"),
                 field("gpuEstimateMs", "D"),
                 field("device", "I"),
                 field("pieces", "I"),
                 field("uploadMs", "D"),
                 field("kernelMs", "D"),
                 field("downloadMs", "D"),
                 field("uploadStartNanos", "J"),
                 field("bytesUp", "J"),
                 field("bytesDown", "J"),
                 field("bytesSaved", "J"),
                 field("profilerNanos", "J"),
                 field("profileId", "J"),
                 field("profileSite", "Ljava/lang/String;")};
}

}  // namespace offload::jni
