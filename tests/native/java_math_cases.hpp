// What Math's Javadoc asks of each function, and the arguments on which to try it.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <ostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace offload::test::math {

/// Has 11 bits more than a double, so errors are measured to about a thousandth of an ulp.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

using Random = std::mt19937_64;
using Draw = std::function<double(Random&)>;

struct Point {
  double x;
  double y = 0;
};

inline std::ostream& operator<<(std::ostream& out, Point point) {
  return out << std::hexfloat << '(' << point.x << ", " << point.y << ')' << std::defaultfloat;
}

using Source = std::function<Point(Random&)>;

/// Positive where a function rises and negative where it falls. Zero asks for nothing, and nor does
/// a change between two neighbours, which have a pole or an extreme between them.
using Trend = int (*)(Point);

struct Function {
  std::string name;
  int arguments;
  double allowed_ulps;
  Exact (*exact)(Exact x, Exact y);
  std::vector<Source> sources;
  Trend trend_in_x = nullptr;
  Trend trend_in_y = nullptr;
};

inline constexpr Exact kPi = std::numbers::pi_v<Exact>;
inline constexpr Exact kLn2 = std::numbers::ln2_v<Exact>;
/// How far below a multiple of ln 2 the reduction in pow moves on to that multiple.
inline constexpr Exact kSeamOfPow = 0.34656;

/// The double that is `steps` further from zero.
inline double neighbour(double x, std::int64_t steps) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) + static_cast<std::uint64_t>(steps));
}

inline int integer_in(Random& random, int low, int high) {
  return std::uniform_int_distribution(low, high)(random);
}

inline double real_in(Random& random, Exact low, Exact high) {
  return static_cast<double>(std::uniform_real_distribution(low, high)(random));
}

inline Draw between(Exact low, Exact high) {
  return [=](Random& random) { return real_in(random, low, high); };
}

/// Each exponent is as likely as the next.
inline Draw magnitudes(int low = -1074, int high = 1023) {
  return [=](Random& random) {
    return std::ldexp(real_in(random, 1, 2), integer_in(random, low, high));
  };
}

inline Draw either_sign(const Draw& draw) {
  return [=](Random& random) { return random() % 2 == 0 ? draw(random) : -draw(random); };
}

/// From the centre's own neighbours out to a thousandth of it.
inline Draw around(const Draw& centre) {
  return [=](Random& random) {
    const auto steps = static_cast<std::int64_t>(random()) >> integer_in(random, 20, 63);
    return neighbour(centre(random), steps);
  };
}

inline Draw around(Exact centre) { return around(between(centre, centre)); }

inline Draw multiples(Exact unit, int low, int high) {
  return [=](Random& random) { return static_cast<double>(unit * integer_in(random, low, high)); };
}

inline Draw powers(Exact base, int low, int high) {
  return [=](Random& random) {
    return static_cast<double>(std::pow(base, integer_in(random, low, high)));
  };
}

/// Doubles that are nearest of all to a multiple of pi / 2: the continued fraction of pi / 2 in
/// units of an ulp gives them. The reference's 64 bits cannot, so 128 are spelt out.
inline double near_right_angles(Random& random) {
  using Wide = __uint128_t;
  constexpr Wide kHalfPi = Wide{0xc90fdaa22168c234} << 64U | 0xc4c6628b80dc1cd1;  // Times 2^127.
  const int exponent = integer_in(random, -52, 0);
  Wide dividend = kHalfPi;
  Wide divisor = Wide{1} << static_cast<unsigned>(127 + exponent);
  Wide before = 0;
  Wide numerator = 1;
  while (divisor != 0) {
    const Wide next = dividend / divisor * numerator + before;
    if (next >> 53U != 0) break;
    before = std::exchange(numerator, next);
    dividend = std::exchange(divisor, dividend % divisor);
  }
  return std::ldexp(static_cast<double>(numerator), exponent);
}

inline std::vector<Source> of_x(std::vector<Draw> draws) {
  draws.insert(draws.end(), {either_sign(magnitudes()), either_sign(magnitudes(-60, 10)),
                             either_sign(around(powers(2, -60, 60))), between(-1, 1)});
  std::vector<Source> sources;
  sources.reserve(draws.size());
  for (const Draw& draw : draws) sources.emplace_back([=](Random& r) { return Point{draw(r)}; });
  return sources;
}

inline Source of_both(const Draw& x, const Draw& y) {
  return [=](Random& random) { return Point{x(random), y(random)}; };
}

inline Source in_ratio(const Draw& ratio) {
  return [ratio, any = either_sign(magnitudes())](Random& random) {
    const double x = any(random);
    return Point{x, x * ratio(random)};
  };
}

/// Arguments of pow, from the base and the logarithm of the result.
inline Source reaching(const Draw& base, const Draw& logarithm) {
  return [=](Random& random) {
    const double x = base(random);
    return Point{x, logarithm(random) / std::log(x)};
  };
}

inline int sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }
inline int rising(Point /*unused*/) { return 1; }

inline Exact java_pow(Exact x, Exact y) {
  if (std::isnan(y) || (std::abs(x) == 1 && std::isinf(y))) return std::nanl("");
  // glibc's long double pow takes -2^63 for a positive exponent here.
  if (std::isinf(x) || x == 0) return std::pow(static_cast<double>(x), static_cast<double>(y));
  return std::pow(x, y);
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): it names the function on both sides.
#define OFFLOAD_UNARY(name, ulps) #name, 1, ulps, [](Exact x, Exact) { return std::name(x); }

inline std::vector<Function> functions() {
  const Draw any = either_sign(magnitudes());
  const Draw sqrt2_seams = around(powers(std::numbers::sqrt2_v<Exact>, -41, 41));
  const Draw eighth_turn_seams = either_sign(around([](Random& random) {
    return static_cast<double>(std::tan(kPi / 8 * integer_in(random, 1, 3)));
  }));
  const Draw exponents = between(-750, 712);
  const std::vector exponential =
      of_x({exponents, between(-40, 40), between(-746, -703), between(703, 711),
            around(multiples(kLn2 / 2, -8, 8)), around(multiples(kLn2 / 2, -2152, 2052))});
  const std::vector logarithmic =
      of_x({magnitudes(), magnitudes(-1074, -1020), between(0.5, 2), between(0, 100), around(1),
            around(-1), sqrt2_seams, around(powers(10, -307, 308)),
            [=](Random& random) { return sqrt2_seams(random) - 1; }});
  const std::vector periodic =
      of_x({between(-7, 7), between(-1e6, 1e6), magnitudes(20, 70), near_right_angles,
            around(multiples(kPi / 4, -16, 16)), around(multiples(kPi / 4, 1, 1 << 30))});
  const std::vector arc =
      of_x({between(-4, 4), either_sign(around(1)), eighth_turn_seams, magnitudes(0, 64),
            either_sign(around([](Random& random) {
              return static_cast<double>(std::sin(kPi / 8 * integer_in(random, 1, 3)));
            }))});
  const std::vector planar{of_both(any, any),
                           of_both(between(-4, 4), between(-4, 4)),
                           of_both(magnitudes(-1074, -1015), magnitudes(-1074, -1015)),
                           of_both(around(powers(0x1p300, -1, 1)), around(powers(0x1p300, -1, 1))),
                           in_ratio(between(-3, 3)),
                           in_ratio(either_sign(magnitudes(-70, 70))),
                           in_ratio(around(powers(0x1p60, -1, 1))),
                           in_ratio(eighth_turn_seams)};
  const std::vector power{
      of_both(any, any),
      of_both(between(0, 10), between(-10, 10)),
      of_both(between(-10, 10), multiples(1, -330, 330)),
      of_both(magnitudes(), either_sign(magnitudes(-60, 0))),
      of_both(magnitudes(-4, 4), either_sign(magnitudes(-60, 0))),
      of_both(magnitudes(-8, 8), around(multiples(0.5, 1, 4))),
      of_both(around(1), around(multiples(0.5, 1, 4))),
      of_both(around(-1), either_sign(magnitudes(48, 56))),
      reaching(magnitudes(), exponents),
      reaching(between(0.5, 2), exponents),
      reaching(around(1), exponents),
      reaching(sqrt2_seams, either_sign(between(690, 746))),
      reaching(magnitudes(-20, 20), multiples(kLn2 / 2, -8, 8)),
      reaching(magnitudes(-40, 40), [](Random& random) {
        return static_cast<double>(kLn2 * integer_in(random, -2, 3) - kSeamOfPow);
      })};
  return {
      {OFFLOAD_UNARY(exp, 1), exponential, rising},
      {OFFLOAD_UNARY(expm1, 1), exponential, rising},
      {OFFLOAD_UNARY(log, 1), logarithmic, rising},
      {OFFLOAD_UNARY(log10, 1), logarithmic, rising},
      {OFFLOAD_UNARY(log1p, 1), logarithmic, rising},
      {OFFLOAD_UNARY(sin, 1), periodic,
       [](Point p) { return std::abs(p.x) < 0x1p52 ? sign(std::cos(p.x)) : 0; }},
      {OFFLOAD_UNARY(cos, 1), periodic,
       [](Point p) { return std::abs(p.x) < 0x1p52 ? -sign(std::sin(p.x)) : 0; }},
      // JDK 17 allows 1 ulp, and later ones 1.25.
      {OFFLOAD_UNARY(tan, 1), periodic,
       [](Point p) { return std::abs(p.x) < 0x1p52 ? 2 + sign(std::cos(p.x)) : 0; }},
      {OFFLOAD_UNARY(asin, 1), arc, rising},
      {OFFLOAD_UNARY(acos, 1), arc, [](Point) { return -1; }},
      {OFFLOAD_UNARY(atan, 1), arc, rising},
      {"atan2", 2, 2, [](Exact x, Exact y) { return std::atan2(x, y); }, planar,
       [](Point p) { return sign(p.y); }, [](Point p) { return -sign(p.x); }},
      {OFFLOAD_UNARY(sinh, 2.5), exponential},
      {OFFLOAD_UNARY(cosh, 2.5), exponential},
      {OFFLOAD_UNARY(tanh, 2.5), exponential},
      {"pow", 2, 1, java_pow, power, [](Point p) { return p.x > 0 ? sign(p.y) : 0; },
       [](Point p) { return p.x > 0 ? sign(p.x - 1) : 0; }},
      {OFFLOAD_UNARY(cbrt, 1), of_x({between(1, 8), around(powers(2, -1020, 1020))})},
      {"hypot", 2, 1.5, [](Exact x, Exact y) { return std::hypot(x, y); }, planar,
       [](Point p) { return sign(p.x); }, [](Point p) { return sign(p.y); }},
  };
}

#undef OFFLOAD_UNARY

}  // namespace offload::test::math
