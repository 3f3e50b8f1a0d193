#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "compiler/object_graph.hpp"
#include "device/units.hpp"
#include "heap/class_set.hpp"
#include "heap/heap_access.hpp"
#include "heap/heap_image.hpp"
#include "heap/heap_reader.hpp"
#include "heap/identity_table.hpp"
#include "heap/native_overlaps.hpp"
#include "heap/updates.hpp"
#include "heap/watch.hpp"
#include "runtime/capped_memory.hpp"

namespace offload {

/// What a kernel reads: its graph, the places at which that starts, and the size of its argument.
struct WalkMap {
  compiler::ObjectGraph& graph;
  compiler::Place& source;
  std::span<compiler::Place* const> functions;
  std::size_t input_bytes = 0;
};

/// The call that is walked, and what each of its walks may spend.
struct WalkScope {
  HeapReader& heap;
  /// The part of the source, or of the numbers, that the call covers.
  std::int64_t first;
  std::size_t count;
  Nanos allowed_time;
  PinnedMemory& host_memory;
};

/// Follows the fields and elements that a kernel reads, from the roots through the live heap, and
/// makes the image of what it finds. It holds those objects until it is destroyed.
class HeapWalk : Immovable {
 public:
  /// Each element of an array of references counts as one, even if it is null.
  static constexpr std::size_t kMostReferences = std::size_t{1} << 22U;

  /// With `learner`, whatever the graph lacks is added to it. Without, the walk stops there, and
  /// the graph is only read. Throws compiler::Refusal past the limit, DeviceError past the cap
  /// on host memory, or WalkTooLong.
  HeapWalk(const WalkMap& map, const WalkScope& scope, ClassSet* learner = nullptr);

  /// Whether the graph lacked nothing. Only then is the image of any use.
  [[nodiscard]] bool fits() const { return fits_; }
  /// Whether it is proved that no element of the call writes what another uses.
  [[nodiscard]] bool elements_are_independent() const {
    return written_apart_ == image_.written_tally().objects;
  }
  [[nodiscard]] bool is_beside_its_call() const { return hold_.call_runs_elsewhere(); }
  [[nodiscard]] HeapImage& image() { return image_; }
  [[nodiscard]] const HeapImage& image() const { return image_; }
  /// In the order of the image's objects.
  [[nodiscard]] std::span<const FoundObject> found() const { return found_; }

  [[nodiscard]] const UpdatedPlaces& updates() const { return updates_; }
  [[nodiscard]] bool watches() const { return !watch_.is_empty(); }
  /// Whether something watched is no longer as the walk has found it.
  [[nodiscard]] bool is_outdated() const { return watch_.has_changed(heap_); }

  /// Gives up the objects early, so that their call can return. The handles are then of no use.
  void let_go() noexcept { hold_.release(); }

 private:
  /// Keeps the heap open, and the objects found in it alive.
  class Hold : Immovable {
   public:
    Hold(HeapReader& heap, CappedMemory& memory)
        : heap_(heap), memory_(memory), kept_(&memory), call_runs_elsewhere_(heap.open()) {}
    ~Hold() { release(); }

    void release() noexcept;

    /// Returns a handle that lasts as long as this does.
    Handle keep(Handle object);
    /// Throws WalkTooLong if the call is waiting to return.
    void check_call_runs() const;
    [[nodiscard]] bool call_runs_elsewhere() const { return call_runs_elsewhere_; }

   private:
    HeapReader& heap_;
    CappedMemory& memory_;
    std::pmr::vector<Handle> kept_;
    const bool call_runs_elsewhere_;
    bool released_ = false;
  };

  void traverse(const WalkMap& map);
  void start_again();
  /// Returns whether the walk may add to the graph.
  bool note_misfit();
  [[nodiscard]] bool stopped() const { return !fits_ && learner_ == nullptr; }
  void note_shared_reference();
  void spend(Nanos time);
  void count_references(std::size_t more, Nanos each);
  void note_null(compiler::Place& place);
  /// Returns the object's index, unless it is null or does not fit. Drops the local handle.
  std::optional<std::size_t> follow(Handle object, compiler::Place& place);
  void follow_root(Handle object, compiler::Place& place);
  const compiler::Node* classify(Handle object, compiler::Place& place);
  std::size_t meet(Handle object, const compiler::Node& node);
  /// Calls `use` with a handle of the object itself.
  template <class Use>
  [[nodiscard]] auto with_object(const FoundObject& object, const Use& use) const {
    if (!object.row) return use(object.handle);
    return use(LocalHandle(heap_, heap_.element(object.handle, *object.row)));
  }
  /// `object` may be a row that is yet to be fetched, which only an equal hash makes necessary.
  [[nodiscard]] std::optional<std::size_t> find(const FoundObject& object, std::int32_t hash) const;
  void meet_again(std::size_t index, const compiler::Node& node);
  std::size_t add(const FoundObject& found, int length);
  /// Visits an object that has an identity, now or from the queue.
  void visit_soon(std::size_t index, const compiler::Node& node);
  void visit(Handle object, std::size_t index, const compiler::Node& node);
  void visit_primitives(std::size_t index, const compiler::Node& node);
  /// Returns whether there was any.
  bool visit_next();
  /// The positions in an array of references that the call's elements can read.
  [[nodiscard]] std::pair<int, int> reached_part(const compiler::Node& node, int length) const;
  void visit_references(Handle array, std::size_t index, const compiler::Node& node);
  void visit_batches(Handle array, std::size_t index, std::pair<int, int> part,
                     compiler::Place& place, int longest_packed);
  void link_element(std::size_t array, std::size_t position, std::size_t target);
  /// Takes one batch of rows, which starts at `first` in its array.
  void visit_rows(Handle holder, std::span<const HeapReader::Row> rows, std::size_t array_index,
                  std::size_t first, compiler::Place& place, int longest_packed);
  /// Negative if none of an array's rows may be packed.
  [[nodiscard]] int longest_packed_row(const compiler::Node& array) const;
  void visit_field(Handle object, std::size_t index, const compiler::Slot& slot);
  void visit_update(Handle object, std::size_t index, const compiler::Slot& slot);
  void note_read(const compiler::Slot& slot);
  std::optional<std::size_t> follow_field(Handle object, std::size_t index,
                                          const compiler::Slot& slot);
  std::optional<std::size_t> follow_native_memory(Handle holder, std::size_t index,
                                                  compiler::Place& place);
  [[nodiscard]] std::vector<NativeUse> native_uses() const;
  void narrow_arrays(bool has_source);
  void watch_arrays();
  void copy_sums();
  void spend_on_copy(const HeapImage::Object& array);

  HeapReader& heap_;
  const std::int64_t first_;
  const std::size_t count_;
  CappedMemory memory_;
  Hold hold_{heap_, memory_};
  compiler::ObjectGraph& graph_;
  ClassSet* learner_;
  bool fits_ = true;
  std::size_t references_ = 0;
  Nanos time_left_;
  /// The arrays of which each element of the call writes a part of its own.
  std::size_t written_apart_ = 0;
  UpdatedPlaces updates_;
  Watch watch_{&memory_};
  std::pmr::set<std::size_t> watched_arrays_{&memory_};
  std::pmr::deque<std::pmr::vector<std::byte>> sums_{&memory_};
  /// Something that can change has been read; and something volatile after that.
  bool has_read_plain_ = false;
  bool read_out_of_order_ = false;
  /// The objects of native memory, by their addresses and sizes.
  std::map<std::pair<std::byte*, std::size_t>, std::size_t> native_;
  HeapImage image_{&memory_};
  std::pmr::vector<FoundObject> found_{&memory_};
  IdentityTable by_hash_{&memory_};
  std::pmr::set<std::pair<std::size_t, const compiler::Node*>> later_meetings_{&memory_};
  std::pmr::deque<std::pair<std::size_t, const compiler::Node*>> pending_{&memory_};
  /// Arrays of references with a reach. That depends on the inputs, so they come after all else.
  std::pmr::deque<std::pair<std::size_t, const compiler::Node*>> pending_last_{&memory_};
};

}  // namespace offload
