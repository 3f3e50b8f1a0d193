// The look-ahead's view of the calling thread and the heap, through JNI.
#pragma once

#include <jni.h>

#include <cstdint>
#include <string>
#include <unordered_map>

#include "jvm/jvm_classes.hpp"
#include "jvm/live_frames.hpp"
#include "lookahead/live_thread.hpp"

namespace offload::jvm {

/// The classes, methods and string constants that one thread's paths have met. It keeps none alive.
class Acquaintances : Immovable {
 public:
  ~Acquaintances();

  /// Whether it must make way for a new one.
  [[nodiscard]] bool is_outdated() const;

  compiler::Class& class_for(JNIEnv* env, jclass type);
  /// Null if the method has been redefined.
  const compiler::Method* method_for(JNIEnv* env, jmethodID id);
  /// Returns a local reference.
  jobject interned(JNIEnv* env, const std::string& text);

 private:
  JvmClasses classes_{JvmClasses::Manner::kPassive};
  std::unordered_multimap<std::int32_t, JvmClass*> classes_by_hash_;
  std::unordered_map<jmethodID, const compiler::Method*> methods_;
  std::unordered_map<std::string, jweak> strings_;
};

/// For one look-ahead. Its handles are local references.
class JavaThread final : public lookahead::LiveThread {
 public:
  JavaThread(JNIEnv* env, jobject frames, Acquaintances& known)
      : env_(env), frames_(env, frames), known_(known) {}

  std::optional<lookahead::LiveFrame> turn_to(int depth) override;
  lookahead::Contents local(int slot) override { return frames_.local(slot); }
  lookahead::Contents operand(int slot) override { return frames_.operand(slot); }
  bool holds_monitor() override { return frames_.holds_monitor(); }

  compiler::Class& class_of(Handle object) override;
  Handle class_object(const compiler::Class& type) override;
  Handle interned_string(const std::string& text) override;
  std::int32_t identity_hash(Handle object) override;
  bool same(Handle one, Handle other) override;
  void drop(Handle object) override;

  lookahead::Contents field(Handle object, const compiler::Field& field) override;
  int length(Handle array) override;
  lookahead::Contents element(Handle array, compiler::Type type, int index) override;

  std::optional<std::uint64_t> call_math(const compiler::Method& method, compiler::Type type,
                                         std::span<const std::int64_t> arguments) override;

 private:
  JNIEnv* env_;
  LiveFrames frames_;
  Acquaintances& known_;
};

}  // namespace offload::jvm
