#pragma once

#include <jni.h>

#include <utility>

#include "heap/heap_reader.hpp"
#include "jvm/native_holds.hpp"

namespace offload::jvm {

inline jobject object_of(Handle handle) { return reinterpret_cast<jobject>(handle); }
inline Handle handle_of(jobject object) { return reinterpret_cast<Handle>(object); }

/// Where a call's source and functions are. One of the two is null.
struct CallRoots {
  /// A Java Pipeline.
  jobject pipeline = nullptr;
  /// A LentPipeline, if another thread is running the call. That takes its monitor to return.
  jobject loan = nullptr;
};

/// Reads the heap through JNI. Its handles are local and global references.
class JavaHeapReader final : public HeapReader {
 public:
  JavaHeapReader(JNIEnv* env, CallRoots roots)
      : env_(env), pipeline_(roots.pipeline), loan_(roots.loan) {}

  bool open() override;
  void close() noexcept override;
  bool call_has_ended() override;
  [[nodiscard]] Clock::time_point now() const override { return Clock::now() - waited_; }

  /// Returns whether the call can no longer be recalled.
  bool keep_loan();
  /// The array, or null, into which a shard is to put its results, and the index of the first.
  std::pair<jarray, jsize> target();

  Handle source() override;
  Handle function(std::size_t stage) override;
  Handle statics(const compiler::Class& type) override;

  Handle element(Handle array, int index) override;
  Handle reference_field(Handle object, const compiler::Field& field) override;
  std::uint64_t primitive_field(Handle object, const compiler::Field& field) override;
  void primitive_elements(Handle array, compiler::Type type, std::size_t offset,
                          std::span<std::byte> to) override;
  std::optional<std::span<std::byte>> native_memory(Handle holder,
                                                    const compiler::Class& type) override {
    return native_holds_.hold(object_of(holder), type);
  }
  std::unique_ptr<HeapSurvey> new_survey(const Shapes& shapes, const SurveyTerms& terms) override;
  const compiler::Node* node_of(Handle object,
                                std::span<compiler::Node* const> candidates) override;
  int length(Handle array, const compiler::Class& type) override;
  std::int32_t identity_hash(Handle object) override;
  bool same(Handle one, Handle other) override;

  void drop(Handle local) noexcept override;
  Handle keep(Handle object) override;
  void release(std::span<const Handle> kept) noexcept override;

 private:
  template <class Caller>
  auto call_loan(const char* name, const char* descriptor, Caller caller);

  JNIEnv* env_;
  /// That of a loan is held only from `open` to `close`.
  jobject pipeline_;
  jobject loan_;
  Clock::duration waited_{};
  NativeHolds native_holds_{env_};
};

}  // namespace offload::jvm
