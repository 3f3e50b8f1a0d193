#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <csignal>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>

#include "device/host_os.hpp"

namespace offload::os {
namespace {

int sigaction_that_only_reads(int number, const struct sigaction* /*wanted*/,
                              struct sigaction* current) {
  return sigaction(number, nullptr, current);
}

sighandler_t signal_that_only_reads(int number, sighandler_t /*wanted*/) {
  struct sigaction current{};
  return sigaction(number, nullptr, &current) == 0 ? current.sa_handler : SIG_ERR;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers.

/// 0 if there is none.
Elf64_Xword dynamic_entry(const link_map& library, Elf64_Sxword tag) {
  const Elf64_Dyn* entry = library.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/// Null if there is none, or if the loader has not turned its offset into an address.
template <class Row>
const Row* dynamic_table(const link_map& library, Elf64_Sxword tag) {
  const Elf64_Addr address = dynamic_entry(library, tag);
  return address > library.l_addr ? reinterpret_cast<const Row*>(address) : nullptr;
}

/// Leaves a read-only page read-only, and an address that it cannot write to as it is.
void overwrite(Elf64_Addr slot, Elf64_Addr value) {
  std::ifstream maps("/proc/self/maps");
  Elf64_Addr start = 0;
  Elf64_Addr end = 0;
  char dash = 0;
  std::string access;
  while (maps >> std::hex >> start >> dash >> end >> access && end <= slot) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  if (!maps || slot < start) return;
  void* page = reinterpret_cast<void*>(slot - slot % kPageBytes);
  const bool unlocked = access == "r--p" && mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) == 0;
  if (unlocked || access == "rw-p") std::atomic_ref(*reinterpret_cast<Elf64_Addr*>(slot)) = value;
  if (unlocked) mprotect(page, kPageBytes, PROT_READ);
}

// NOLINTEND(performance-no-int-to-ptr)

template <class Function>
void redirect_import(const link_map& library, std::string_view name, Function* replacement) {
  const auto* imports = dynamic_table<Elf64_Rela>(library, DT_JMPREL);
  const auto* symbols = dynamic_table<Elf64_Sym>(library, DT_SYMTAB);
  const auto* names = dynamic_table<char>(library, DT_STRTAB);
  if (imports == nullptr || symbols == nullptr || names == nullptr) return;
  if (dynamic_entry(library, DT_PLTREL) != DT_RELA) return;
  const std::size_t count = dynamic_entry(library, DT_PLTRELSZ) / sizeof(Elf64_Rela);
  for (const Elf64_Rela& entry : std::span(imports, count)) {
    if (name == names + symbols[ELF64_R_SYM(entry.r_info)].st_name) {
      overwrite(library.l_addr + entry.r_offset, reinterpret_cast<Elf64_Addr>(replacement));
    }
  }
}

}  // namespace

SharedLibrary::SharedLibrary(const std::filesystem::path& name)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

std::filesystem::path SharedLibrary::file() const {
  const link_map* loaded = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

void SharedLibrary::keep_from_setting_signal_handlers() const {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) != 0) return;
  redirect_import(*loaded, "signal", signal_that_only_reads);
  redirect_import(*loaded, "sigaction", sigaction_that_only_reads);
}

void* SharedLibrary::symbol(const char* name) const { return dlsym(handle_, name); }

bool can_map_as_code(int descriptor) {
  void* code = mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, descriptor, 0);
  return code != MAP_FAILED && munmap(code, 1) == 0;
}

}  // namespace offload::os
