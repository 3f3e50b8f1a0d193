#include "keep/sighting.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "plan/tuning.hpp"

namespace offload {

Sighting::Outlook Sighting::note(const Samples& samples) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Samples> before = std::exchange(samples_, samples);
  met_before_ = std::exchange(last_met_, Clock::now());
  const bool is_paused = pause_ > 0;
  pause_ -= is_paused ? 1 : 0;
  if (!before) return Outlook::kNew;
  const auto changed = std::inner_product(samples.begin(), samples.end(), before->begin(), 0,
                                          std::plus(), std::not_equal_to());
  if (changed > 2) return Outlook::kChanging;
  return is_paused ? Outlook::kNew : Outlook::kUnchanged;
}

Clock::time_point Sighting::met_before() const {
  const std::scoped_lock lock(mutex_);
  return met_before_;
}

bool Sighting::is_paused() const {
  const std::scoped_lock lock(mutex_);
  return pause_ > 0;
}

void Sighting::pause() {
  const std::scoped_lock lock(mutex_);
  pause_longer();
}

void Sighting::pause_longer() {
  pause_ = std::max(next_pause_, 1);
  next_pause_ = std::min(pause_ * tuning::kPauseGrowth, tuning::kLongestPause);
}

std::optional<GraphSize> Sighting::size(std::size_t form, std::size_t reached) const {
  const std::scoped_lock lock(mutex_);
  const auto known = sizes_.find(form);
  if (known == sizes_.end()) return std::nullopt;
  const auto& [elements, size] = known->second;
  return size.times(static_cast<double>(reached) / static_cast<double>(elements));
}

void Sighting::note_size(std::size_t form, std::size_t reached, GraphSize size) {
  const std::scoped_lock lock(mutex_);
  sizes_[form] = {reached, size};
}

std::shared_ptr<KeptData> Sighting::find_copy(const std::function<bool(const KeptData&)>& serves) {
  const std::scoped_lock lock(mutex_);
  for (Copy& copy : copies_) {
    if (!serves(*copy.data)) continue;
    copy.last_found = Clock::now();
    return copy.data;
  }
  return nullptr;
}

void Sighting::add_copy(std::shared_ptr<KeptData> copy) {
  const std::scoped_lock lock(mutex_);
  copies_.push_back({std::move(copy)});
}

void Sighting::note_use(const KeptData& copy) {
  const std::scoped_lock lock(mutex_);
  for (Copy& one : copies_) {
    if (one.data.get() == &copy && ++one.uses == tuning::kUsesThatRepay) next_pause_ = 0;
  }
}

void Sighting::drop_copy(const KeptData& copy) {
  const std::scoped_lock lock(mutex_);
  const auto own =
      std::ranges::find(copies_, &copy, [](const Copy& one) { return one.data.get(); });
  if (own == copies_.end()) return;
  if (own->uses < tuning::kUsesThatRepay) pause_longer();
  copies_.erase(own);
}

bool Sighting::drop_copies(const std::function<bool(const KeptData&)>& matches,
                           std::vector<std::shared_ptr<KeptData>>& to) {
  const std::scoped_lock lock(mutex_);
  for (const Copy& copy : copies_) {
    if (matches(*copy.data)) to.push_back(copy.data);
  }
  std::erase_if(copies_, [&](const Copy& copy) { return std::ranges::count(to, copy.data) > 0; });
  return !copies_.empty();
}

bool Sighting::hand_over(const std::shared_ptr<KeptData>& copy) {
  const std::scoped_lock lock(mutex_);
  return copy.use_count() == 2 &&
         std::erase_if(copies_, [&](const Copy& one) { return one.data == copy; }) > 0;
}

Clock::time_point Sighting::longest_idle() const {
  const std::scoped_lock lock(mutex_);
  auto earliest = Clock::time_point::max();
  for (const Copy& copy : copies_) {
    if (copy.data.use_count() == 1) earliest = std::min(earliest, copy.last_found);
  }
  return earliest;
}

void Sighting::release_copies(Clock::time_point cutoff,
                              std::vector<std::shared_ptr<KeptData>>& to) {
  const std::scoped_lock lock(mutex_);
  to.reserve(to.size() + copies_.size());
  for (Copy& copy : copies_) {
    if (copy.data.use_count() == 1 && copy.last_found <= cutoff) to.push_back(std::move(copy.data));
  }
  std::erase_if(copies_, [](const Copy& copy) { return copy.data == nullptr; });
}

}  // namespace offload
