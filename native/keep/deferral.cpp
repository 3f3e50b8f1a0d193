#include "keep/deferral.hpp"

#include <algorithm>
#include <ranges>

#include "device/host_os.hpp"
#include "keep/exchange.hpp"
#include "plan/tuning.hpp"
#include "runtime/attempt.hpp"
#include "transfer/pipeline.hpp"

namespace offload {

std::size_t Deferral::deferred_bytes() const {
  std::size_t bytes = 0;
  for (const HeldData& one : held_) bytes += one.is_deferred() ? one.copy->bytes() : 0;
  return bytes;
}

Nanos Deferral::expected_write_back(std::size_t bytes) const {
  return Nanos(write_backs_.size() == 0 ? 0 : write_backs_.best() * static_cast<double>(bytes));
}

void Deferral::open(std::shared_ptr<SharedKeepHistory> opener, std::size_t free_heap) {
  opener_ = std::move(opener);
  most_retained_ = free_heap / tuning::kPartOfHeapRetained;
}

bool Deferral::hold(const std::shared_ptr<KeptData>& copy, const Runtime::Lease& lease,
                    std::size_t written_width) {
  auto held = std::ranges::find(held_, copy, &HeldData::copy);
  if (held == held_.end()) {
    if (held_.size() == tuning::kMostHeld) return false;
    held = held_.emplace(held_.end(), copy, heap_);
    // The loop's own data comes with its first calls.
    if (calls_ >= tuning::kCallsInFirstIteration) retained_bytes_ += copy->bytes();
  }
  held->is_used = true;
  if (written_width == 0 || held->is_deferred()) return true;

  std::size_t pinned = pinned_to_write_back(copy->bytes());
  for (const HeldData& one : held_)
    pinned += one.is_deferred() ? pinned_to_write_back(one.copy->bytes()) : 0;
  if (pinned > store_.runtime().host_memory().pool().room() ||
      !store_.make_room(lease, copy->bytes()))
    return false;
  copy->stop_watching();
  // NOLINTNEXTLINE(modernize-make-unique): a Block cannot be moved.
  std::unique_ptr<MemoryPool::Block> on_heap(new auto(lease.context().keep(copy->bytes())));
  GpuContext::Workspace workspace(lease.context(), {});
  workspace.queue().copy(copy->data(), on_heap->memory().data(), copy->bytes());
  wait_for(workspace.queue(), workspace.queue().mark());
  held->on_heap = std::move(on_heap);
  held->width = written_width;
  return true;
}

void Deferral::release(const KeptData& copy) {
  std::erase_if(held_, [&](const HeldData& one) { return one.copy.get() == &copy; });
}

bool Deferral::on_card(const std::function<void(GpuContext&)>& action) {
  if (is_lost_ || held_.empty()) return !is_lost_;
  GpuContext& context = held_.front().copy->context();
  is_lost_ = attempt([&] {
               with_lease(store_.runtime().lease_on(context.device().index(), 0),
                          [&](const Runtime::Lease& /*lease*/) { action(context); });
             }).has_value();
  return !is_lost_;
}

bool Deferral::resume() {
  if (patches_.empty()) return !is_lost_;
  const auto start = Clock::now();
  const bool is_sent = on_card([&](GpuContext& context) {
    const std::size_t bytes = round_up(patches_.size() * sizeof(std::uint64_t), os::kPageBytes);
    GpuContext::Workspace workspace(context, {0, bytes});
    Queue& queue = workspace.queue();
    std::span<std::byte> staged = workspace.take_pinned(bytes);
    for (const Patch& patch : patches_) {
      const std::span value = staged.first(compiler::width(patch.type));
      staged = staged.subspan(sizeof(std::uint64_t));
      heap_.read(patch.array->handle(), patch.type, patch.offset, value);
      queue.upload(value, patch.in_copy);
      if (patch.in_on_heap != nullptr) queue.upload(value, patch.in_on_heap);
    }
    wait_for(queue, queue.mark());
  });
  patches_.clear();
  gain_ -= Clock::now() - start;
  return is_sent;
}

void Deferral::end_writing() {
  is_lost_ = false;
  ++logged_calls_;
}

void Deferral::note_call(Nanos gain, std::size_t made_bytes) {
  if (calls_++ == 0) since_ = Clock::now();
  gain_ += gain;
  retained_bytes_ += made_bytes;
}

bool Deferral::write_back_is_due() const {
  return logged_calls_ + host_writes_.size() >= tuning::kLongestLog ||
         retained_bytes_ > most_retained_ || held_.size() > tuning::kMostHeld * 3 / 4 ||
         Clock::now() - since_ > time_between_write_backs(deferred_bytes());
}

bool Deferral::write_back_all() {
  const auto start = Clock::now();
  if (!resume() ||
      (logged_calls_ > 0 && !on_card([&](GpuContext& context) { write_back(context, held_); })))
    return false;
  since_ = Clock::now();
  if (const std::size_t bytes = deferred_bytes(); logged_calls_ > 0 && bytes > 0)
    write_backs_.add(Nanos(since_ - start).count() / static_cast<double>(bytes));
  logged_calls_ = retained_bytes_ = 0;
  host_writes_.clear();
  has_frozen_ = false;
  gain_ -= since_ - start;
  return true;
}

/// A copy that is only read may overlap a deferred one, which is what keeps it from being used.
void Deferral::release_unused() {
  const bool releases_deferred = std::ranges::any_of(
      held_, [](const HeldData& one) { return one.is_deferred() && !one.is_used; });
  std::erase_if(held_, [&](const HeldData& one) {
    return !one.is_used || (releases_deferred && !one.is_deferred());
  });
  for (HeldData& one : held_) one.is_used = false;
}

bool Deferral::go_on(const LookAhead& look_ahead) {
  if (write_back_is_due()) {
    if (!write_back_all()) return false;
    release_unused();
  }
  const auto start = Clock::now();
  std::optional<std::string> obstacle = "there was no memory to follow the code";
  attempt([&] {
    pass_.emplace(store_.paths());
    Exchange exchange(*this);
    std::optional<std::string> found = look_ahead(exchange);
    obstacle = found ? std::move(found) : exchange.carry_out();
  });
  gain_ -= Clock::now() - start;
  if (!obstacle) return true;
  last_obstacle_ = *std::move(obstacle);
  return settle();
}

bool Deferral::settle() {
  pass_.reset();
  if (!is_open()) return true;
  if (!write_back_all()) return false;
  close();
  return true;
}

void Deferral::rewind() noexcept {
  for (const HostWrite& write : std::views::reverse(host_writes_)) write.place->swap();
}

void Deferral::redo_writes(std::size_t call) noexcept {
  for (const HostWrite& write :
       std::ranges::equal_range(host_writes_, call + 1, {}, &HostWrite::calls))
    write.place->swap();
}

void Deferral::abandon() {
  opener_ = nullptr;
  close();
}

void Deferral::close() {
  if (const std::shared_ptr<SharedKeepHistory> opener = std::exchange(opener_, nullptr)) {
    opener->with([&](KeepHistory& history) {
      record_deferral(history, calls_, gain_, is_lost_, std::move(last_obstacle_));
    });
  }
  held_.clear();
  patches_.clear();
  host_writes_.clear();
  last_obstacle_.clear();
  error_watch_.reset();
  logged_calls_ = retained_bytes_ = calls_ = 0;
  gain_ = {};
  is_lost_ = has_frozen_ = false;
}

}  // namespace offload
