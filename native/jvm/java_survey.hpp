#pragma once

#include <jni.h>

#include <array>
#include <atomic>
#include <span>

#include "heap/heap_access.hpp"
#include "heap/heap_survey.hpp"
#include "heap/shapes.hpp"
#include "jvm/java_vm.hpp"

namespace offload::jvm {

/// Runs in the shape that the Java side reads, for an upcall.
class RunsForJava {
 public:
  /// Takes at most HeapAccess::kMostRuns.
  explicit RunsForJava(std::span<const HeapAccess::Run> runs);

  [[nodiscard]] jlong address() const { return reinterpret_cast<jlong>(numbers_.data()); }
  [[nodiscard]] jint count() const { return count_; }

 private:
  std::array<jlong, 3 * HeapAccess::kMostRuns> numbers_{};
  jint count_;
};

/// Calls dev.offload.internal.heap.Survey, which does the work.
class JavaSurvey final : public HeapSurvey {
 public:
  JavaSurvey(JNIEnv* env, const Shapes& shapes, const SurveyTerms& terms);
  /// Takes over a local reference to one that exists.
  JavaSurvey(JNIEnv* env, jobject survey) : env_(env), survey_(env, survey) {}

  void add_known(std::size_t number, Handle object, int class_id) override;
  std::size_t add_table(Handle array, std::size_t shape, int first, int end) override;
  std::size_t pending() override;
  bool is_warm() override;
  void visit_next() noexcept override;
  std::vector<std::size_t> misfit_targets() override;
  Handle misfit(std::size_t position) override;
  Pairs conflicts() override;
  Pairs meetings() override;
  std::vector<Part> parts() override;

  std::size_t add_guest(HeapSurvey& kept) override;
  void locate(std::span<const DevicePointer> of_parts,
              std::span<const DevicePointer> of_known) override;
  std::optional<DevicePointer> find(Handle object) override;
  bool overlaps(HeapSurvey& other) override;
  std::unique_ptr<LastingSurvey> outlast_call() override;
  bool let_go(std::size_t part, bool is_watched) noexcept override;
  TablePlace place_table() override;
  bool trace(std::size_t part, std::size_t offset, std::size_t bytes, Trace& found) override;
  std::unique_ptr<HeapBytes> bytes() override;

  [[nodiscard]] jobject object() const { return survey_; }
  /// These two are for any thread.
  std::optional<HeapAccess::Failure> fill(std::size_t part, std::size_t offset,
                                          std::span<std::byte> to, CopyStyle style) noexcept;
  void scatter(std::size_t part, std::span<const HeapAccess::Run> runs) noexcept;
  /// Whether this thread has the stack for `scatter`, which must not fail half way.
  bool has_stack_to_spare() noexcept;

 private:
  /// Java writes a field at a time, which is slow where the device has just read. So it writes to
  /// the processor's cache, in windows of this size.
  static constexpr std::size_t kWindowBytes = 32 * kKiB;

  void describe(const ObjectShape& shape, std::size_t number);
  std::vector<jlong> numbers_from(jobject object, jmethodID method);
  Pairs pairs_from(jmethodID method);

  [[nodiscard]] LocalRef<jobject> findings() const;

  /// For the methods that find the objects. The others may outlast its thread.
  JNIEnv* env_;
  GlobalRef survey_;
  std::atomic<bool> lacked_room_;
};

}  // namespace offload::jvm
