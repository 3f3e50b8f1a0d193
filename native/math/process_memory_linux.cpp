#include <link.h>

#include <cstring>

#include "math/process_memory.hpp"

namespace offload::math {

ProcessMemory::ProcessMemory() {
  const auto add_object = [](dl_phdr_info* object, std::size_t /*size*/, void* memory) {
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers.
      const auto* start = reinterpret_cast<std::uint8_t*>(object->dlpi_addr + segment.p_vaddr);
      static_cast<ProcessMemory*>(memory)->add({start, segment.p_memsz});
    }
    return 0;
  };
  dl_iterate_phdr(add_object, this);
}

ProcessMemory::Bytes ProcessMemory::from(std::uintptr_t address) const {
  for (const Bytes part : parts_) {
    const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(part.data());
    if (offset < part.size()) return part.subspan(offset);
  }
  return {};
}

Word ProcessMemory::read(std::uintptr_t address, std::size_t width) const {
  const Bytes bytes = from(address);
  if (bytes.empty() || bytes.size() < width) throw Untranslated("a read of unknown memory");
  Word word = 0;
  std::memcpy(&word, bytes.data(), width);
  return word;
}

}  // namespace offload::math
