#include "support/faulty_platform.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <utility>

namespace offload::test {
namespace {

/// True once, when the count reaches zero.
bool count_down(std::atomic<int>& count) { return count > 0 && count.fetch_sub(1) == 1; }

/// Counts an operation on the way to the wrapped object.
template <class Inner>
class Guarded {
 public:
  Guarded(std::unique_ptr<Inner> inner, Faults& faults)
      : inner_(std::move(inner)), faults_(faults) {}

  Inner* operator->() const {
    faults_.operation();
    return inner_.get();
  }

  [[nodiscard]] Inner& unguarded() const { return *inner_; }
  [[nodiscard]] Faults& faults() const { return faults_; }

 private:
  std::unique_ptr<Inner> inner_;
  Faults& faults_;
};

/// In the pinned buffer, which the runtime has only lent as constant.
void corrupt(std::span<const std::byte> bytes, std::uint64_t word) {
  for (std::size_t at = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    if (std::memcmp(&bytes[at], &word, sizeof word) == 0)
      const_cast<std::byte&>(bytes[at]) ^= std::byte{1};  // NOLINT(*-const-cast)
  }
}

class FaultyQueue final : public Queue {
 public:
  explicit FaultyQueue(Guarded<Queue> queue) : queue_(std::move(queue)) {}

  void queue_upload(std::span<const std::byte> from, DevicePointer to, Strips strips) override {
    if (const std::uint64_t word = queue_.faults().corrupted_word) corrupt(from, word);
    if (!queue_.faults().loses_uploads) queue_->upload(from, to, strips);
    queue_.faults().bytes_up += from.size() - strips.left_out();
  }
  void queue_download(DevicePointer from, std::span<std::byte> to, Strips strips) override {
    queue_.faults().before_download();
    queue_->download(from, to, strips);
    queue_.faults().bytes_down += to.size() - strips.left_out();
  }
  void copy(DevicePointer from, DevicePointer to, std::size_t bytes) override {
    queue_->copy(from, to, bytes);
  }
  void clear(DevicePointer memory, std::size_t bytes) override { queue_->clear(memory, bytes); }
  void launch(const Entry& entry, const Grid& grid, std::span<const std::byte> arguments) override {
    queue_->launch(entry, grid, arguments);
  }
  DevicePointer launch(const kernels::Kernel& kernel) override {
    queue_.faults().before_kernel(kernel);
    return queue_->launch(kernel);
  }
  Fence mark() override { return queue_->mark(); }
  void drain() noexcept override { queue_.unguarded().drain(); }

  /// A GPU reports a failure in place of the fence, so each arrival counts once; polls do not.
  bool reached(Fence fence) override {
    if (!queue_.unguarded().reached(fence)) return false;
    if (fence > reached_) queue_.faults().operation();
    reached_ = std::max(reached_, fence);
    return true;
  }

 private:
  Guarded<Queue> queue_;
  Fence reached_ = 0;
};

class FaultyDevice final : public Device {
 public:
  explicit FaultyDevice(Guarded<Device> device) : device_(std::move(device)) {}

  [[nodiscard]] int index() const override { return device_.unguarded().index(); }
  [[nodiscard]] double link_rate() const override { return device_.faults().link_rate; }
  void capture(bool on) override { device_->capture(on); }
  DevicePointer allocate(std::size_t bytes) override {
    const std::scoped_lock lock(mutex_);
    if (bytes > room()) throw DeviceError(Reason::kDeviceMemory, "injected lack of memory");
    auto* memory = device_->allocate(bytes);
    device_.faults().room -= sizes_[memory] = static_cast<std::int64_t>(bytes);
    return memory;
  }
  void free(DevicePointer memory) noexcept override {
    const std::scoped_lock lock(mutex_);
    device_.faults().room += sizes_.extract(memory).mapped();
    device_.unguarded().free(memory);
  }
  std::size_t free_bytes() override { return std::min(room(), device_->free_bytes()); }
  void pin(std::span<std::byte> host) override {
    if (device_.faults().refuses_pinning)
      throw DeviceError(Reason::kHostMemory, "injected refusal to pin");
    device_->pin(host);
  }
  void unpin(std::span<std::byte> host) noexcept override { device_.unguarded().unpin(host); }
  bool may_be_pinned(std::span<std::byte> host) override {
    return device_.unguarded().may_be_pinned(host);
  }

  std::unique_ptr<Queue> create_queue() override {
    return std::make_unique<FaultyQueue>(Guarded(device_->create_queue(), device_.faults()));
  }
  std::size_t scratch_bytes(const kernels::Kernel& kernel) override {
    return device_->scratch_bytes(kernel);
  }
  std::unique_ptr<Module> load(const Image& image) override { return device_->load(image); }

 private:
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(device_.faults().room); }

  Guarded<Device> device_;
  std::mutex mutex_;
  std::map<DevicePointer, std::int64_t> sizes_;
};

class FaultyPlatform final : public Platform {
 public:
  FaultyPlatform(Guarded<Platform> platform, std::optional<int> only_device)
      : platform_(std::move(platform)), only_device_(only_device) {}

  std::vector<DeviceInfo> devices() override { return platform_.unguarded().devices(); }
  KernelCompiler& compiler() override { return platform_.unguarded().compiler(); }

  std::unique_ptr<Device> open(const DeviceInfo& device) override {
    if (only_device_.value_or(device.index) != device.index)
      return platform_.unguarded().open(device);
    return std::make_unique<FaultyDevice>(Guarded(platform_->open(device), platform_.faults()));
  }

 private:
  Guarded<Platform> platform_;
  const std::optional<int> only_device_;
};

}  // namespace

void Faults::fail_at(int operation, bool fatal) {
  fired_ = false;
  fatal_ = fatal;
  lasting_ = false;
  countdown_ = operation;
}

void Faults::fail_from(int operation) {
  fail_at(operation, false);
  lasting_ = true;
}

void Faults::before_download() {
  if (count_down(downloads_left_)) fail_at(1, false);
}

void Faults::before_kernel(const kernels::Kernel& kernel) {
  if (count_down(kernels_left_)) fail_at(1, false);
  if (const auto* sort = std::get_if<kernels::Sort>(&kernel)) {
    sorted_bits = sort->keys.varying_code_bits();
  }
}

void Faults::operation() {
  const bool due = count_down(countdown_);
  if (due) fired_ = true;
  if (fired_ && fatal_) throw DeviceError(Reason::kDeviceLost, "injected fatal fault");
  if (due || (fired_ && lasting_)) throw DeviceError(Reason::kDeviceFault, "injected fault");
}

std::unique_ptr<Platform> with_faults(std::unique_ptr<Platform> platform, Faults& faults,
                                      std::optional<int> only_device) {
  return std::make_unique<FaultyPlatform>(Guarded(std::move(platform), faults), only_device);
}

}  // namespace offload::test
