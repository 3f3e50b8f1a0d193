#include "support/host_shared_memory.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>

namespace offload::test {
namespace {

constexpr char kPoisonByte = 0x5A;

/// The calling thread's storage of the shared object to which `variable` belongs.
std::span<char> thread_storage_around(void* variable) {
  std::span<char> found(static_cast<char*>(variable), 0);
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        auto& storage = *static_cast<std::span<char>*>(result);
        char* start = static_cast<char*>(object->dlpi_tls_data);
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          if (segment.p_type == PT_TLS && start != nullptr && start <= storage.data() &&
              storage.data() < start + segment.p_memsz) {
            storage = {start, segment.p_memsz};
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

}  // namespace

SharedMemory::SharedMemory(const offload_host::Variables& variables, unsigned dynamic_bytes)
    : all_(thread_storage_around(variables.thread_index)) {
  if (variables.dynamic_shared == nullptr) return;
  not_asked_for_ =
      std::span(variables.dynamic_shared, offload_host::kMostSharedBytes).subspan(dynamic_bytes);
}

void SharedMemory::poison() { std::ranges::fill(all_, kPoisonByte); }

bool SharedMemory::overrun() const {
  const std::span<const char> rest = not_asked_for_;
  // Comparing it with itself, one byte on, is far quicker than a loop.
  return !rest.empty() && (rest[0] != kPoisonByte ||
                           std::memcmp(rest.data(), rest.data() + 1, rest.size() - 1) != 0);
}

}  // namespace offload::test
