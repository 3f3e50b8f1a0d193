#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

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

pid_t spawn(Program program) {
  std::vector<std::string> variables = environment_of(program);
  const std::vector<char*> environment = c_strings(variables);
  const std::vector<char*> arguments = c_strings(program.command);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  // A JVM's threads block SIGQUIT.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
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

// Handlers, and not a wait for blocked signals: in a JVM any thread may get them.
std::atomic<pid_t> running_child = 0;
/// The last that the program has not had.
std::atomic<int> unpassed_signal = 0;

void pass_on_signal() {
  const pid_t child = running_child;
  if (const int signal = child == 0 ? 0 : unpassed_signal.exchange(0)) kill(child, signal);
}

void on_signal(int signal, siginfo_t* details, void* /*context*/) {
  const int earlier_errno = errno;
  if (running_child == 0 || !came_from_keyboard(*details)) unpassed_signal = signal;
  pass_on_signal();
  errno = earlier_errno;
}

}  // namespace

Supervisor::Supervisor() {
  // If it were ignored, as a parent may leave it, the program's exit code would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    sigaction(signal, nullptr, &earlier_[signal]);
    // The program is to ignore it too, as under nohup.
    if (earlier_[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

Supervisor::~Supervisor() {
  for (const auto& [signal, action] : earlier_) sigaction(signal, &action, nullptr);
}

Ending Supervisor::run(const Program& program) {
  const pid_t child = spawn(program);
  running_child = child;
  pass_on_signal();
  // Until it is reaped, no other process can get its id.
  siginfo_t ending{};
  while (waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOWAIT) != 0 &&
         errno == EINTR) {
  }
  running_child = 0;
  waitpid(child, nullptr, 0);
  take_signals();
  if (ending.si_code == CLD_EXITED) return {ending.si_status};
  return {128 + ending.si_status, ending.si_status};
}

bool Supervisor::take_signals() { return unpassed_signal.exchange(0) != 0; }

}  // namespace offload::cli::profiling
