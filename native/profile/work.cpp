#include "profile/work.hpp"

#include <atomic>
#include <utility>

namespace offload::profile {
namespace {

thread_local CallScope* current_call;
std::atomic<Watcher*> the_watcher;

}  // namespace

CallScope::CallScope(std::int64_t call_id, std::string call_site)
    : id(call_id), site(std::move(call_site)), outer_(std::exchange(current_call, this)) {}

CallScope::~CallScope() { current_call = outer_; }

void set_watcher(Watcher* watcher) { the_watcher = watcher; }

bool is_watched() { return the_watcher != nullptr; }

WorkScope::WorkScope(int device, const Work& work) : range_(work.name) {
  if (current_call != nullptr) current_call->device = device;
  if (Watcher* watcher = the_watcher) watch_ = watcher->watch(device, work, current_call);
}

Phases WorkScope::finish(Clock::time_point start, Clock::time_point upload_end,
                         Clock::time_point kernel_end, Clock::time_point end) {
  Phases phases{in_ms(upload_end - start), in_ms(kernel_end - upload_end), in_ms(end - kernel_end)};
  if (watch_ != nullptr) phases = watch_->finish(start, phases);
  if (CallScope* call = current_call) {
    if (call->start == Clock::time_point()) call->start = start;
    call->phases += phases;
  }
  return phases;
}

void WorkScope::note(Moved moved) noexcept {
  if (CallScope* call = current_call) {
    call->moved.up += moved.up;
    call->moved.down += moved.down;
    call->moved.saved += moved.saved;
  }
}

}  // namespace offload::profile
