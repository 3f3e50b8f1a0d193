// Constants and polynomials, written by tests/support/math_constants.py.
#pragma once

#include "java_math_base.hpp"

namespace java::math::detail {

constexpr double kLn2 = 0x1.62e42fefa39efp-1;
constexpr double kLn2Low = 0x1.abc9e3b39803fp-56;
constexpr double kLog2E = 0x1.71547652b82fep0;
constexpr double kLog10E = 0x1.bcb7b1526e50ep-2;
constexpr double kLog10ELow = 0x1.95355baaafad3p-57;
constexpr double kHalfPi = 0x1.921fb54442d18p0;
constexpr double kHalfPiLow = 0x1.1a62633145c07p-54;
constexpr double kHalfPiLowest = -0x1.f1976b7ed8fbcp-110;
constexpr double kTwoOverPi = 0x1.45f306dc9c883p-1;
constexpr double kTanEighthPi = 0x1.a827999fcef32p-2;
constexpr double kThird = 0x1.5555555555555p-2;
constexpr double kThirdLow = 0x1.5555555555555p-56;
constexpr double kInverseCbrt2 = 0x1.965fea53d6e3dp-1;
constexpr double kInverseCbrt4 = 0x1.428a2f98d728bp-1;

/// 2 / pi in base 2^64, from its integer part on.
static __device__ const Bits kTwoOverPiDigits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/// (e^x - 1 - x) / x^2.
/// For x in [-0.3466, 0.3466]; costs a relative 2^-57.8.
__device__ inline double exp_tail(double x) {
  return horner(x, 0x1.000000000000bp-1, 0x1.555555555550fp-3, 0x1.55555555502a0p-5,
                0x1.1111111122b4ap-7, 0x1.6c16c1852c01cp-10, 0x1.a01a014498ae6p-13,
                0x1.a01997c656a0fp-16, 0x1.71deec62e8918p-19, 0x1.28af42a60c9fap-22,
                0x1.add773f1864b3p-26);
}

/// (e^x - 1 - x - x^2 / 2) / x^3.
/// For x in [-0.3466, 0.3466]; costs a relative 2^-61.5.
__device__ inline double expm1_tail(double x) {
  return horner(x, 0x1.5555555555559p-3, 0x1.555555555554cp-5, 0x1.111111110f659p-7,
                0x1.6c16c16c1b322p-10, 0x1.a01a01b00095fp-13, 0x1.a01a018b44f8bp-16,
                0x1.71ddf819562cbp-19, 0x1.27e5198469b2ep-22, 0x1.af5f172ab98f7p-26,
                0x1.1f102bb7c77e5p-29);
}

/// 1 / x.
/// For x in [1.707, 2.414]; costs a relative 2^-5.9.
__device__ inline double reciprocal_guess(double x) {
  return horner(x, 0x1.f65ee066e9c4dp-1, -0x1.e5c49e467ef2ap-3);
}

/// (atanh r - r) / r^3, where x = r^2.
/// For x in [0, 0.02944]; costs a relative 2^-59.4.
__device__ inline double atanh_tail(double x) {
  return horner(x, 0x1.5555555555594p-2, 0x1.999999997f757p-3, 0x1.249249423921fp-3,
                0x1.c71c51d819e2ap-4, 0x1.746647bc11963p-4, 0x1.39a0ee89f2cf0p-4,
                0x1.2f0cbc841c3b7p-4);
}

/// (atanh r - r - r^3 / 3) / r^5, where x = r^2.
/// For x in [0, 0.02944]; costs a relative 2^-73.2.
__device__ inline double atanh_far_tail(double x) {
  return horner(x, 0x1.9999999999995p-3, 0x1.249249249314fp-3, 0x1.c71c71c56470bp-4,
                0x1.745d183dd4e1ap-4, 0x1.3b136005f1237p-4, 0x1.112111b5b2f55p-4,
                0x1.de2645f328e8dp-5, 0x1.eb75052bf456fp-5);
}

/// (sin r - r) / r^3, where x = r^2.
/// For x in [0, 0.617]; costs a relative 2^-57.9.
__device__ inline double sin_tail(double x) {
  return horner(x, -0x1.5555555555548p-3, 0x1.111111110f75cp-7, -0x1.a01a019bf1fc4p-13,
                0x1.71de355ee5043p-19, -0x1.ae5e545b758bcp-26, 0x1.5d8e2f8d91d30p-33);
}

/// (cos r - 1 + r^2 / 2) / r^4, where x = r^2.
/// For x in [0, 0.617]; costs a relative 2^-63.8.
__device__ inline double cos_tail(double x) {
  return horner(x, 0x1.555555555554ap-5, -0x1.6c16c16c14e49p-10, 0x1.a01a019c68759p-16,
                -0x1.27e4f7d8dc0aep-22, 0x1.1ee9ccade9593p-29, -0x1.8f9f5c401d211p-37);
}

/// (atan r - r) / r^3, where x = r^2.
/// For x in [0, 0.1716]; costs a relative 2^-59.3.
__device__ inline double atan_tail(double x) {
  return horner(x, -0x1.555555555553bp-2, 0x1.99999999954a1p-3, -0x1.2492492298417p-3,
                0x1.c71c70de89fe0p-4, -0x1.745cf813e3360p-4, 0x1.3b110c0ce25e0p-4,
                -0x1.10eb2c0f15423p-4, 0x1.df07b8be2cb90p-5, -0x1.9cb22d3351b73p-5,
                0x1.378664c752792p-5, -0x1.24c38da48635bp-6);
}

/// x^(-1/3).
/// For x in [1, 2]; costs a relative 2^-9.0.
__device__ inline double inverse_cbrt_guess(double x) {
  return horner(x, 0x1.625fc95090afep0, -0x1.e960a824f5ea4p-2, 0x1.773d68f7eff12p-4);
}

}  // namespace java::math::detail
