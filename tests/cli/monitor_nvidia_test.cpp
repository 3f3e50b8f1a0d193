#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/system_tree.hpp"
#include "device/exit_gate.hpp"
#include "monitor/monitor.hpp"

namespace offload::monitor {
namespace {

using std::nullopt;
using ::testing::_;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

class NvidiaCards : public ::testing::Test {
 protected:
  /// As CUDA gives it. 99 is the MIG instance of card 2.
  static std::string uuid(unsigned card) {
    return fmt::format("GPU-{:08x}-0000-0000-0000-000000000000", card);
  }

  [[nodiscard]] std::vector<Card> read(const std::vector<DeviceInfo>& cuda_devices = {}) const {
    return Monitor(nvml, cuda_devices, tree.path()).read().cards;
  }

  const Nvml nvml{test::mock_nvml_folder() / "libnvidia-ml.so.1"};
  test::SystemTree tree;
};

TEST_F(NvidiaCards, GiveEveryReadingAndLeaveOutReservedMemory) {
  tree.add_process(101, "java");
  EXPECT_THAT(read().at(0),
              FieldsAre(0U, nullopt, "NVIDIA", "NVIDIA H100 80GB HBM3", uuid(0), "0000:1a:00.0",
                        FieldsAre(87, 41000 * kMiB, 81559 * kMiB, 54, 312.25, 700, 1980U, 2619U),
                        FieldsAre(48000 * kMiB, 12000 * kMiB),
                        Optional(ElementsAre(
                            FieldsAre(101U, "java", "compute+graphics", nullopt, 512 * kMiB),
                            FieldsAre(102U, nullopt, "compute", nullopt, nullopt),
                            FieldsAre(103U, nullopt, "graphics", nullopt, 4 * kMiB)))));
  EXPECT_EQ(nvml.driver_release(), "580.1.02");
  EXPECT_THAT(nvml.link(nvml.find(uuid(0))), FieldsAre(1U, 8U, 5U, 16U));
}

TEST_F(NvidiaCards, WhatACardLacksIsAbsentAndALostCardIsStillListed) {
  const std::vector<Card> cards = read();
  EXPECT_THAT(cards.at(1).vitals,
              FieldsAre(nullopt, 100 * kMiB, 2048 * kMiB, 54, nullopt, nullopt, nullopt, nullopt));
  EXPECT_THAT(cards.at(1).traffic, FieldsAre(nullopt, nullopt));
  EXPECT_FALSE(cards.at(1).processes);
  EXPECT_THAT(cards.at(2).processes, Optional(IsEmpty()));
  EXPECT_THAT(cards.at(3), FieldsAre(3U, nullopt, "NVIDIA", nullopt, nullopt, nullopt,
                                     Field(&Vitals::temperature_celsius, nullopt), _, _));
  EXPECT_EQ(nvml.find(uuid(7)), nullptr);
  EXPECT_EQ(nvml.find(""), nullptr);
}

TEST_F(NvidiaCards, AreMatchedToCudasDevicesByUuid) {
  const auto ordinal = [](std::optional<unsigned> index) {
    return Field(&Card::cuda_index, index);
  };
  EXPECT_THAT(
      read({{.index = 0, .name = "", .uuid = uuid(99)}, {.index = 1, .name = "", .uuid = uuid(0)}}),
      ElementsAre(ordinal(1), ordinal(nullopt), ordinal(0), ordinal(nullopt)));
}

TEST_F(NvidiaCards, AMigInstanceHasItsOwnMemoryAndItsCardsSensors) {
  EXPECT_THAT(nvml.vitals(nvml.find(uuid(99))),
              FieldsAre(nullopt, 13 * kMiB, 9984 * kMiB, 54, 312.25, 700, 1980U, 2619U));
  EXPECT_EQ(nvml.link(nvml.find(uuid(99))).most_lanes, 16U);
}

TEST_F(NvidiaCards, InAContainerAStrangerWithTheSamePidLendsNoName) {
  tree.link("proc/self/ns/pid", "pid:[4026532999]");
  tree.add_process(101, "bash");
  tree.add_process(102, "java");
  tree.open(102, 8, "/dev/nvidiactl");
  EXPECT_THAT(read().at(0).processes, Optional(ElementsAre(Field(&Process::name, nullopt),
                                                           Field(&Process::name, "java"), _)));
}

TEST_F(NvidiaCards, WithoutNvmlThoseOfCudaAreListedWithTheCause) {
  const Nvml missing(tree / "libnvidia-ml.so.1");
  const std::vector<DeviceInfo> cuda_devices{{.name = "Orin", .uuid = uuid(0)}};
  const Reading reading = Monitor(missing, cuda_devices, tree.path()).read();
  EXPECT_THAT(reading.cards, ElementsAre(FieldsAre(0U, 0U, "NVIDIA", "Orin", uuid(0), _,
                                                   Field(&Vitals::load_percent, nullopt), _, _)));
  EXPECT_THAT(reading.notes, ElementsAre(HasSubstr("NVML could not be loaded")));

  tree.add_card(0, "amdgpu");
  EXPECT_THAT(Monitor(missing, {}, tree.path()).read().notes, IsEmpty());
}

TEST_F(NvidiaCards, AreLeftAloneOnceTheProcessExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto read_while_exiting = [&] {
    Nvml::Handle card = nvml.find(uuid(0));
    const bool before = nvml.vitals(card).load_percent.has_value();
    tree.remove("");
    ExitGate::close();
    _exit(before && !nvml.vitals(card).load_percent ? 0 : 1);
  };
  EXPECT_EXIT(read_while_exiting(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace offload::monitor
