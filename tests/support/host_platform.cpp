#include "support/host_platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <future>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/background.hpp"
#include "support/host_compiler.hpp"
#include "support/host_kernels.hpp"
#include "support/host_module.hpp"

namespace offload::test {
namespace {

void require(bool condition, std::string_view rule) {
  if (condition) return;
  std::cerr << "host test device: " << rule << '\n';
  std::abort();
}

class Ranges {
 public:
  void add(std::span<const std::byte> range) {
    const std::scoped_lock lock(mutex_);
    sizes_[range.data()] = range.size();
  }

  std::size_t remove(const std::byte* start) {
    const std::scoped_lock lock(mutex_);
    const auto node = sizes_.extract(start);
    require(!node.empty(), "memory is released once");
    return node.mapped();
  }

  bool contain(const std::byte* start, std::size_t bytes) const {
    const std::scoped_lock lock(mutex_);
    auto after = sizes_.upper_bound(start);
    if (after == sizes_.begin()) return false;
    const auto& [first, size] = *--after;
    return start + bytes <= first + size;
  }

 private:
  mutable std::mutex mutex_;
  std::map<const std::byte*, std::size_t> sizes_;
};

/// What a device's queues see of it.
struct Memory {
  Ranges allocated;
  Ranges& pinned;
  /// As on a GPU, the first kernel that fails makes every later operation fail.
  std::atomic<bool> failed{};
  std::once_flag failing{};
  std::exception_ptr failure{};

  void fail(const DeviceError& error) {
    std::call_once(failing, [&] { failure = std::make_exception_ptr(error); });
    failed = true;
  }

  void throw_if_failed() const {
    if (failed) std::rethrow_exception(failure);
  }
};

class HostQueue final : public Queue {
 public:
  HostQueue(Memory& memory, const HostConfig& config, std::function<void()> before_kernel)
      : memory_(memory), config_(config), before_kernel_(std::move(before_kernel)) {}

  void queue_upload(std::span<const std::byte> from, DevicePointer to, Strips strips) override {
    cross_link(from.size());
    copy(from.data(), to, from.size(), memory_.pinned, memory_.allocated, strips);
  }

  void queue_download(DevicePointer from, std::span<std::byte> to, Strips strips) override {
    cross_link(to.size());
    copy(from, to.data(), to.size(), memory_.allocated, memory_.pinned, strips);
  }

  void copy(DevicePointer from, DevicePointer to, std::size_t bytes) override {
    require(from + bytes <= to || to + bytes <= from, "the two sides of a copy do not overlap");
    copy(from, to, bytes, memory_.allocated, memory_.allocated);
  }

  void clear(DevicePointer memory, std::size_t bytes) override {
    post([this, memory, bytes] {
      if (bytes == 0) return;
      require(memory_.allocated.contain(memory, bytes), "only device memory is cleared");
      std::memset(memory, 0, bytes);
    });
  }

  void launch(const Entry& entry, const Grid& grid, std::span<const std::byte> arguments) override {
    post([this, run = prepare_host_launch(entry, grid, arguments)] {
      before_kernel_();
      const auto start = Clock::now();
      if (const std::optional<DeviceError> error = run()) memory_.fail(*error);
      std::this_thread::sleep_for((Clock::now() - start) * (config_.kernel_slowness - 1));
    });
  }

  DevicePointer launch(const kernels::Kernel& kernel) override {
    post([this, kernel] {
      before_kernel_();
      run_on_host(kernel, [&](const std::byte* start, std::size_t bytes) {
        require(reinterpret_cast<std::uintptr_t>(start) % 16 == 0,
                "a kernel's buffers are aligned");
        require(memory_.allocated.contain(start, round_up(bytes, 16)),
                "a kernel stays inside device memory");
      });
    });
    return result_of(kernel);
  }

  Fence mark() override {
    post([this] { ++reached_; });
    return ++marked_;
  }

  bool reached(Fence fence) override {
    memory_.throw_if_failed();
    return reached_ >= fence;
  }

  void drain() noexcept override {
    const auto done = std::make_shared<std::promise<void>>();
    thread_.post({}, [done] { done->set_value(); });
    done->get_future().wait();
  }

 private:
  void cross_link(std::size_t bytes) {
    const Nanos time = config_.link_time * static_cast<double>(bytes);
    if (time > Nanos()) post([time] { std::this_thread::sleep_for(time); });
  }

  void post(Background::Task task) {
    memory_.throw_if_failed();
    thread_.post({}, [this, work = std::move(task)] {
      if (!memory_.failed) work();
    });
  }

  void copy(const std::byte* from, std::byte* to, std::size_t bytes, const Ranges& sources,
            const Ranges& targets, Strips strips = {}) {
    post([from, to, bytes, strips, &sources, &targets] {
      if (bytes == 0) return;
      require(sources.contain(from, bytes) && targets.contain(to, bytes),
              "a copy runs between pinned memory and device memory");
      require(strips.used <= strips.pitch && strips.end() <= bytes, "strips lie inside their copy");
      for (std::size_t at = 0; at < strips.end(); at += strips.pitch) {
        std::memcpy(to + at, from + at, strips.used);
      }
      std::memcpy(to + strips.end(), from + strips.end(), bytes - strips.end());
    });
  }

  Memory& memory_;
  const HostConfig& config_;
  const std::function<void()> before_kernel_;
  Fence marked_ = 0;
  std::atomic<Fence> reached_;
  Background thread_;
};

class HostDevice final : public Device {
 public:
  HostDevice(HostConfig config, int index, std::shared_ptr<Ranges> pinned)
      : config_(std::move(config)),
        index_(index),
        pinned_(std::move(pinned)),
        memory_{{}, *pinned_} {}
  ~HostDevice() override { require(used_ == 0, "all device memory is freed"); }

  [[nodiscard]] int index() const override { return index_; }
  [[nodiscard]] double link_rate() const override { return 1; }
  void capture(bool /*on*/) override { memory_.throw_if_failed(); }

  DevicePointer allocate(std::size_t bytes) override {
    memory_.throw_if_failed();
    if (used_.fetch_add(bytes) + bytes > config_.memory_bytes) {
      used_ -= bytes;
      throw DeviceError(Reason::kDeviceMemory, "the host test device is full");
    }
    auto* memory = static_cast<DevicePointer>(::operator new(bytes, kAlignment));
    memory_.allocated.add({memory, bytes});
    return memory;
  }

  void free(DevicePointer memory) noexcept override {
    used_ -= memory_.allocated.remove(memory);
    ::operator delete(memory, kAlignment);
  }

  std::size_t free_bytes() override {
    memory_.throw_if_failed();
    return config_.memory_bytes - std::min(config_.memory_bytes, used_.load());
  }

  void pin(std::span<std::byte> host) override {
    memory_.throw_if_failed();
    if (config_.refuses_pinning) throw DeviceError(Reason::kHostMemory, "pinning is refused");
    memory_.pinned.add(host);
  }

  void unpin(std::span<std::byte> host) noexcept override { memory_.pinned.remove(host.data()); }
  std::unique_ptr<Queue> create_queue() override {
    memory_.throw_if_failed();
    return std::make_unique<HostQueue>(memory_, config_, [this] {
      if (config_.on_kernel) config_.on_kernel(index_);
    });
  }

  std::size_t scratch_bytes(const kernels::Kernel& kernel) override {
    return host_scratch_bytes(kernel);
  }

  std::unique_ptr<Module> load(const Image& image) override {
    memory_.throw_if_failed();
    return load_host_module(image);
  }

 private:
  static constexpr std::align_val_t kAlignment{kDeviceAlignment};

  const HostConfig config_;
  const int index_;
  const std::shared_ptr<Ranges> pinned_;
  Memory memory_;
  std::atomic<std::size_t> used_;
};

class HostPlatform final : public Platform {
 public:
  explicit HostPlatform(HostConfig config) : config_(std::move(config)) {}

  std::vector<DeviceInfo> devices() override {
    if (config_.devices == 0) throw DeviceError(Reason::kNoDevice, "there is no host test device");
    std::vector<DeviceInfo> found;
    for (int index = 0; index < config_.devices; ++index) {
      found.push_back({index, "host test device", 9, 0, 1, std::size_t{1} << 34U,
                       fmt::format("GPU-{:08x}-0000-0000-0000-000000000000", index), 2048,
                       config_.has_watchdog});
    }
    return found;
  }

  std::unique_ptr<Device> open(const DeviceInfo& device) override {
    if (config_.on_open) config_.on_open(device);
    return std::make_unique<HostDevice>(config_, device.index, pinned_);
  }

  KernelCompiler& compiler() override { return *compiler_; }

 private:
  const HostConfig config_;
  const std::unique_ptr<KernelCompiler> compiler_ = host_compiler();
  const std::shared_ptr<Ranges> pinned_ = std::make_shared<Ranges>();
};

}  // namespace

std::unique_ptr<Platform> host_platform(HostConfig config) {
  return std::make_unique<HostPlatform>(std::move(config));
}

}  // namespace offload::test
