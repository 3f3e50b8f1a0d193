#include "keep/exchange.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "device/host_os.hpp"
#include "plan/tuning.hpp"
#include "transfer/pipeline.hpp"

namespace offload {
namespace {

/// A shorter array is probably none of the results.
constexpr int kShortestGuessedResult = 1024;

constexpr const char* kUsesMany = "the code uses many of the results";
constexpr const char* kHasFailed = "the GPU has failed";

}  // namespace

std::optional<std::uint64_t> Deferral::Exchange::read(const HeapPlace& element) {
  if (up_to_date_.contains(element.object)) return std::nullopt;
  for (const HeldData& held : deferral_.held_) {
    if (!held.is_deferred()) continue;
    const std::optional<std::size_t> offset = held.find(element, heap_).offset;
    if (!offset) continue;
    save(element);
    patch(element, held, *offset);
    if (!fetch()) throw PathEnds(kHasFailed);
    return fetched_.at(held.copy->data() + *offset);
  }
  up_to_date_.insert(element.object);
  return std::nullopt;
}

void Deferral::Exchange::write(const HeapPlace& place) {
  save(place);
  for (const HeldData& held : deferral_.held_) {
    if (outdated_.contains(held.copy.get())) continue;
    const auto [offset, may_depend] = held.find(place, heap_);
    if (held.is_deferred() && may_depend)
      throw PathEnds("the code changes the objects that hold the results");
    // A copy that is watched mends itself.
    if (offset && !held.copy->is_watched()) {
      patch(place, held, *offset);
    } else if (offset || may_depend) {
      outdated_.insert(held.copy.get());
    }
  }
}

void Deferral::Exchange::publish() {
  if (deferral_.has_frozen_)
    throw PathEnds("the code stores an object where another thread may rely on its final fields");
}

bool Deferral::Exchange::may_be_raced() {
  if (!has_other_threads_) has_other_threads_ = heap_.has_other_threads();
  return *has_other_threads_;
}

void Deferral::Exchange::save(const HeapPlace& place) {
  if (deferral_.logged_calls_ > 0) writes_.push_back({deferral_.logged_calls_, heap_.save(place)});
}

bool Deferral::Exchange::fetch() {
  const auto is_due = [&](const Patch& patch) {
    return patch.in_on_heap != nullptr && !fetched_.contains(patch.in_copy);
  };
  if (std::ranges::none_of(patches_, is_due)) return true;
  return deferral_.on_card([&](GpuContext& context) {
    const std::size_t bytes = round_up(patches_.size() * sizeof(std::uint64_t), os::kPageBytes);
    GpuContext::Workspace workspace(context, {0, bytes});
    const std::span staged = workspace.take_pinned(bytes);
    const auto value_of = [&](std::size_t nth) {
      return staged.subspan(nth * sizeof(std::uint64_t), compiler::width(patches_[nth].type));
    };
    for (std::size_t nth = 0; nth < patches_.size(); ++nth) {
      if (is_due(patches_[nth])) workspace.queue().download(patches_[nth].in_copy, value_of(nth));
    }
    wait_for(workspace.queue(), workspace.queue().mark());
    for (std::size_t nth = 0; nth < patches_.size(); ++nth) {
      if (is_due(patches_[nth]))
        std::memcpy(&fetched_[patches_[nth].in_copy], value_of(nth).data(), value_of(nth).size());
    }
  });
}

void Deferral::Exchange::patch(const HeapPlace& element, const HeldData& held, std::size_t offset) {
  const DevicePointer in_copy = held.copy->data() + offset;
  if (std::ranges::find(patches_, in_copy, &Patch::in_copy) != patches_.end()) return;
  if (patches_.size() == tuning::kMostExchanged) {
    if (held.is_deferred()) throw PathEnds(kUsesMany);
    outdated_.insert(held.copy.get());
    return;
  }
  patches_.push_back({heap_.strong(element.object), element.type,
                      static_cast<std::size_t>(element.index) * compiler::width(element.type),
                      in_copy,
                      held.is_deferred() ? held.on_heap->memory().data() + offset : nullptr});
}

std::optional<std::string> Deferral::Exchange::carry_out() {
  // Even what is only written, since an OutOfMemoryError may come first.
  if (!fetch()) return kHasFailed;
  std::vector<HostWrite>& log = deferral_.host_writes_;
  log.insert(log.end(), std::move_iterator(writes_.begin()), std::move_iterator(writes_.end()));
  for (const Patch& patch : patches_) {
    const auto fetched = fetched_.find(patch.in_copy);
    if (fetched == fetched_.end()) continue;
    heap_.write(patch.array->handle(), patch.type, patch.offset,
                std::as_bytes(std::span(&fetched->second, 1)).first(compiler::width(patch.type)));
  }
  for (const KeptData* copy : outdated_) {
    std::erase_if(patches_, [&](const Patch& patch) {
      return patch.in_copy >= copy->data() && patch.in_copy < copy->data() + copy->bytes();
    });
    deferral_.release(*copy);
  }
  deferral_.patches_ = std::move(patches_);
  return std::nullopt;
}

std::optional<std::uint64_t> TrialExchange::read(const HeapPlace& element) {
  write(element);
  return std::nullopt;
}

void TrialExchange::write(const HeapPlace& place) {
  if (place.field == nullptr && heap_.length(place.object) >= kShortestGuessedResult &&
      ++exchanged_ > 2 * tuning::kMostExchanged)
    throw PathEnds(kUsesMany);
}

}  // namespace offload
