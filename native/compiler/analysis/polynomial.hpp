#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace offload::compiler {

/// A value that is not taken apart any further.
using AtomId = std::size_t;

/// A sum of products of atoms, in Java's ints, and so modulo 2^32.
class Polynomial {
 public:
  /// In order. The constant term has none.
  using Factors = std::vector<AtomId>;

  Polynomial() = default;
  explicit Polynomial(std::int64_t coefficient, const Factors& factors = {});
  static Polynomial of(AtomId atom) { return Polynomial(1, {atom}); }

  /// No coefficient is 0.
  [[nodiscard]] const std::map<Factors, std::int32_t>& terms() const { return terms_; }
  [[nodiscard]] std::int64_t coefficient(const Factors& factors) const;
  /// Its value, if it has no atoms.
  [[nodiscard]] std::optional<std::int64_t> constant() const;

  /// The `factor` and the `rest` for which it is `factor * atom + rest`, with no atom in the rest.
  [[nodiscard]] std::pair<Polynomial, Polynomial> split(AtomId atom) const;

  Polynomial& operator+=(const Polynomial& other);
  friend Polynomial operator+(Polynomial a, const Polynomial& b) { return a += b; }
  friend Polynomial operator-(Polynomial a, const Polynomial& b) { return a += b * Polynomial(-1); }
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend bool operator==(const Polynomial&, const Polynomial&) = default;
  friend bool operator<(const Polynomial& a, const Polynomial& b) { return a.terms_ < b.terms_; }

 private:
  void add(std::int64_t coefficient, const Factors& factors);

  std::map<Factors, std::int32_t> terms_;
};

}  // namespace offload::compiler
