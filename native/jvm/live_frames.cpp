// StackWalker.walk would decode each of Offload's own frames on the way, and make its buffers by
// reflection. So this calls the native method beneath it, which can skip frames. JVMTI tells how
// many, and names the methods. A capture is an Object[]: a long[] of their ids, and then the
// frames.
#include "jvm/live_frames.hpp"

#include <jvmti.h>

#include <algorithm>
#include <bit>
#include <new>
#include <span>

#include "jvm/frame_access.hpp"
#include "jvm/java_heap_reader.hpp"
#include "jvm/java_vm.hpp"
#include "jvm/jvm_classes.hpp"
#include "lookahead/path_observer.hpp"

namespace offload::jvm {
namespace {

/// The JVM's SHOW_HIDDEN_FRAMES and FILL_LIVE_STACK_FRAMES.
constexpr jint kWalkMode = 0x20 | 0x100;
constexpr jint kInterpretedMode = 1;
/// Offload's own frames are far fewer.
constexpr std::size_t kLongestTrace = 128;

/// Guesses from this thread's last captures. The defaults suit a loop round a method with a stream.
struct Habits {
  std::size_t frames_to_skip = 8;
  std::array<int, 2> frames_needed{4, 4};
};
thread_local Habits habits;

struct Trace {
  std::array<jvmtiFrameInfo, kLongestTrace> frames;
  std::size_t skipped = 0;

  /// Returns up to `wanted` of the frames beyond the innermost bridge's.
  std::span<const jvmtiFrameInfo> beyond_bridge(const FrameAccess& access, std::size_t wanted) {
    const auto is_bridge = [&](const jvmtiFrameInfo& frame) {
      return std::ranges::find(access.bridges, frame.method) != access.bridges.end();
    };
    for (const std::size_t asked :
         {std::min(habits.frames_to_skip + wanted, kLongestTrace), kLongestTrace}) {
      jint count = 0;
      if (jvmti().GetStackTrace(nullptr, 0, static_cast<jint>(asked), frames.data(), &count) !=
          JVMTI_ERROR_NONE) {
        break;
      }
      const std::span all(frames.data(), static_cast<std::size_t>(count));
      skipped = static_cast<std::size_t>(std::ranges::find_if(all, is_bridge) - all.begin()) + 1;
      if (skipped + wanted > all.size() && all.size() == asked) continue;
      if (skipped >= all.size()) break;
      habits.frames_to_skip = skipped;
      return all.subspan(skipped, std::min(wanted, all.size() - skipped));
    }
    return {};
  }
};

/// The JVM fills the frames from index 1 on, and then calls back a traverser that does nothing.
void fill_frames(JNIEnv* env, const FrameAccess& access, jint skipped, jobjectArray frames,
                 jint count) {
  const LocalRef<jobject> traverser(
      env, checked(env, env->NewObject(access.traverser, access.new_traverser, access.walker,
                                       access.identity)));
  // In the middle of a walk it checks where its own buffer stands, but does not look into it.
  const LocalRef<jobject> buffer(env, checked(env, env->AllocObject(access.buffer)));
  env->SetIntField(buffer, access.origin, access.first_origin + skipped);
  env->SetObjectField(traverser, access.buffer_field, buffer);
  env->SetIntField(traverser, access.depth, skipped);
  const LocalRef<jobject> scope(
      env, access.scope == nullptr ? nullptr : env->GetObjectField(traverser, access.scope));
  const auto walk = [&](auto... arguments) {
    env->DeleteLocalRef(
        checked(env, env->CallObjectMethod(traverser, access.call_walk, arguments..., 1, frames)));
  };
  switch (access.walk) {
    case FrameAccess::Walk::kOfJdk17:
      return walk(jlong{kWalkMode}, skipped, count);
    case FrameAccess::Walk::kOfJdk19:
      return walk(jlong{kWalkMode}, skipped, scope.get(), jobject{}, count);
    case FrameAccess::Walk::kOfJdk22:  // It is told the array's length.
      return walk(kWalkMode, skipped, scope.get(), jobject{}, count + 1);
  }
}

jobject capture_frames(JNIEnv* env, const FrameAccess& access, int wanted) {
  Trace trace;
  const std::span traced = trace.beyond_bridge(access, static_cast<std::size_t>(wanted));
  if (traced.empty()) return nullptr;
  const auto count = static_cast<jint>(traced.size());
  try {
    const LocalRef<jobjectArray> frames(
        env, checked(env, env->NewObjectArray(count + 1, access.object, nullptr)));
    for (jint index = 1; index <= count; ++index) {
      const LocalRef<jobject> blank(
          env, checked(env, env->NewObject(access.frame, access.new_frame, access.walker)));
      env->SetObjectArrayElement(frames, index, blank);
    }
    fill_frames(env, access, static_cast<jint>(trace.skipped), frames, count);

    std::array<jlong, lookahead::kMostLiveFrames> methods{};
    for (jint index = 0; const auto& [method, offset] : traced) {
      methods.at(static_cast<std::size_t>(index++)) = std::bit_cast<jlong>(method);
      const LocalRef<jobject> frame(env, env->GetObjectArrayElement(frames, index));
      // The two walks must have seen the same frames. A native method has no offset.
      if (offset >= 0 && env->GetIntField(frame, access.bci) != offset) return nullptr;
    }
    const LocalRef<jlongArray> ids(env, checked(env, env->NewLongArray(count)));
    env->SetLongArrayRegion(ids, 0, count, methods.data());
    env->SetObjectArrayElement(frames, 0, ids);
    return env->NewLocalRef(frames);
  } catch (const PendingJavaException&) {
    env->ExceptionClear();
    return nullptr;
  }
}

}  // namespace

jobject LiveFrames::take(JNIEnv* env) {
  try {
    const FrameAccess* access = frame_access(env);
    if (access == nullptr) return nullptr;
    return capture_frames(env, *access, std::ranges::max(habits.frames_needed));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void LiveFrames::note_needed(int frames) {
  habits.frames_needed = {std::clamp(frames, 1, lookahead::kMostLiveFrames),
                          habits.frames_needed[0]};
}

LiveFrames::LiveFrames(JNIEnv* env, jobject taken) : env_(env), access_(*frame_access(env)) {
  adopt(taken);
}

void LiveFrames::adopt(jobject taken) {
  taken_ = static_cast<jobjectArray>(taken);
  count_ = env_->GetArrayLength(taken_) - 1;
  env_->GetLongArrayRegion(static_cast<jlongArray>(env_->GetObjectArrayElement(taken_, 0)), 0,
                           count_, methods_.data());
}

bool LiveFrames::turn_to(int depth) {
  if (depth >= count_) {
    jobject more = capture_frames(env_, access_, std::min(depth + 2, lookahead::kMostLiveFrames));
    if (more == nullptr) throw PathEnds("the JVM does not show the callers' frames");
    adopt(more);
    if (depth >= count_) return false;
  }
  frame_ = env_->GetObjectArrayElement(taken_, depth + 1);
  method_ = std::bit_cast<jmethodID>(methods_.at(static_cast<std::size_t>(depth)));
  offset_ = env_->GetIntField(frame_, access_.bci);
  is_interpreted_ = env_->GetIntField(frame_, access_.mode) == kInterpretedMode;
  locals_ = nullptr;
  operands_ = static_cast<jobjectArray>(env_->GetObjectField(frame_, access_.operands));
  return true;
}

lookahead::Contents LiveFrames::local(int slot) {
  if (locals_ == nullptr) {
    locals_ = static_cast<jobjectArray>(env_->GetObjectField(frame_, access_.locals));
    local_count_ = env_->GetArrayLength(locals_);
  }
  if (slot >= local_count_) throw PathEnds("the JVM does not show a local variable");
  return contents(locals_, slot);
}

lookahead::Contents LiveFrames::contents(jobjectArray slots, int slot) const {
  jobject held = env_->GetObjectArrayElement(slots, slot);
  if (held == nullptr) return {.may_be_removed = !is_interpreted_};
  if (env_->IsInstanceOf(held, access_.primitive) == JNI_FALSE) return {.object = handle_of(held)};
  const LocalRef<jobject> box(env_, held);
  return {.bits = static_cast<std::uint64_t>(env_->GetLongField(box, access_.primitive_value))};
}

bool LiveFrames::holds_monitor() const {
  const LocalRef<jobjectArray> monitors(env_, env_->GetObjectField(frame_, access_.monitors));
  // The interpreter keeps the slot of a monitor that it has left.
  for (jsize index = env_->GetArrayLength(monitors); index-- > 0;) {
    const LocalRef<jobject> owner(env_, env_->GetObjectArrayElement(monitors, index));
    if (owner != nullptr || !is_interpreted_) return true;
  }
  return false;
}

}  // namespace offload::jvm
