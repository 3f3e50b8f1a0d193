#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "cli/system_tree.hpp"
#include "native/fixtures.hpp"

namespace offload::test::top {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kScreenTaken = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* kScreenGivenBack = "\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr const char* kFrameStart = "\x1b[H";
constexpr const char* kFrameEnd = "\x1b[J";

/// The real command, on a pseudo-terminal.
class TopOnATerminal : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(unlockpt(master_), 0);
    ASSERT_EQ(ptsname_r(master_, name_.data(), name_.size()), 0);
    slave_ = open(name_.data(), O_RDWR | O_NOCTTY | O_CLOEXEC);
    resize(80, 24);
  }

  void TearDown() override {
    close(slave_);
    close(master_);
  }

  /// The kernel stops no process that is alone in its session, so `controlling` can be given up.
  ChildProcess start(std::vector<std::string> words,
                     const Environment& environment = with_mock_nvml(1), bool controlling = true) {
    words.insert(words.begin(), {offload_program(), "top", "--root", tree.path()});
    return ChildProcess(words, environment, name_.data(), controlling);
  }

  void resize(unsigned short columns, unsigned short rows) const {
    const winsize size{rows, columns, 0, 0};
    ioctl(master_, TIOCSWINSZ, &size);
  }

  void type(char key) const { ASSERT_EQ(write(master_, &key, 1), 1); }

  [[nodiscard]] auto modes() const {
    termios now{};
    tcgetattr(slave_, &now);
    return std::tuple(now.c_iflag, now.c_oflag, now.c_lflag);
  }

  /// What has been written since the last call, up to and with `end`.
  std::string read_through(const std::string& end) {
    const bool came = eventually([&] {
      std::array<char, 4096> bytes{};
      const ssize_t count = read(master_, bytes.data(), bytes.size());
      if (count > 0) unread_.append(bytes.data(), static_cast<std::size_t>(count));
      return unread_.find(end) != std::string::npos;
    });
    EXPECT_TRUE(came) << unread_;
    const std::string text = unread_.substr(0, unread_.find(end) + end.size());
    unread_.erase(0, text.size());
    return text;
  }

  /// For after the command has ended or stopped.
  std::string read_rest() {
    EXPECT_EQ(write(slave_, "\x03", 1), 1);
    const std::string text = read_through("\x03");
    return text.substr(0, text.size() - 1);
  }

  /// The lines of the next frame, which must have no colours and must fit.
  std::vector<std::string> read_frame(std::size_t columns = 80, std::size_t rows = 24) {
    read_through(kFrameStart);
    std::istringstream text(read_through(kFrameEnd));
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) {
      lines.push_back(line.substr(0, line.rfind('\x1b')));
      EXPECT_THAT(lines.back(), Not(HasSubstr("\x1b")));
      const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
      EXPECT_LT(std::ranges::count_if(lines.back(), starts_character), columns) << line;
    }
    EXPECT_LE(lines.size(), rows);
    return lines;
  }

  SystemTree tree;

 private:
  int master_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  int slave_ = -1;
  std::array<char, 64> name_{};
  std::string unread_;
};

TEST_F(TopOnATerminal, CtrlCLeavesItAsItWasEvenWhileTheDriverHangs) {
  const auto before = modes();
  ChildProcess child = start({"-lms", "1"}, with_mock_nvml(1, {{"MOCK_NVML_HANG", "1"}}));
  EXPECT_THAT(read_through(kFrameEnd), StartsWith(kScreenTaken));
  type('\x03');
  EXPECT_EQ(child.wait().code, 128 + SIGINT);
  EXPECT_THAT(read_rest(), HasSubstr(kScreenGivenBack));
  EXPECT_EQ(modes(), before);
}

TEST_F(TopOnATerminal, SoDoOtherSignals) {
  for (const int number : {SIGTERM, SIGHUP}) {
    ChildProcess child = start({"-l"}, with_mock_nvml(1), false);
    read_through(kFrameEnd);
    kill(child.pid(), number);
    EXPECT_EQ(child.wait().code, 128 + number);
    EXPECT_EQ(read_rest(), kScreenGivenBack);
  }
}

TEST_F(TopOnATerminal, AStopGivesTheScreenBackUntilItGoesOn) {
  const ChildProcess child = start({"-l", "1000"}, with_mock_nvml(1), false);
  read_through(kFrameEnd);
  for (int round = 0; round < 2; ++round) {
    kill(child.pid(), SIGTSTP);
    int status = 0;
    waitpid(child.pid(), &status, WUNTRACED);
    ASSERT_TRUE(WIFSTOPPED(status));
    EXPECT_THAT(read_rest(), EndsWith(kScreenGivenBack));
    kill(child.pid(), SIGCONT);
    EXPECT_THAT(read_through(kFrameEnd), StartsWith(kScreenTaken));
  }
}

TEST_F(TopOnATerminal, DrawsBarsAndAHistoryAndLeavesTheLastReadingInView) {
  tree.add_process(101, "\x1b[31m\n");
  ChildProcess child = start({"-lms", "1", "-n", "3"}, with_mock_nvml(2, {{"NO_COLOR", "1"}}));
  read_frame();
  EXPECT_THAT(read_frame(),
              AllOf(Contains("  Load                    87%  ████████████████████░░░  ▇▇"),
                    Contains("  Memory    41000 / 81559 MiB  ████████████░░░░░░░░░░░  ▅▅"),
                    Contains(EndsWith("48000 / 12000 MiB/s")),
                    Contains("  Load                    N/A"), Contains(EndsWith("  ?[31m?"))));
  EXPECT_EQ(child.wait().code, 0);
  EXPECT_THAT(read_rest(), AllOf(StartsWith(kScreenGivenBack), HasSubstr("41000 / 81559")));
}

TEST_F(TopOnATerminal, FitsItsSizeAtOnceAfterAResize) {
  const ChildProcess child =
      start({"-l", "1000"}, with_mock_nvml(8, {{"NO_COLOR", "1"}, {"MOCK_NVML_PROCESSES", "40"}}));
  EXPECT_THAT(read_frame(), AllOf(Contains(AllOf(StartsWith("  7  H100"), HasSubstr("█"))),
                                  Contains(EndsWith(" more lines"))));
  resize(120, 100);
  EXPECT_THAT(read_frame(120, 100),
              AllOf(Contains("GPU 7  H100 80GB HBM3  Temp 54 C"), Contains(HasSubstr(" 1041 "))));
  resize(20, 5);
  EXPECT_THAT(read_frame(20, 5), Contains("  0  H100 80GB HBM…"));
  resize(1, 1);
  EXPECT_EQ(read_frame(1, 1).size(), 1);
}

TEST_F(TopOnATerminal, HasColoursUnlessToldNotTo) {
  const auto output = [&](const std::vector<std::string>& words, const Environment& environment) {
    EXPECT_EQ(start(words, with_mock_nvml(1, environment), false).wait().code, 0);
    return read_rest();
  };
  const auto plain = AllOf(HasSubstr("H100"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(output({}, {}), StartsWith("\x1b[1mGPU"));
  EXPECT_THAT(output({"-lms", "1", "-n", "2"}, {}), HasSubstr("\x1b[33m█"));
  EXPECT_THAT(output({}, {{"NO_COLOR", "1"}}), plain);
  EXPECT_THAT(output({"-lms", "1", "-n", "2"}, {{"TERM", "dumb"}}), plain);
  EXPECT_THAT(output({"-lms", "1", "-n", "2", "--csv"}, {}), plain);
}

}  // namespace
}  // namespace offload::test::top
