#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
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
#include "heap/heap_survey.hpp"
#include "heap/identity_table.hpp"
#include "heap/native_overlaps.hpp"
#include "heap/shelf.hpp"
#include "heap/updates.hpp"
#include "heap/watch.hpp"
#include "runtime/capped_memory.hpp"
#include "transfer/copy_pool.hpp"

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
  /// Asked for only by a survey that is worth several threads, and how many it would have.
  std::function<CopyPool&()> copy_pool{};
  std::size_t copy_threads = 1;
  /// What the caller has spent on copying its source into an array.
  Nanos time_before{};
  /// Null if nothing stays on the card.
  Shelf* shelf = nullptr;
  /// A walk that learns may leave out most of a long array.
  bool learns_from_sample = false;
};

/// Follows the fields and elements that a kernel reads, from the roots through the live heap, and
/// makes the image of what it finds. It holds those objects until it is destroyed.
class HeapWalk : Immovable {
 public:
  /// With `learner`, whatever the graph lacks is added to it. Without, the walk stops there, and
  /// the graph is only read. Throws compiler::Refusal, DeviceError past the cap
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

  [[nodiscard]] const compiler::ObjectGraph& graph() const { return graph_; }
  /// Null unless the call has long arrays of references, or gives references to the JVM.
  [[nodiscard]] HeapSurvey* survey() const { return hold_.survey(); }
  /// Whether that has any table.
  [[nodiscard]] bool has_surveyed() const { return !tables_.empty() && taken_ < tables_.size(); }
  /// For a table that the shelf has taken. Null if it leads to itself, or to what the graph lacks.
  std::unique_ptr<HeapSurvey> survey_alone(const LongTable& table);
  /// While `action` runs, the table's shapes copy its `unshared_rows`.
  void with_rows_copied(const LongTable& table, const std::function<void()>& action);
  /// Lets the results refer to what lies behind such a table.
  void add_guest(std::size_t table, HeapSurvey& kept);
  /// The objects that the survey knows, by its numbers.
  [[nodiscard]] std::span<const std::size_t> known() const { return known_; }
  /// What its survey has taken over the usual time, as it does until the JVM has compiled that.
  [[nodiscard]] Nanos slowness() const { return slowness_; }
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
    /// In place of any earlier one.
    HeapSurvey* keep(std::unique_ptr<HeapSurvey> survey) {
      return (survey_ = std::move(survey)).get();
    }
    [[nodiscard]] HeapSurvey* survey() const { return survey_.get(); }
    /// Throws WalkTooLong if the call is waiting to return.
    void check_call_runs() const;
    [[nodiscard]] bool call_runs_elsewhere() const { return call_runs_elsewhere_; }

   private:
    HeapReader& heap_;
    CappedMemory& memory_;
    std::pmr::vector<Handle> kept_;
    std::unique_ptr<HeapSurvey> survey_;
    const bool call_runs_elsewhere_;
    bool released_ = false;
  };

  /// An array whose references a survey writes, as far as they are reached.
  struct SurveyedTable {
    std::size_t object;
    std::size_t shape;
    int first;
    int end;
    std::size_t part = 0;
  };
  using TakenTables = std::vector<std::pair<std::size_t, Shelf::Taken>>;

  void traverse(const WalkMap& map);
  void start_again();
  /// Returns whether the walk may add to the graph.
  bool note_misfit();
  [[nodiscard]] bool stopped() const { return !fits_ && learner_ == nullptr; }
  void note_shared_reference();
  void spend(Nanos time);
  void note_alias();
  void note_null(compiler::Place& place);
  /// Returns the object's index, unless it is null or does not fit. Drops the local handle.
  std::optional<std::size_t> follow(Handle object, compiler::Place& place);
  void follow_root(Handle object, compiler::Place& place);
  const compiler::Node* classify(Handle object, compiler::Place& place);
  std::size_t meet(Handle object, const compiler::Node& node);
  [[nodiscard]] std::optional<std::size_t> find(Handle object, std::int32_t hash) const;
  [[nodiscard]] bool needs_identity(const compiler::Node& node) const;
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
  void visit_references_soon(std::size_t index, const compiler::Node& node);
  void visit_references(Handle array, std::size_t index, const compiler::Node& node);
  void check_stores_of_references() const;
  [[nodiscard]] std::span<const compiler::AffineAccess> accesses_of(
      const compiler::Node& array) const;
  void visit_field(Handle object, std::size_t index, const compiler::Slot& slot);
  void visit_update(Handle object, std::size_t index, const compiler::Slot& slot);
  void note_read(const compiler::Slot& slot);
  std::optional<std::size_t> follow_field(Handle object, std::size_t index,
                                          const compiler::Slot& slot);
  std::optional<std::size_t> follow_native_memory(Handle holder, std::size_t index,
                                                  compiler::Place& place);
  [[nodiscard]] std::vector<NativeUse> native_uses() const;
  void narrow_arrays();
  void watch_arrays();
  void copy_sums();
  void spend_on_copy(const HeapImage::Object& array);

  void survey_tables();
  [[nodiscard]] std::vector<std::size_t> objects_to_know(const Shapes& shapes) const;
  /// Their parts are not set.
  [[nodiscard]] std::vector<SurveyedTable> plan_tables(Shapes& shapes) const;
  /// Removes those that the shelf takes.
  TakenTables offer_to_shelf(std::vector<SurveyedTable>& tables);
  std::unique_ptr<HeapSurvey> survey_within_time(const LongTable& table);
  std::optional<GraphSize> estimate(LongTable table);
  void add_taken(const TakenTables& taken);
  [[nodiscard]] std::map<const compiler::Class*, int> shortest_not_to_copy(
      const Shapes& shapes) const;
  HeapSurvey& start_survey(const Shapes& shapes, std::span<SurveyedTable> tables);

  /// For one thread.
  static Nanos usual_time(std::size_t objects, std::size_t shared);
  void run(HeapSurvey& survey);
  void learn_from(HeapSurvey& survey, const Shapes& shapes);
  void add_parts(HeapSurvey& survey, const Shapes& shapes, std::span<const SurveyedTable> tables);

  HeapReader& heap_;
  const std::int64_t first_;
  const std::size_t count_;
  CappedMemory memory_;
  Hold hold_{heap_, memory_};
  compiler::ObjectGraph& graph_;
  const compiler::Place& source_;
  const std::function<CopyPool&()> copy_pool_;
  const double threads_;
  ClassSet* learner_;
  Shelf* shelf_;
  const bool learns_from_sample_;
  bool fits_ = true;
  bool may_survey_ = true;
  /// One reference in the heap is read through two nodes. Its object must then be sent once too,
  /// with the fields that either uses.
  bool shares_references_ = false;
  bool must_start_again_ = false;
  Nanos time_left_;
  Nanos slowness_{};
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
  /// The arrays that are left to a survey, with their nodes.
  std::pmr::map<std::size_t, std::vector<const compiler::Node*>> tables_{&memory_};
  std::map<const compiler::Node*, bool> can_be_surveyed_;
  std::optional<Shapes> shapes_;
  /// Of the tables, by the shelf.
  std::size_t taken_ = 0;
  std::vector<std::size_t> known_;

  HeapImage image_{&memory_};
  std::pmr::vector<FoundObject> found_{&memory_};
  IdentityTable by_hash_{&memory_};
  std::pmr::set<std::pair<std::size_t, const compiler::Node*>> later_meetings_{&memory_};
  std::pmr::deque<std::pair<std::size_t, const compiler::Node*>> pending_{&memory_};
  /// Arrays of references with a reach. That depends on the inputs, so they come after all else.
  std::pmr::deque<std::pair<std::size_t, const compiler::Node*>> pending_last_{&memory_};
};

}  // namespace offload
