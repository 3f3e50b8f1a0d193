#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "heap/heap_survey.hpp"
#include "keep/graph_form.hpp"
#include "keep/kept_data.hpp"
#include "keep/table_slots.hpp"

namespace offload {

/// A long array of references, and all that it leads to, as a survey of its own has found them.
///
/// The copy is cut into windows, each of which knows the pages of its values and of the references
/// that lead there. A collector that moves an object rewrites those. So if a window's pages are
/// clean, the window is unchanged, apart from objects that nothing in the graph leads to any more.
/// No watched page leads to the array itself; if that moves, its TableSlots are compared.
class KeptGraph final : public KeptData {
 public:
  /// What the copy has of one of the form's shapes.
  struct Kind {
    std::unique_ptr<Anchor> type;
    std::string name;
    /// Void unless it is an array whose elements are used.
    compiler::Type elements;
    /// As in ObjectShape.
    bool has_identity;
    bool needs_room;
    int longest_copied;
    /// By their ids.
    std::set<const void*> fields;
  };

  /// The survey has covered the `reached` elements of the array, and has met no misfit.
  KeptGraph(const KeepTerms& terms, Handle array, Range reached, const GraphForm& form,
            HeapSurvey& survey);

  [[nodiscard]] Handle array() const override { return array_->handle(); }
  [[nodiscard]] bool serves(const GraphForm& form, Range reached) const;
  /// Whether it would, had its list not grown.
  [[nodiscard]] bool is_outgrown_by(const GraphForm& form, Range reached) const {
    return reached_.within(reached) == reached_ && reached_ != reached && serves(form, reached_);
  }
  /// Leaves out the array's own, unless there are others like it.
  [[nodiscard]] std::span<const Kind> kinds() const {
    return std::span(kinds_).subspan(is_nested_ ? 0 : 1);
  }
  /// Throws std::bad_alloc if the collector has taken it, for want of heap or with a class.
  [[nodiscard]] std::unique_ptr<HeapSurvey> survey() const;
  [[nodiscard]] std::unique_ptr<HeapBytes> original() const override;

  /// Whether both have an object whose identity matters to one of them.
  [[nodiscard]] bool overlaps(const KeptGraph& other);

 private:
  struct Window {
    Range bytes;
    RangeSet pages{};
  };
  struct Trace {
    RangeSet pages;
    /// See HeapSurvey::Trace.
    std::vector<Range> moved;
  };
  using Traces = std::vector<std::optional<Trace>>;

  std::optional<RangeSet> take_changes(Range wanted) override;
  bool watch(RangeSet& bytes) override;
  void note_upload() override;
  std::optional<RangeSet> take_written();
  bool follow_table(RangeSet& written);
  [[nodiscard]] Traces trace(HeapSurvey& survey, std::span<const std::size_t> windows) const;
  void let_go(HeapSurvey& survey);
  [[nodiscard]] std::vector<std::size_t> windows_on(const RangeSet& pages) const;
  void note_moved(std::vector<Range> on_card, const std::set<std::size_t>& traced);
  [[nodiscard]] std::vector<std::size_t> take_due();
  void split(std::size_t window, std::vector<std::size_t>& slices);

  /// No other has had it.
  const std::uint64_t serial_;
  const std::unique_ptr<Anchor> array_;
  const Range reached_;
  const std::vector<std::uintptr_t> layout_;
  const bool is_nested_;
  std::vector<Kind> kinds_;
  const std::unique_ptr<LastingSurvey> survey_;
  std::uintptr_t address_ = 0;
  TableSlots slots_{{}};
  /// Pages of those slots that were written before the last upload had ended, which has then seen
  /// one value or another. Absent if that is not known.
  std::optional<RangeSet> raced_slots_{std::in_place};
  std::vector<Window> windows_;
  /// Those that must be traced before their next upload.
  std::set<std::size_t> due_;
  /// By a page that has been written. Most are shared with some busy neighbour, and so come again.
  std::map<std::uintptr_t, std::vector<std::size_t>> windows_by_page_;

  std::mutex apart_mutex_;
  /// The serials of those that it does not overlap.
  std::set<std::uint64_t> apart_;
};

}  // namespace offload
