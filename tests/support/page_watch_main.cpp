// Usage: offload-page-watch [COMMAND...]
// Alone, it exits with 0 if the kernel can say which pages a process has written, and else with 1.
// Given a command, it runs that with userfaultfd refused, as Docker's default profile does.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace {

/// UFFD_FEATURE_WP_ASYNC, which came with PAGEMAP_SCAN in Linux 6.7. Older headers lack it.
constexpr std::uint64_t kAsynchronousProtection = 1U << 15U;

bool kernel_watches_pages() {
  const auto faults = static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY));
  uffdio_api api{.api = UFFD_API, .features = kAsynchronousProtection, .ioctls = 0};
  return faults >= 0 && ioctl(faults, UFFDIO_API, &api) == 0;
}

bool refuse_userfaultfd() {
  std::array<sock_filter, 4> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_userfaultfd, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{.len = filter.size(), .filter = filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 1) return kernel_watches_pages() ? 0 : 1;
  if (refuse_userfaultfd()) execvp(argv[1], &argv[1]);
  std::perror("offload-page-watch");
  return 2;
}
