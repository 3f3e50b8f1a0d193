// Makes a call's copies, brings them up to date, and puts them in the place of its objects.
#include <algorithm>

#include "keep/call_keeping.hpp"
#include "keep/overlaps.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"

namespace offload {
namespace {

/// A stencil's other calls reach the rows at its edges too.
Range with_halo(const LongTable& table, HeapReader& heap) {
  const auto is_set = [&](std::size_t position) {
    return LocalHandle(heap, heap.element(table.array, static_cast<int>(position))) != nullptr;
  };
  const auto [first, end] = table.reached;
  return {
      first <= tuning::kWidestHalo && is_set(0) ? 0 : first,
      table.length - end <= tuning::kWidestHalo && is_set(table.length - 1) ? table.length : end};
}

}  // namespace

bool CallKeeping::wants_copy(const Candidate& one, Keep keep) const {
  if (keep == Keep::kResults && one.can_be_held) return true;
  return one.copy != nullptr ? !one.written : keep >= Keep::kInputs && may_stay(one);
}

CallKeeping::Brought CallKeeping::agree_on_tables(Keep keep) {
  Brought brought = Brought::kReady;
  for (Candidate& one : candidates_) {
    if (!one.table || wants_copy(one, keep) == one.is_taken) continue;
    if (one.is_taken) declined_.insert(one.sighting);
    brought = Brought::kWalkAgain;
  }
  return brought;
}

CallKeeping::Brought CallKeeping::do_without(Candidate& one) {
  if (one.sighting != nullptr) {
    if (one.copy != nullptr) one.sighting->drop_copy(*one.copy);
    declined_.insert(one.sighting);
  }
  const bool was_held = std::exchange(one.is_held, false);
  one.copy = nullptr;
  if (one.written || was_held) return Brought::kCannotDefer;
  return one.table ? Brought::kWalkAgain : Brought::kReady;
}

std::shared_ptr<KeptData> CallKeeping::make_copy(const Candidate& one, HeapWalk& walk,
                                                 const Runtime::Lease& lease, bool is_watched) {
  const KeepTerms terms{store_.heap(), lease.context(), is_watched ? &store_.watch() : nullptr};
  // In a loop over too much data, each copy would otherwise be replaced before its next use.
  const Clock::time_point cutoff = is_watched ? one.sighting->met_before() : Clock::now();
  if (one.table) {
    LongTable table = *one.table;
    table.reached = with_halo(table, heap_);
    std::shared_ptr<KeptData> graph;
    const auto make = [&] {
      const std::unique_ptr<HeapSurvey> survey = walk.survey_alone(table);
      if (survey == nullptr) return;
      std::size_t bytes = 0;
      for (const HeapSurvey::Part& part : survey->parts()) bytes += part.bytes;
      if (store_.make_room(lease, bytes, cutoff))
        graph = std::make_shared<KeptGraph>(terms, table.array, table.reached, *one.form, *survey);
    };
    // With no watch, a write to any array that might be such a row would end the copy.
    is_watched ? walk.with_rows_copied(table, make) : make();
    return graph;
  }
  const FoundObject& found = walk.found()[one.object];
  const compiler::Type type = found.node->element_type;
  const std::size_t bytes =
      static_cast<std::size_t>(walk.image().objects[one.object].length) * compiler::width(type);
  if (!store_.make_room(lease, bytes, cutoff)) return nullptr;
  if (found.address == nullptr)
    return std::make_shared<KeptArray>(terms, found.handle, type, bytes);
  const std::span memory(found.address, bytes);
  return !is_watched || KeptMemory::is_shared(memory) ? nullptr
                                                      : std::make_shared<KeptMemory>(terms, memory);
}

/// Kernels may write only to a copy that no other thread can find.
bool CallKeeping::take_for_writing(Candidate& one, const HeapWalk& walk) {
  if (std::exchange(one.is_held, false)) deferral_->release(*one.copy);
  if (one.sighting == nullptr) one.sighting = store_.sighting_of(walk.found()[one.object].handle);
  if (one.sighting == nullptr) return false;
  if (one.table == nullptr) return one.sighting->hand_over(one.copy);
  // A graph may have rows that have left it, and whose changes no watched page has shown.
  one.sighting->drop_copy(*one.copy);
  return false;
}

bool CallKeeping::obtain(Candidate& one, HeapWalk& walk, const Runtime::Lease& lease, bool holds) {
  if (one.copy != nullptr) {
    if (&one.copy->context() != &lease.context()) return false;
    if (!one.is_held && !one.copy->refresh(one.wanted)) {
      one.sighting->drop_copy(*std::exchange(one.copy, nullptr));
      if (one.sighting->is_paused() && !one.written) return false;
      one.outlook = Outlook::kUnchanged;
    }
  }
  if (one.copy != nullptr &&
      (!one.written || !one.copy->is_watched() || take_for_writing(one, walk)))
    return true;
  const bool is_watched = may_stay(one);
  one.saved = 0;
  one.copy = make_copy(one, walk, lease, is_watched);
  const bool is_whole = one.table || (holds && one.can_be_held);
  if (one.copy == nullptr || !one.copy->refresh(is_whole ? one.copy->whole() : one.wanted)) {
    if (one.sighting != nullptr) one.sighting->pause();
    return false;
  }
  if (is_watched) one.sighting->add_copy(one.copy);
  return true;
}

bool CallKeeping::obtain_if_room(Candidate& one, HeapWalk& walk, const Runtime::Lease& lease,
                                 bool holds) {
  try {
    if (!obtain(one, walk, lease, holds)) return false;
    if (one.table) one.survey = static_cast<KeptGraph&>(*one.copy).survey();
    return true;
  } catch (const DeviceError& error) {
    if (!error.out_of_memory()) throw;
  } catch (const std::bad_alloc&) {
    if (one.sighting != nullptr) one.sighting->pause();
  }
  return false;
}

/// Returns false if the deferral has no room for a copy that the call writes.
bool CallKeeping::hold(const Candidate& one, const HeapWalk& walk, const Runtime::Lease& lease) {
  const std::size_t width = one.table
                                ? one.form->written_width
                                : compiler::width(walk.found()[one.object].node->element_type);
  return deferral_->hold(one.copy, lease, one.written ? width : 0) || !one.written;
}

void CallKeeping::do_without_tables() {
  for (Candidate& one : candidates_) {
    if (!one.is_taken) continue;
    if (!is_in_deferral()) one.sighting->pause();
    do_without(one);
  }
}

CallKeeping::Brought CallKeeping::refer_to_copies(HeapWalk& walk, const Runtime::Lease& lease,
                                                  bool holds) {
  std::vector<UsedGraph> graphs;
  for (const Candidate& one : candidates_) {
    if (!one.is_taken) continue;
    graphs.push_back({one.object, static_cast<KeptGraph*>(one.copy.get()),
                      walk.graph().has_results ||
                          std::ranges::any_of(one.form->shapes, &ObjectShape::has_identity)});
  }
  if (!resolve_overlaps(walk, graphs, holds ? deferral_->held() : std::span<const HeldData>())) {
    do_without_tables();
    return holds ? Brought::kCannotDefer : Brought::kWalkAgain;
  }
  for (Candidate& one : candidates_) {
    if (one.copy == nullptr) continue;
    if (holds && one.can_be_held && !hold(one, walk, lease)) return Brought::kCannotDefer;
    walk.image().keep(one.object, one.copy->data());
    if (one.is_taken && walk.graph().has_results) walk.add_guest(one.object, *one.survey);
  }
  walk.image().lay_out();
  return Brought::kReady;
}

CallKeeping::Brought CallKeeping::bring(HeapWalk& walk, Keep keep) {
  const bool holds = keep == Keep::kResults;
  if (holds && !loops_) return Brought::kCannotDefer;
  device_.reset();
  supersedes_results_ = holds && deferral_->logged_calls() > 0;
  if (const Brought brought = agree_on_tables(keep); brought != Brought::kReady) return brought;
  std::erase_if(candidates_, [&](const Candidate& one) { return !wants_copy(one, keep); });
  if (candidates_.empty() && !holds) return Brought::kReady;

  Brought brought = Brought::kReady;
  with_lease(store_.lease(), [&](const Runtime::Lease& lease) {
    for (Candidate& one : candidates_) {
      if (!obtain_if_room(one, walk, lease, holds)) brought = do_without(one);
      if (brought != Brought::kReady) return;
    }
    brought = refer_to_copies(walk, lease, holds);
    device_ = lease.device_index();
  });
  return brought;
}

bool CallKeeping::writes_to_copies() const {
  return std::ranges::any_of(candidates_, &Candidate::written);
}

bool CallKeeping::confirm() {
  const bool holds = std::ranges::all_of(candidates_, [](const Candidate& one) {
    return !one.presumed || one.copy == nullptr || one.copy->confirm(one.wanted, *one.presumed);
  });
  has_presumed_wrongly_ |= !holds;
  return holds;
}

std::size_t CallKeeping::note_success() {
  std::size_t saved = 0;
  for (const Candidate& one : candidates_) {
    if (one.copy == nullptr) continue;
    if (one.sighting != nullptr) one.sighting->note_use(*one.copy);
    saved += one.saved + (supersedes_results_ ? one.load.bytes_down : 0);
  }
  return saved;
}

}  // namespace offload
