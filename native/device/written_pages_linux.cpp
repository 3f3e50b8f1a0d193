#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>

#include "device/host_os.hpp"
#include "device/written_pages.hpp"

namespace offload::os {
namespace {

// Linux 6.7's interface, which the build's headers may be too old for.
constexpr std::uint64_t kProtectsUnpopulated = 1U << 13U;
constexpr std::uint64_t kIsAsynchronous = 1U << 15U;
constexpr std::uint64_t kPageIsWritten = 1U << 1U;
constexpr std::uint64_t kPageIsPresent = 1U << 3U;
constexpr std::uint64_t kProtectMatching = 1U << 0U;
constexpr std::uint64_t kCheckEnrolled = 1U << 1U;

struct PageRegion {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t categories;
};

struct PageScan {
  std::uint64_t size = sizeof(PageScan);
  std::uint64_t flags = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t walk_end = 0;
  std::uint64_t regions = 0;
  std::uint64_t most_regions = 0;
  std::uint64_t most_pages = 0;
  std::uint64_t inverted = 0;
  std::uint64_t all_of = 0;
  std::uint64_t any_of = 0;
  std::uint64_t returned = 0;
};

constexpr unsigned long kPagemapScan = _IOWR('f', 16, PageScan);

// NOLINTBEGIN(cppcoreguidelines-pro-type-vararg): the system's own calls.
template <class Request>
int ask(int file, unsigned long command, Request& request) {
  return ioctl(file, command, &request);
}

int open_faults() {
  return static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY));
}

int open_page_map() { return open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC); }

bool is_direct(int file) {
  const int flags = fcntl(file, F_GETFL);
  return flags >= 0 && (flags & O_DIRECT) != 0;
}
// NOLINTEND(cppcoreguidelines-pro-type-vararg)

}  // namespace

WrittenPages::WrittenPages() : faults_(open_faults()) {
  if (faults_ < 0 && errno != EINVAL) {
    obstacle_ =
        "the system refuses userfaultfd, as Docker's default seccomp profile does; allow that call";
    return;
  }
  uffdio_api features{
      .api = UFFD_API, .features = kProtectsUnpopulated | kIsAsynchronous, .ioctls = 0};
  const bool is_new_enough = faults_ >= 0 && ask(faults_, UFFDIO_API, features) == 0;
  page_map_ = is_new_enough ? open_page_map() : -1;
  if (is_new_enough && page_map_ < 0) {
    obstacle_ = "/proc/self/pagemap cannot be read; mount /proc";
  } else if (!is_new_enough || !works()) {
    obstacle_ = "the system cannot say which pages were written; use Linux 6.7 or later";
  }
}

WrittenPages::~WrittenPages() {
  if (faults_ >= 0) close(faults_);
  if (page_map_ >= 0) close(page_map_);
}

bool WrittenPages::works() const {
  void* memory =
      mmap(nullptr, 2 * kPageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return false;
  auto* bytes = static_cast<volatile char*>(memory);
  const auto start = reinterpret_cast<std::uintptr_t>(memory);
  const Range both{start, start + 2 * kPageBytes};
  Range written;
  const auto note = [&](Range run) { written = run; };
  bytes[0] = 1;
  bytes[kPageBytes] = 1;
  bool sees = enrol(both) && protect(both, false, note);
  bytes[kPageBytes] = 2;
  sees = sees && protect(both, false, note) && written == Range{start + kPageBytes, both.end};
  munmap(memory, both.bytes());
  return sees;
}

bool WrittenPages::enrol(Range range) const {
  uffdio_register request{
      .range = {range.start, range.bytes()}, .mode = UFFDIO_REGISTER_MODE_WP, .ioctls = 0};
  return ask(faults_, UFFDIO_REGISTER, request) == 0;
}

void WrittenPages::withdraw(Range range) const {
  uffdio_range request{range.start, range.bytes()};
  ask(faults_, UFFDIO_UNREGISTER, request);
}

bool WrittenPages::protect(Range range, bool with_absent,
                           const std::function<void(Range)>& note) const {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the scan fills it in.
  std::array<PageRegion, 256> regions;
  PageScan scan{.flags = kProtectMatching | kCheckEnrolled,
                .start = range.start,
                .end = range.end,
                .regions = reinterpret_cast<std::uintptr_t>(regions.data()),
                .most_regions = regions.size(),
                .inverted = with_absent ? kPageIsPresent : 0,
                .all_of = with_absent ? 0 : kPageIsWritten,
                .any_of = with_absent ? kPageIsWritten | kPageIsPresent : 0,
                .returned = kPageIsWritten};
  for (; scan.start < range.end; scan.start = scan.walk_end) {
    const int found = ask(page_map_, kPagemapScan, scan);
    if (found < 0) return false;
    for (const PageRegion& region : std::span(regions).first(static_cast<std::size_t>(found)))
      note({region.start, region.end});
  }
  return true;
}

void WrittenPages::lift(Range range) const {
  uffdio_writeprotect request{.range = {range.start, range.bytes()}, .mode = 0};
  ask(faults_, UFFDIO_WRITEPROTECT, request);
}

bool may_receive_dma() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmPin:") {
  }
  if (std::size_t pinned = 0; !(status >> pinned) || pinned > 0) return true;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    if (is_direct(std::stoi(file.path().filename()))) return true;
  }
  return static_cast<bool>(error);
}

}  // namespace offload::os
