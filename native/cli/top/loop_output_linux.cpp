#include "cli/top/loop_output.hpp"

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

namespace offload::cli {
namespace {

// The alternate screen, no cursor, and no wrapping of wide characters. The tty's modes stay as set.
constexpr const char* kTakeScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* kGiveScreenBack = "\x1b[?7h\x1b[?25h\x1b[?1049l";

ScreenSize size_of(int terminal) {
  winsize size{};
  const bool known = ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0;
  return known ? ScreenSize{.columns = size.ws_col, .rows = size.ws_row} : ScreenSize();
}

bool in_background(int terminal) {
  const pid_t foreground = tcgetpgrp(terminal);
  return foreground > 0 && foreground != getpgrp();
}

/// Ends the process, or returns once it goes on after a stop.
void take_usual_effect(int number) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  pthread_kill(pthread_self(), number);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  pthread_sigmask(SIG_BLOCK, &one, nullptr);
}

}  // namespace

LoopOutput::LoopOutput(Console& console) : console_(console) {
  sigemptyset(&watched_);
  sigaddset(&watched_, SIGWINCH);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&watched_, number);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &watched_, &blocked_before_);
  watcher_ = std::thread(&LoopOutput::watch_signals, this);
}

LoopOutput::~LoopOutput() {
  done_ = true;
  pthread_kill(watcher_.native_handle(), SIGWINCH);
  watcher_.join();
  give_screen_back();
  pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
}

void LoopOutput::append(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  shown_.reset();
  give_screen_back();
  console_.write(text);
}

void LoopOutput::show(const Dashboard& dashboard) {
  const std::scoped_lock lock(mutex_);
  shown_ = dashboard;
  draw();
}

void LoopOutput::watch_signals() {
  for (int number = 0; !done_ && sigwait(&watched_, &number) == 0;) {
    // A write to a pipe that nobody reads may never end.
    const std::unique_lock lock(mutex_, std::chrono::system_clock::now() + std::chrono::seconds(1));
    if (number != SIGWINCH && number != SIGCONT) {
      if (lock) give_screen_back();
      take_usual_effect(number);
    }
    try {
      if (lock && !done_) draw();
    } catch (const std::system_error&) {
      shown_.reset();  // The loop meets the error too, and reports it.
    }
  }
}

void LoopOutput::draw() {
  const int terminal = fileno(console_.file());
  if (!shown_ || in_background(terminal)) return;
  // Each line is written over the old one: clearing the screen first would flicker.
  console_.write(fmt::format("{}\x1b[H{}\x1b[J",
                             std::exchange(has_screen_, true) ? "" : kTakeScreen,
                             fmt::join(shown_->lines(console_, size_of(terminal)), "\x1b[K\r\n")));
}

void LoopOutput::give_screen_back() noexcept {
  if (!std::exchange(has_screen_, false)) return;
  // Not Console::write, which would throw if the terminal has hung up.
  std::fputs(kGiveScreenBack, console_.file());
  std::fflush(console_.file());
}

}  // namespace offload::cli
