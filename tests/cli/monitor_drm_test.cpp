#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/system_tree.hpp"
#include "monitor/drm_cards.hpp"

namespace offload::monitor {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::Optional;
constexpr std::nullopt_t kAbsent = std::nullopt;

/// A second passes between one reading and the next.
class DrmCard : public ::testing::Test {
 protected:
  std::vector<Card> read_all() {
    time += std::chrono::seconds(1);
    return cards.read();
  }

  Card read() { return read_all().at(0); }

  /// On card 0, which is i915's.
  void set_render_ms(unsigned pid, unsigned client, unsigned ms) const {
    tree.open_card(pid, 5, 0, client, fmt::format("drm-engine-render:\t{}000000 ns", ms));
  }

  test::SystemTree tree;
  Clock::time_point time;
  DrmCards cards{tree.path(), [this] { return time; }};
};

TEST_F(DrmCard, AmdGivesEveryReadingInOurUnits) {
  tree.add_card(0, "amdgpu",
                {{"product_name", "Radeon Pro VII"},
                 {"gpu_busy_percent", "37"},
                 {"mem_info_vram_used", "5368709120"},
                 {"mem_info_vram_total", "17163091968"},
                 {"pcie_bw", "1000 18446744073709551615 256"},
                 {"power/runtime_status", "active"},
                 {"hwmon/hwmon3/name", "amdgpu"},
                 {"hwmon/hwmon3/temp1_input", "48500"},
                 {"hwmon/hwmon3/temp2_input", "61000"},
                 {"hwmon/hwmon3/power1_average", "35250000"},
                 {"hwmon/hwmon3/power1_cap", "255000000"},
                 {"hwmon/hwmon3/freq1_input", "2475000000"},
                 {"hwmon/hwmon3/freq2_input", "96000000"}});
  read();
  EXPECT_THAT(
      read_all(),
      ElementsAre(FieldsAre(0U, kAbsent, "AMD", "Radeon Pro VII", kAbsent, "0000:03:00.0",
                            FieldsAre(37, 5368709120U, 17163091968U, 48.5, 35.25, 255, 2475U, 96U),
                            FieldsAre(256000U, kAbsent), Optional(IsEmpty()))));
}

TEST_F(DrmCard, AmdChipsWithOtherFilesAreReadToo) {
  tree.add_card(0, "amdgpu",
                {{"gpu_busy_percent", "0"},
                 {"pp_dpm_mclk", "0: 400Mhz \n1: 1200Mhz *\n2: 1600Mhz "},
                 {"hwmon/hwmon0/name", "amdgpu"},
                 {"hwmon/hwmon0/temp2_input", "-5000"},
                 {"hwmon/hwmon0/power1_input", "9000000"}});
  const Card card = read();
  EXPECT_EQ(card.name, "AMD 1002:73BF");
  EXPECT_THAT(card.vitals, FieldsAre(0, kAbsent, kAbsent, -5, 9, kAbsent, kAbsent, 1200U));
}

TEST_F(DrmCard, WhatCannotBeReadOrParsedIsAbsent) {
  tree.add_card(0, "amdgpu",
                {{"gpu_busy_percent", "65535"},
                 {"mem_info_vram_used", "-1"},
                 {"mem_info_vram_total", "99999999999999999999999"},
                 {"pp_dpm_sclk", "0: 500Mhz \n1: fast *"},
                 {"pcie_bw", "12 34"},
                 {"hwmon/hwmon0/name", "amdgpu"},
                 {"hwmon/hwmon0/temp1_input", ""},
                 {"hwmon/hwmon0/power1_average", "12 W"},
                 {"hwmon/hwmon0/power1_cap", "0"},
                 {"hwmon/hwmon0/freq2_input/read-fails", ""}});
  read();
  const Card card = read();
  EXPECT_THAT(card.vitals,
              FieldsAre(kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent));
  EXPECT_THAT(card.traffic, FieldsAre(kAbsent, kAbsent));
}

TEST_F(DrmCard, ASleepingCardsSensorsAreLeftAlone) {
  tree.add_card(0, "amdgpu",
                {{"power/runtime_status", "suspended"},
                 {"gpu_busy_percent", "3"},
                 {"mem_info_vram_used", "4096"}});
  EXPECT_THAT(read().vitals, FieldsAre(kAbsent, 4096U, _, _, _, _, _, _));
}

TEST_F(DrmCard, AmdProcessesHaveTheirVramAndLoad) {
  tree.add_card(0, "amdgpu");
  tree.add_process(40, "blender");
  const std::string memory = "drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t512 KiB\n";
  tree.open_card(40, 7, 0, 9, memory + "drm-engine-gfx:\t1000 ns");
  read();
  tree.open_card(40, 7, 0, 9, memory + "drm-engine-gfx:\t250001000 ns");
  EXPECT_THAT(read().processes,
              Optional(ElementsAre(FieldsAre(40U, "blender", kAbsent, 25, 2 * kMiB))));
  tree.open(40, 8, "/dev/kfd");
  EXPECT_THAT(read().processes, Optional(ElementsAre(FieldsAre(40U, _, _, kAbsent, 2 * kMiB))));
}

TEST_F(DrmCard, I915AddsUpClientsOnceAndTakesTheBusiestEngine) {
  tree.add_card(0, "i915",
                {{"drm/card0/gt_act_freq_mhz", "2400"},
                 {"hwmon/hwmon2/name", "i915"},
                 {"hwmon/hwmon2/temp1_input", "52000"},
                 {"hwmon/hwmon2/power1_max", "190000000"},
                 {"hwmon/hwmon3/name", "i915_gt0"},
                 {"hwmon/hwmon3/energy1_input", "7"}});
  tree.add_process(9, "logind");
  tree.add_process(10, "Xorg");
  tree.add_process(11, "game");
  const auto run_until = [&](std::uint64_t second) {
    const auto counters = [&](std::uint64_t render_ms, std::uint64_t video_ms) {
      return fmt::format(
          "drm-total-system0:\t9 MiB\ndrm-resident-system0:\t9 MiB\ndrm-total-local0:\t70 MiB\n"
          "drm-resident-local0:\t64 MiB\ndrm-engine-render:\t{}000000 ns\n"
          "drm-engine-video:\t{}000000 ns\ndrm-engine-capacity-video:\t2",
          second * render_ms, second * video_ms);
    };
    tree.open_card(9, 3, 0, 1, counters(200, 800));
    tree.open_card(9, 4, 0, 1, counters(200, 800));
    tree.open_card(10, 3, 0, 1, counters(200, 800));
    tree.open_card(11, 3, 0, 2, counters(300, 0));
    tree.write(test::SystemTree::device(0),
               {{"hwmon/hwmon2/energy1_input", std::to_string(second * 42'000'000)}});
  };
  run_until(5000);
  EXPECT_THAT(read().vitals, FieldsAre(kAbsent, 128 * kMiB, _, 52, kAbsent, _, _, _));
  run_until(5001);
  const Card card = read();
  EXPECT_EQ(card.name, "Intel 8086:56A0");
  EXPECT_THAT(card.vitals, FieldsAre(50, 128 * kMiB, kAbsent, 52, 42, 190, 2400U, kAbsent));
  EXPECT_THAT(card.processes, Optional(ElementsAre(FieldsAre(10U, "Xorg", _, 40, 64 * kMiB),
                                                   FieldsAre(11U, "game", _, 30, 64 * kMiB))));
  run_until(0);  // The energy counter starts again.
  EXPECT_EQ(read().vitals.power_watts, kAbsent);
}

TEST_F(DrmCard, XeCountsCyclesAndAnIntegratedCardHasNoMemoryOfItsOwn) {
  tree.add_card(0, "xe",
                {{"tile0/gt0/freq0/act_freq", "1950"},
                 {"hwmon/hwmon5/name", "xe"},
                 {"hwmon/hwmon5/temp2_input", "41000"},
                 {"hwmon/hwmon5/power2_max", "28000000"}});
  const auto count = [&](std::uint64_t busy, std::uint64_t total) {
    tree.open_card(1, 3, 0, 3,
                   fmt::format("drm-total-system:\t100\ndrm-total-gtt:\t999 KiB\n"
                               "drm-resident-gtt:\t192 KiB\ndrm-cycles-ccs:\t{}\n"
                               "drm-total-cycles-ccs:\t{}\ndrm-engine-capacity-ccs:\t4",
                               busy, total));
  };
  count(500, 7'655'183'225);
  read();
  count(3500, 7'655'184'225);
  const Card card = read();
  EXPECT_THAT(card.vitals, FieldsAre(75, kAbsent, kAbsent, 41, kAbsent, 28, 1950U, kAbsent));
  EXPECT_THAT(card.processes, Optional(ElementsAre(FieldsAre(1U, _, _, 75, 192 * kKiB + 100))));
  EXPECT_EQ(read().vitals.load_percent, kAbsent) << "its clock stood still";
}

TEST_F(DrmCard, XeWithNoSustainedLimitShowsItsCap) {
  tree.add_card(0, "xe",
                {{"hwmon/hwmon5/name", "xe"},
                 {"hwmon/hwmon5/power1_max", "0"},
                 {"hwmon/hwmon5/power1_cap", "190000000"}});
  EXPECT_EQ(read().vitals.power_limit_watts, 190);
}

TEST_F(DrmCard, ACounterThatStepsBackIsHeldAndOneThatLeapsIsCapped) {
  tree.add_card(0, "i915");
  std::vector<std::optional<double>> loads;
  for (const unsigned ms : {1000U, 900U, 1100U, 5000U}) {
    set_render_ms(1, 1, ms);
    loads.push_back(read().vitals.load_percent);
  }
  EXPECT_THAT(loads, ElementsAre(kAbsent, 0, 10, 100));
}

TEST_F(DrmCard, BrokenCountersGiveNoLoad) {
  tree.add_card(0, "i915");
  for (const char* counters :
       {"drm-engine-render:\tsoon ns", "drm-engine-render:\t5 ms", "drm-engine-render:",
        "drm-engine-render:\t5 ns\ndrm-engine-capacity-render:\t0", "drm-total-cycles-rcs:\t5",
        "drm-resident-local0:\t5 GB", "drm-resident-local0:\t18446744073709551615 MiB"}) {
    tree.open_card(1, 3, 0, 1, counters);
    read();
    const Card card = read();
    EXPECT_THAT(card.vitals, FieldsAre(kAbsent, kAbsent, _, _, _, _, _, _)) << counters;
    EXPECT_THAT(card.processes, Optional(ElementsAre(FieldsAre(1U, _, _, kAbsent, kAbsent))));
  }
}

TEST_F(DrmCard, ProcessesComeAndGo) {
  tree.add_card(0, "i915");
  set_render_ms(20, 1, 100);
  read();
  set_render_ms(20, 1, 200);
  set_render_ms(21, 2, 9000);
  EXPECT_THAT(read().processes, Optional(ElementsAre(FieldsAre(20U, kAbsent, _, 10, _),
                                                     FieldsAre(21U, kAbsent, _, kAbsent, _))));
  tree.remove("proc/20/fdinfo");
  set_render_ms(21, 2, 9300);
  EXPECT_EQ(read().vitals.load_percent, 30);
  tree.remove("proc/21");
  const Card idle = read();
  EXPECT_EQ(idle.vitals.load_percent, 0);
  EXPECT_THAT(idle.processes, Optional(IsEmpty()));
}

TEST_F(DrmCard, WithProcessesOutOfSightOnlyThoseInSightHaveALoad) {
  tree.add_card(0, "i915");
  // Root may read anything, so another error stands in for a refusal.
  tree.link("proc/30/fdinfo", "fdinfo");
  const Card unknown = read();
  EXPECT_FALSE(cards.saw_every_process());
  EXPECT_EQ(unknown.vitals.load_percent, kAbsent);
  EXPECT_FALSE(unknown.processes);
  set_render_ms(1, 1, 0);
  read();
  set_render_ms(1, 1, 600);
  const Card card = read();
  EXPECT_EQ(card.vitals.load_percent, kAbsent);
  EXPECT_THAT(card.processes, Optional(ElementsAre(FieldsAre(1U, _, _, 60, _))));
}

TEST_F(DrmCard, NoClientInSightIsNoProofOfAnIdleCard) {
  tree.add_card(0, "i915");
  ASSERT_EQ(read().vitals.load_percent, 0);
  tree.open(1, 3, "/dev/dri/card7");
  EXPECT_EQ(read().vitals.load_percent, 0) << "that is another card";
  tree.open(1, 3, "/dev/dri/renderD128");
  EXPECT_EQ(read().vitals.load_percent, kAbsent) << "a kernel that does not count";
  tree.remove("proc/1");
  EXPECT_EQ(read().vitals.load_percent, kAbsent) << "hidepid";
  tree.add_process(1, "init");
  tree.link("proc/self/ns/pid", "pid:[4026532999]");
  EXPECT_EQ(read().vitals.load_percent, kAbsent) << "a container";
  tree.remove("proc/1");
  tree.remove("proc/self");
  EXPECT_EQ(read().vitals.load_percent, kAbsent) << "nothing is mounted on proc";
}

TEST_F(DrmCard, CardsKeepTheirIndexAndTheirOwnClients) {
  tree.add_card(1, "ast");
  tree.add_card(2, "amdgpu");
  tree.add_card(10, "xe");
  tree.open_card(1, 3, 2, 1, "drm-memory-vram:\t1 MiB");
  tree.open_card(1, 4, 10, 1, "drm-resident-vram0:\t2 MiB");
  const auto card = [](unsigned index, const char* vendor, std::size_t mib) {
    return FieldsAre(index, _, vendor, _, _, _, _, _,
                     Optional(ElementsAre(FieldsAre(1U, _, _, _, mib * kMiB))));
  };
  EXPECT_THAT(read_all(), ElementsAre(card(0, "AMD", 1), card(1, "Intel", 2)));
  tree.remove(test::SystemTree::device(2));
  EXPECT_THAT(read_all(), ElementsAre(card(1, "Intel", 2)));
}

}  // namespace
}  // namespace offload::monitor
