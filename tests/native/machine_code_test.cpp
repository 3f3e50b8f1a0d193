#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "math/lifter.hpp"
#include "math/routine_writer.hpp"
#include "math/trial.hpp"

namespace offload::math {
namespace {

using testing::HasSubstr;
using testing::Not;
using Code = std::vector<std::uint8_t>;

/// Returns the routine's source, once it has given the original's results.
std::string translated(const Code& code, const RealFunction& original,
                       std::span<const double> table = {}) {
  ProcessMemory memory;
  memory.add(code);
  memory.add({reinterpret_cast<const std::uint8_t*>(table.data()), table.size_bytes()});
  Routine routine = lift(memory, reinterpret_cast<std::uintptr_t>(code.data()));
  try_out(routine, memory, original);
  return write_routine(routine, "f");
}

void expect_refusal(const Code& code, const RealFunction& original, const std::string& cause) {
  EXPECT_THAT([&] { translated(code, original); },
              testing::ThrowsMessage<Untranslated>(HasSubstr(cause)));
}

double difference(double x, double y) { return x - y; }

TEST(MachineCode, BothEncodingsGiveOneSource) {
  const Code sse{0xF2, 0x0F, 0x5C, 0xC1, 0xC3};  // subsd xmm0, xmm1
  const Code vex{0xC5, 0xFB, 0x5C, 0xC1, 0xC3};  // vsubsd xmm0, xmm0, xmm1
  EXPECT_THAT(translated(sse, difference), HasSubstr("v0 = real_minus(v0, v2);"));
  EXPECT_EQ(translated(sse, difference), translated(vex, difference));
}

TEST(MachineCode, AWrongResultIsRefused) {
  expect_refusal({0xF2, 0x0F, 0x58, 0xC1, 0xC3}, difference, "another result");  // addsd
}

TEST(MachineCode, WhatIsNotUnderstoodIsRefused) {
  expect_refusal({0xD9, 0xFE, 0xC3}, difference, "not known");              // fsin
  expect_refusal({0xC5, 0xFD, 0x5C, 0xC1, 0xC3}, difference, "not known");  // 256 bits
  expect_refusal({0xF2, 0x0F, 0x10, 0x07, 0xC3}, difference, "not known");  // movsd from [rdi]
  expect_refusal({0xF2, 0x0F, 0x5C}, difference, "not known");              // cut short
  expect_refusal({0xE8, 0xFB, 0xFF, 0xFF, 0xFF}, difference, "not known");  // calls itself
  expect_refusal({0xEB, 0xFE}, difference, "does not end");
}

TEST(MachineCode, OnlyThePathThatIsNotUnderstoodHasNoAnswer) {
  const Code code{0x66, 0x0F, 0x2E, 0xC0,  // ucomisd xmm0, xmm0
                  0x7A, 0x01,              // jp over the ret
                  0xC3, 0x0F, 0x0B};       // ret; ud2
  EXPECT_THAT(translated(code, [](double x, double /*y*/) { return std::isnan(x) ? 1 : x; }),
              HasSubstr("kNoAnswer"));
}

TEST(MachineCode, ACarryPassesThroughSeveralWords) {
  const Code code{0x66, 0x48, 0x0F, 0x7E, 0xC0,  // movq rax, xmm0
                  0x66, 0x48, 0x0F, 0x7E, 0xC9,  // movq rcx, xmm1
                  0x48, 0x39, 0xC8,              // cmp rax, rcx
                  0x48, 0x11, 0xC8,              // adc rax, rcx
                  0x48, 0x19, 0xC1,              // sbb rcx, rax
                  0x48, 0x83, 0xD1, 0x00,        // adc rcx, 0
                  0x66, 0x48, 0x0F, 0x6E, 0xC1,  // movq xmm0, rcx
                  0xC3};
  const auto original = [](double x, double y) {
    const Word a = java::machine::word(x);
    const Word b = java::machine::word(y);
    const __uint128_t sum = __uint128_t{a} + b + (a < b ? 1 : 0);
    const __uint128_t rest = __uint128_t{b} - static_cast<Word>(sum) - (sum >> 64U);
    return java::machine::real(static_cast<Word>(rest + (rest >> 127U)));
  };
  EXPECT_THAT(translated(code, original), Not(HasSubstr("kNoAnswer")));
}

std::string with_table(std::span<const double> table) {
  Code code{0x66, 0x48, 0x0F, 0x7E, 0xC0,  // movq rax, xmm0
            0x48, 0xC1, 0xE8, 0x3E,        // shr rax, 62
            0x48, 0xB9};                   // mov rcx, table
  for (unsigned shift = 0; shift < 64; shift += 8)
    code.push_back(
        static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(table.data()) >> shift));
  code.insert(code.end(), {0xF2, 0x0F, 0x10, 0x44, 0xC1, 0x08, 0xC3});  // movsd [rcx + 8 * rax + 8]
  return translated(
      code, [&](double x, double /*y*/) { return table[1 + (java::machine::word(x) >> 62U)]; },
      table);
}

TEST(MachineCode, TheSourceHoldsTheStartOfATableAndNoAddress) {
  std::vector<double> table{0, 1, 2, 4, 8};
  table.resize(100);
  table.back() = -1;
  const std::string source = with_table(table);
  EXPECT_THAT(source, HasSubstr("{0x0,0x3ff0000000000000,0x4000000000000000,0x4010000000000000,"
                                "0x4020000000000000,"));
  EXPECT_THAT(source, Not(HasSubstr("0xbff0")));
  EXPECT_EQ(source, with_table(std::vector(table)));
}

TEST(MachineCode, FunctionsThatDifferInALastBitDoNotAgree) {
  EXPECT_TRUE(agree(difference, [](double x, double y) { return -y + x; }));
  EXPECT_FALSE(agree([](double x, double /*y*/) { return x / 10; },
                     [](double x, double /*y*/) { return x * 0.1; }));
}

}  // namespace
}  // namespace offload::math
