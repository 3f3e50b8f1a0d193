#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "keep/deferral.hpp"

namespace offload {

/// What must pass between the heap and a Deferral's copies, if the host is to run one path.
class Deferral::Exchange final : public PathObserver {
 public:
  explicit Exchange(Deferral& deferral) : deferral_(deferral), heap_(deferral.heap_) {}

  std::optional<std::uint64_t> read(const HeapPlace& element) override;
  void write(const HeapPlace& place) override;
  void freeze() override { deferral_.has_frozen_ = true; }
  void publish() override;
  bool may_be_raced() override;

  /// For a path that the thread will take. Until then nothing has changed, nor has it if this
  /// throws, or returns an obstacle.
  std::optional<std::string> carry_out();

 private:
  void save(const HeapPlace& place);
  /// Downloads the patched results that it has not yet. Returns false if the copies are lost.
  bool fetch();
  void patch(const HeapPlace& element, const HeldData& held, std::size_t offset);

  Deferral& deferral_;
  KeptHeap& heap_;
  std::vector<Patch> patches_;
  /// By their places on the card, the values that the heap must get first.
  std::map<DevicePointer, std::uint64_t> fetched_;
  std::vector<HostWrite> writes_;
  std::set<const KeptData*> outdated_;
  /// Arrays of which no deferred copy has anything.
  std::set<Handle> up_to_date_;
  std::optional<bool> has_other_threads_;
};

/// Stands in for that before any results have stayed, and so must guess which arrays would.
class TrialExchange final : public PathObserver {
 public:
  explicit TrialExchange(KeptHeap& heap) : heap_(heap) {}

  std::optional<std::uint64_t> read(const HeapPlace& element) override;
  void write(const HeapPlace& place) override;

 private:
  KeptHeap& heap_;
  std::size_t exchanged_ = 0;
};

}  // namespace offload
