// The calling thread's frames with their locals, from the JDK's own java.lang.LiveStackFrame.
#pragma once

#include <jni.h>

#include <array>

#include "device/immovable.hpp"
#include "lookahead/limits.hpp"
#include "lookahead/live_thread.hpp"

namespace offload::jvm {

struct FrameAccess;

/// Reads what `take` has captured. Its references are local, and are left to the caller's frame.
class LiveFrames : Immovable {
 public:
  /// Captures the frames from the innermost hooked terminal's outwards. Each costs microseconds, so
  /// it takes only as many as this thread's last paths have needed. Null if they cannot be had.
  static jobject take(JNIEnv* env);
  /// Tells later captures how many a path has needed.
  static void note_needed(int frames);

  /// For the same thread, before that terminal returns.
  LiveFrames(JNIEnv* env, jobject taken);

  /// Captures more if it must. Returns false beyond the thread's first frame. Throws PathEnds.
  bool turn_to(int depth);

  [[nodiscard]] jmethodID method() const { return method_; }
  [[nodiscard]] int offset() const { return offset_; }
  [[nodiscard]] int operand_count() const { return env_->GetArrayLength(operands_); }
  lookahead::Contents local(int slot);
  [[nodiscard]] lookahead::Contents operand(int slot) const { return contents(operands_, slot); }
  [[nodiscard]] bool holds_monitor() const;

 private:
  void adopt(jobject taken);
  [[nodiscard]] lookahead::Contents contents(jobjectArray slots, int slot) const;

  JNIEnv* env_;
  const FrameAccess& access_;
  jobjectArray taken_ = nullptr;
  int count_ = 0;
  std::array<jlong, lookahead::kMostLiveFrames> methods_{};

  jobject frame_ = nullptr;
  jmethodID method_ = nullptr;
  int offset_ = 0;
  bool is_interpreted_ = false;
  jobjectArray locals_ = nullptr;
  int local_count_ = 0;
  jobjectArray operands_ = nullptr;
};

}  // namespace offload::jvm
