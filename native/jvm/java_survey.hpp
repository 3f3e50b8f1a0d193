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

  [[nodiscard]] jobject object() const { return survey_; }
  /// Takes the addresses on the card.
  void locate(std::span<const jlong> of_parts, std::span<const jlong> of_known);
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

  void describe(const Shape& shape, std::size_t number);
  std::vector<jlong> numbers_from(jobject object, jmethodID method);
  Pairs pairs_from(jmethodID method);

  JNIEnv* env_;
  GlobalRef survey_;
  GlobalRef findings_;
  std::atomic<bool> lacked_room_;
};

}  // namespace offload::jvm
