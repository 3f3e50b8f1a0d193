#pragma once

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "compiler/compilation.hpp"
#include "device/units.hpp"
#include "jni/identity_table.hpp"
#include "jni/java_vm.hpp"
#include "jni/jvm_classes.hpp"
#include "jni/roots.hpp"
#include "jni/row_batch.hpp"
#include "lambda/heap_image.hpp"
#include "runtime/capped_memory.hpp"

namespace offload::jni {

/// Follows the fields and elements that a compilation reads, from the roots through the live heap,
/// and makes the image of what it finds. It holds those objects until it is destroyed.
class HeapWalk : Immovable {
 public:
  /// Each element of an array of references counts as one, even if it is null.
  static constexpr std::size_t kMostReferences = std::size_t{1} << 22U;

  struct Found {
    /// A global reference to the object, or to the holder of its RowBatch. Null for an object that
    /// is done with once its fields are copied.
    jobject reference;
    /// The first node that it was met as.
    const compiler::Node* node;
    /// Its index in the holder, if it has one.
    std::optional<jsize> row{};
    bool taken_for_constant = false;
    bool met_as_other = false;

    /// Calls `use` with the object itself, on any thread.
    template <class Use>
    auto with_object(JNIEnv* env, const Use& use) const {
      if (!row) return use(reference);
      const LocalRef<jobject> object(
          env, env->GetObjectArrayElement(static_cast<jobjectArray>(reference), *row));
      return use(object.get());
    }
  };

  /// With `learner`, whatever the graph lacks is added to it. Without, the walk stops there, and
  /// the graph is only read. Throws compiler::Refusal past the limit, DeviceError past the cap
  /// on host memory, or WalkTooLong.
  HeapWalk(JNIEnv* env, compiler::Compilation& compilation, JvmClasses* learner, const Roots& roots,
           std::size_t input_bytes);

  /// Whether the graph lacked nothing. Only then is the image of any use.
  [[nodiscard]] bool fits() const { return fits_; }
  /// Whether it is proved that no element of the call writes what another uses.
  [[nodiscard]] bool elements_are_independent() const {
    return written_apart_ == image_.written_tally().objects;
  }
  [[nodiscard]] HeapImage& image() { return image_; }
  /// In the order of the image's objects.
  [[nodiscard]] std::span<const Found> found() const { return found_; }

 private:
  struct Held : Immovable {
    explicit Held(CappedMemory& capped) : memory(capped), references(&capped) {}
    ~Held();
    /// Returns a global reference that lasts as long as this does.
    jobject add(JNIEnv* env, jobject object);

    CappedMemory& memory;
    std::pmr::vector<jobject> references;
  };

  /// Returns whether the walk may add to the graph.
  bool note_misfit();
  [[nodiscard]] bool stopped() const { return !fits_ && learner_ == nullptr; }
  void note_shared_reference();
  void count_references(std::size_t more, Nanos each);
  void note_null(compiler::Place& place);
  /// Returns the object's index, unless it is null or does not fit. Takes over the local reference.
  std::optional<std::size_t> follow(jobject object, compiler::Place& place);
  void follow_root(jobject object, compiler::Place& place);
  const compiler::Node* classify(jobject object, compiler::Place& place);
  std::size_t meet(jobject object, const compiler::Node& node);
  /// `object` may be a row that is yet to be fetched, which only an equal hash makes necessary.
  [[nodiscard]] std::optional<std::size_t> find(const Found& object, jint hash) const;
  void meet_again(std::size_t index, const compiler::Node& node);
  [[nodiscard]] jsize length_of(jobject object, const compiler::Node& node) const;
  std::size_t add(const Found& found, jsize length);
  /// Visits an object that has an identity, now or in its turn.
  void visit_soon(std::size_t index, const compiler::Node& node);
  void visit(jobject object, std::size_t index, const compiler::Node& node);
  void visit_primitives(std::size_t index, const compiler::Node& node);
  void visit_references(jobject array, std::size_t index, const compiler::Node& node);
  /// `at` is where the reference to the first lies in the image's records.
  void visit_rows(const RowBatch& batch, std::size_t at, compiler::Place& place);
  void visit_field(jobject object, std::size_t index, const compiler::Slot& slot);
  void narrow_arrays(const Roots& roots, bool has_source);

  JNIEnv* env_;
  /// First, so that it outlasts the references.
  HeldRoots roots_;
  CappedMemory memory_;
  compiler::ObjectGraph& graph_;
  JvmClasses* learner_;
  bool fits_ = true;
  std::size_t references_ = 0;
  Nanos time_left_;
  /// The arrays of which each element of the call writes a part of its own.
  std::size_t written_apart_ = 0;
  HeapImage image_{&memory_};
  Held held_{memory_};
  std::pmr::vector<Found> found_{&memory_};
  IdentityTable by_hash_{&memory_};
  std::pmr::set<std::pair<std::size_t, const compiler::Node*>> later_meetings_{&memory_};
  std::pmr::deque<std::pair<std::size_t, const compiler::Node*>> pending_{&memory_};
};

}  // namespace offload::jni
