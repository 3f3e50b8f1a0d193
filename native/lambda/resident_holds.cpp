#include "lambda/resident_holds.hpp"

namespace offload {

bool ResidentHolds::acquire(HeapWalk& walk) {
  held_.reserve(walk.image().residents().size());
  // NOLINTNEXTLINE(readability-use-anyofallof): each iteration takes a hold.
  for (const std::size_t index : walk.image().residents()) {
    HeapImage::Object& object = walk.image().objects[index];
    Handle array = walk.found()[index].handle;
    const auto [memory, busy] = caller_.acquire(array, object.written);
    met_busy_array_ = busy;
    if (memory == nullptr) return false;
    held_.push_back({array, object.written});
    if (device_.value_or(memory->device_index()) != memory->device_index()) return false;
    device_ = memory->device_index();
    object.resident = memory->data();
  }
  return true;
}

ResidentHolds::~ResidentHolds() {
  for (const auto& [array, writes] : held_) caller_.release(array, writes, written_);
}

}  // namespace offload
