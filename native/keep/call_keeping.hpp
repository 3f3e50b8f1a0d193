#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "compiler/program.hpp"
#include "heap/heap_walk.hpp"
#include "keep/deferral.hpp"
#include "keep/graph_form.hpp"
#include "keep/kept_store.hpp"
#include "plan/keep_plan.hpp"

namespace offload {

/// One whole call's use of the data that stays on the card, over all its walks.
class CallKeeping final : public Shelf {
 public:
  enum class Brought : std::uint8_t {
    kReady,
    /// The next walk will survey a table that this one has taken, or the reverse.
    kWalkAgain,
    /// The call can neither open a deferral nor be part of one.
    kCannotDefer,
  };

  /// `deferral` is the thread's, if the call's results might stay. `loops` says that they probably
  /// will.
  CallKeeping(KeptStore& store, HeapReader& heap, Deferral* deferral, bool loops)
      : store_(store), heap_(heap), deferral_(deferral), loops_(deferral != nullptr && loops) {}

  void start_over() override { candidates_.clear(); }
  std::optional<Taken> take(const LongTable& table,
                            const std::function<std::optional<GraphSize>()>& estimate) override;
  [[nodiscard]] std::optional<int> shortest_deferred(compiler::Type elements) const override;

  /// Follows a walk that fits, and has taken so long. Asks the watch about all but the steadiest
  /// copies, and changes nothing on the card.
  Staying review(const HeapWalk& walk, const compiler::Program& program, Nanos walk_time);
  /// What the walk would have spent on the tables that it has left out.
  [[nodiscard]] Nanos spared_walk() const;

  /// Follows `review`. Brings the copies up to date, and has the walk's image refer to them. For
  /// kResults the deferral must be open. Throws as `attempt` expects.
  Brought bring(HeapWalk& walk, Keep keep);
  /// Later walks get nothing of a deferral; or nothing at all.
  void give_up_deferring();
  void give_up() { has_given_up_ = true; }

  // These follow `bring`.
  [[nodiscard]] std::optional<int> device() const { return device_; }
  [[nodiscard]] bool writes_to_copies() const;
  /// Asks the watch about the copies for which `review` has put that off. Unless this passes, the
  /// kernel's results are void.
  [[nodiscard]] bool confirm();
  /// For a call that has ended on the card. Returns the bytes that it has not had to move.
  std::size_t note_success();

 private:
  using Kind = KeptStore::Kind;
  using Outlook = Sighting::Outlook;

  /// An object of the walk that has a copy, or might get one.
  struct Candidate {
    std::size_t object;
    Kind kind;
    bool written = false;
    /// A deferral vouches for all of a copy or none, and so takes none that is mostly unused.
    bool can_be_held = false;
    bool is_held = false;
    Outlook outlook = Outlook::kChanging;
    /// The bytes of a copy that the call can touch.
    Range wanted{};
    /// Null if it is too small for that, or can have no copy.
    std::shared_ptr<Sighting> sighting{};
    std::shared_ptr<KeptData> copy{};
    Load load{};
    /// Of `load`, what the copy had before the call.
    std::size_t saved = 0;
    std::optional<KeptData::Version> presumed{};

    // For a graph.
    std::unique_ptr<const LongTable> table{};
    std::unique_ptr<const GraphForm> form{};
    std::optional<GraphSize> size{};
    /// The copy's, which the collector must not take during the call.
    std::unique_ptr<HeapSurvey> survey{};
    bool is_taken = false;
  };

  [[nodiscard]] bool is_in_deferral() const { return deferral_ != nullptr && deferral_->is_open(); }
  [[nodiscard]] bool may_stay(const Candidate& one) const;
  void find_copy(Candidate& one, Handle original,
                 const std::function<bool(const KeptData&)>& serves);
  void note_outlook(Candidate& one, const std::function<Sighting::Samples()>& sample);
  [[nodiscard]] Sighting::Samples sample(const Candidate& graph) const;
  [[nodiscard]] Sighting::Samples sample(const HeapWalk& walk, std::size_t array) const;
  void drop_outgrown_copy(const Candidate& one);
  void consider_graph(Candidate& one);
  void size_tables(const HeapWalk& walk, Nanos walk_time);
  void add_array(const HeapWalk& walk, std::size_t index);
  std::size_t review_copy(Candidate& one, Staying& staying);
  void classify(Candidate& one, Staying& staying);
  [[nodiscard]] bool can_defer(const HeapWalk& walk, const compiler::Program& program) const;

  [[nodiscard]] bool wants_copy(const Candidate& one, Keep keep) const;
  Brought agree_on_tables(Keep keep);
  Brought do_without(Candidate& one);
  bool obtain_if_room(Candidate& one, HeapWalk& walk, const Runtime::Lease& lease, bool holds);
  bool obtain(Candidate& one, HeapWalk& walk, const Runtime::Lease& lease, bool holds);
  bool take_for_writing(Candidate& one, const HeapWalk& walk);
  bool hold(const Candidate& one, const HeapWalk& walk, const Runtime::Lease& lease);
  void do_without_tables();
  std::shared_ptr<KeptData> make_copy(const Candidate& one, HeapWalk& walk,
                                      const Runtime::Lease& lease, bool is_watched);
  Brought refer_to_copies(HeapWalk& walk, const Runtime::Lease& lease, bool holds);

  KeptStore& store_;
  HeapReader& heap_;
  Deferral* deferral_;
  bool loops_;
  bool has_given_up_ = false;
  bool has_presumed_wrongly_ = false;
  std::vector<Candidate> candidates_;
  /// A call counts once, however often it walks.
  std::map<std::shared_ptr<Sighting>, Outlook> outlooks_;
  std::set<std::shared_ptr<Sighting>> declined_;
  std::optional<int> device_;
  bool supersedes_results_ = false;
};

}  // namespace offload
