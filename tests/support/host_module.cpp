#include "support/host_module.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "device/device.hpp"
#include "device/units.hpp"
#include "support/host_grid.hpp"
#include "support/scratch_folder.hpp"

namespace offload::test {
namespace {

using offload_host::Exported;
using Library = std::shared_ptr<void>;

bool within(const std::array<unsigned, 3>& sizes, const std::array<unsigned, 3>& limits) {
  return std::ranges::equal(
      sizes, limits, [](unsigned size, unsigned limit) { return size > 0 && size <= limit; });
}

class HostEntry final : public Entry {
 public:
  HostEntry(Library library, const Exported& exported)
      : library_(std::move(library)), exported_(exported) {
    std::size_t end = 0;
    for (unsigned index = 0; index < exported.parameter_count; ++index) {
      parameters_.push_back({round_up(end, exported.alignments[index]), exported.sizes[index]});
      end = parameters_.back().offset + parameters_.back().bytes;
    }
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }
  [[nodiscard]] unsigned most_threads_per_block() const override { return exported_.most_threads; }

  [[nodiscard]] HostLaunch prepare(const Grid& grid, std::span<const std::byte> arguments) const {
    check_arguments(parameters_, arguments);
    if (!within(grid.blocks, {0x7FFFFFFF, 0xFFFF, 0xFFFF}) ||
        !within(grid.threads, {1024, 1024, 64}) ||
        grid.threads[0] * grid.threads[1] * grid.threads[2] > exported_.most_threads ||
        grid.shared_bytes > offload_host::kMostSharedBytes) {
      throw DeviceError(Reason::kDeviceFault, "the host test device refuses the kernel's grid");
    }
    return [library = library_, kernel = exported_, parameters = parameters_, grid,
            copy = std::vector(arguments.begin(), arguments.end())] {
      std::vector<const void*> addresses(parameters.size());
      std::ranges::transform(parameters, addresses.begin(),
                             [&](const Parameter& parameter) { return &copy[parameter.offset]; });
      return run_grid(kernel, grid, addresses.data());
    };
  }

 private:
  const Library library_;
  const Exported exported_;
  std::vector<Parameter> parameters_;
};

class HostModule final : public Module {
 public:
  explicit HostModule(const Image& image) {
    const ScratchFolder folder;
    write_file(folder / "kernel.so", {reinterpret_cast<const char*>(image.data()), image.size()});
    void* handle = dlopen((folder / "kernel.so").c_str(), RTLD_NOW);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
    if (handle == nullptr) throw DeviceError(Reason::kDeviceFault, dlerror());
    library_ = Library(handle, dlclose);
  }

  const Entry* entry(const std::string& name) override {
    const void* exported = dlsym(library_.get(), ("offload_entry_" + name).c_str());
    if (exported == nullptr || name.find('\0') != std::string::npos) return nullptr;
    const std::scoped_lock lock(mutex_);
    return &entries_.try_emplace(name, library_, *static_cast<const Exported*>(exported))
                .first->second;
  }

 private:
  Library library_;
  std::mutex mutex_;
  std::map<std::string, HostEntry> entries_;
};

}  // namespace

std::unique_ptr<Module> load_host_module(const Image& image) {
  return std::make_unique<HostModule>(image);
}

HostLaunch prepare_host_launch(const Entry& entry, const Grid& grid,
                               std::span<const std::byte> arguments) {
  return dynamic_cast<const HostEntry&>(entry).prepare(grid, arguments);
}

}  // namespace offload::test
