// Proves that an element's inner loops can be spread over several threads, its lanes.
//
// Each lane runs all of the element's code, but only its own turns of those loops, and lanes never
// wait for each other. That gives the JVM's result if the turns share no variable and no temporary
// object, and if each place that the element writes is read and written by one lane alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "compiler/index_analysis.hpp"

namespace offload::compiler {

struct Lanes {
  using Head = std::pair<const Function*, BlockId>;

  struct SpreadLoop {
    Counting counting;
    /// Turn `n`, from 0, goes to lane `n + shift`, modulo the number of lanes.
    Operand shift;
    /// The most that an index moves from one turn to the next.
    std::int64_t stride;

    /// Whether the kernel must check that neither the counter nor an index wraps.
    [[nodiscard]] bool can_wrap() const { return counting.can_wrap() || stride > 1; }
  };

  std::map<Head, SpreadLoop> loops;
  /// The loops that might never end.
  std::set<Head> open_ended;

  /// If there are any, they are all the accesses to written memory, and one turn's meet the same
  /// array element again and again. A lane then runs the code anew for each of its turns, with that
  /// element in a register.
  std::set<const op::Element*> kept;
  Type kept_type = Type::kVoid;
  std::vector<Node*> kept_arrays;
  /// The turns that one such run takes, which share the work of the loops round them.
  int kept_at_once = 1;
  /// With `kept`: the loops round the spread ones that end whatever values they meet.
  std::set<Head> finite;
};

struct LanePlan {
  /// Nothing if no loop writes to an array of the caller's.
  std::optional<InnerLoop> inner_loop{};
  /// Nothing if that loop has an obstacle.
  std::optional<Lanes> lanes{};
};

LanePlan plan_lanes(const IndexAnalysis& analysis, const Layout& layout, const Pipeline& pipeline,
                    const Place& source);

}  // namespace offload::compiler
