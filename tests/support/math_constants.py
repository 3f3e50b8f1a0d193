#!/usr/bin/env python3
"""Prints kernels/generated/java_math_constants.hpp. Needs mpmath (python3-mpmath).

Usage: tests/support/math_constants.py | clang-format-19 --assume-filename=x.hpp
"""
from mpmath import atan, atanh, cbrt, cos, expm1, floor, log, matrix, mp, mpf, pi, qr_solve, sin
from mpmath import sqrt, tan

mp.prec = 320
NODES = 60


def literal(value):
    return float(value).hex().replace("+", "")


def parts(name, value, *suffixes):
    """A constant as a sum of doubles, each the nearest to what the earlier ones left."""
    for suffix in suffixes or [""]:
        print(f"constexpr double {name}{suffix} = {literal(value)};")
        value -= float(value)


def polynomial(name, what, function, weight, interval, terms):
    """Fits by least squares at Chebyshev nodes, where `weight` turns an error of the polynomial
    into a relative error of the result. Each coefficient is rounded before the rest are fitted."""
    low, high = map(mpf, interval)
    nodes = [(low + high + (high - low) * cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    weights = [weight(x) for x in nodes]
    left = [function(x) * w for x, w in zip(nodes, weights)]
    coefficients = []
    for power in range(terms):
        basis = matrix([[w * x**p for p in range(power, terms)] for x, w in zip(nodes, weights)])
        coefficients.append(float(qr_solve(basis, matrix(left))[0][0]))
        left = [value - coefficients[-1] * basis[i, 0] for i, value in enumerate(left)]
    error = float(log(max(map(abs, left)), 2))
    print(f"\n/// {what}.")
    print(f"/// For x in [{float(low):.4g}, {float(high):.4g}]; costs a relative 2^{error:.1f}.")
    print(f"__device__ inline double {name}(double x) {{")
    print(f"  return horner(x, {', '.join(map(literal, coefficients))});\n}}")


def even_polynomial(name, what, function, weight, limit, terms):
    polynomial(name, what + ", where x = r^2", lambda x: function(sqrt(x)),
               lambda x: weight(sqrt(x)), (0, limit**2), terms)


def two_over_pi(words):
    with mp.workprec(64 * words + 64):
        bits = int(floor(2 / pi * mpf(2)**(64 * (words - 1))))
    digits = [f"0x{bits >> 64 * i & (2**64 - 1):016x}" for i in reversed(range(words))]
    print("\n/// 2 / pi in base 2^64, from its integer part on.")
    print(f"static __device__ const Bits kTwoOverPiDigits[] = {{{', '.join(digits)}}};")


def main():
    print("// Constants and polynomials, written by tests/support/math_constants.py.")
    print("#pragma once\n")
    print('#include "java_math_base.hpp"\n\nnamespace java::math::detail {\n')
    parts("kLn2", log(2), "", "Low")
    parts("kLog2E", 1 / log(2))
    parts("kLog10E", 1 / log(10), "", "Low")
    parts("kHalfPi", pi / 2, "", "Low", "Lowest")
    parts("kTwoOverPi", 2 / pi)
    parts("kTanEighthPi", tan(pi / 8))
    parts("kThird", mpf(1) / 3, "", "Low")
    parts("kInverseCbrt2", 1 / cbrt(2))
    parts("kInverseCbrt4", 1 / cbrt(4))
    two_over_pi(20)

    slack = mpf("1.0001")  # A reduction may pick the second nearest multiple.
    exp_limit = slack * log(2) / 2
    polynomial("exp_tail", "(e^x - 1 - x) / x^2", lambda x: (expm1(x) - x) / x**2,
               lambda x: x**2 / (1 + expm1(x)), (-exp_limit, exp_limit), 10)
    polynomial("expm1_tail", "(e^x - 1 - x - x^2 / 2) / x^3",
               lambda x: (expm1(x) - x - x**2 / 2) / x**3,
               lambda x: x**3 / expm1(x), (-exp_limit, exp_limit), 10)

    log_limit = slack * (sqrt(2) - 1) / (sqrt(2) + 1)
    polynomial("reciprocal_guess", "1 / x", lambda x: 1 / x, lambda x: x,
               (1 + sqrt(0.5), 1 + sqrt(2)), 2)
    even_polynomial("atanh_tail", "(atanh r - r) / r^3", lambda r: (atanh(r) - r) / r**3,
                    lambda r: r**3 / atanh(r), log_limit, 7)
    even_polynomial("atanh_far_tail", "(atanh r - r - r^3 / 3) / r^5",
                    lambda r: (atanh(r) - r - r**3 / 3) / r**5,
                    lambda r: r**5 / atanh(r), log_limit, 8)

    even_polynomial("sin_tail", "(sin r - r) / r^3", lambda r: (sin(r) - r) / r**3,
                    lambda r: r**3 / sin(r), slack * pi / 4, 6)
    even_polynomial("cos_tail", "(cos r - 1 + r^2 / 2) / r^4",
                    lambda r: (cos(r) - 1 + r**2 / 2) / r**4,
                    lambda r: r**4 / cos(r), slack * pi / 4, 6)
    even_polynomial("atan_tail", "(atan r - r) / r^3", lambda r: (atan(r) - r) / r**3,
                    lambda r: r**3 / atan(r), slack * tan(pi / 8), 11)
    polynomial("inverse_cbrt_guess", "x^(-1/3)", lambda x: 1 / cbrt(x), cbrt, (1, 2), 3)
    print("\n}  // namespace java::math::detail")


if __name__ == "__main__":
    main()
