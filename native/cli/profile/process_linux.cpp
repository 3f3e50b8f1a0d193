#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "cli/profile/java_options.hpp"
#include "cli/profile/process.hpp"

namespace offload::cli::profiling {
namespace {

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environment_of(const Program& program) {
  const std::string ours = fmt::format("{}=", kToolOptions);
  std::vector<std::string> variables{ours + program.tool_options};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(ours)) variables.emplace_back(*variable);
  }
  return variables;
}

pid_t spawn(Program program, const sigset_t& mask) {
  std::vector<std::string> variables = environment_of(program);
  const std::vector<char*> environment = c_strings(variables);
  const std::vector<char*> arguments = c_strings(program.command);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (program.output_to_stderr) {
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.command.at(0).c_str(), &actions, &attributes,
                                 arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw StartError(error, std::generic_category(), program.command[0] + " could not be started");
  }
  return child;
}

/// A terminal sends these keys' signals to the whole foreground job.
bool came_from_keyboard(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

}  // namespace

Supervisor::Supervisor() {
  // If it were ignored, as a parent may leave it, the program's exit code would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&held_, signal);
  pthread_sigmask(SIG_BLOCK, &held_, &earlier_mask_);
}

Supervisor::~Supervisor() {
  take_signals();
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

Ending Supervisor::run(const Program& program) {
  const pid_t child = spawn(program, earlier_mask_);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&held_, &signal) > 0 && signal.si_signo != SIGCHLD &&
        !came_from_keyboard(signal)) {
      kill(child, signal.si_signo);
    }
  }
  take_signals();
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

bool Supervisor::take_signals() {
  const timespec no_wait{};
  bool any = false;
  for (int signal = 0; (signal = sigtimedwait(&held_, nullptr, &no_wait)) > 0;) {
    any |= signal != SIGCHLD;
  }
  return any;
}

}  // namespace offload::cli::profiling
