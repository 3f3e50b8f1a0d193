#include "compiler/analysis/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace offload::compiler {

Polynomial::Polynomial(std::int64_t coefficient, const Factors& factors) {
  add(coefficient, factors);
}

void Polynomial::add(std::int64_t coefficient, const Factors& factors) {
  std::int32_t& sum = terms_[factors];
  sum = static_cast<std::int32_t>(sum + coefficient);
  if (sum == 0) terms_.erase(factors);
}

std::int64_t Polynomial::coefficient(const Factors& factors) const {
  const auto term = terms_.find(factors);
  return term == terms_.end() ? 0 : term->second;
}

std::optional<std::int64_t> Polynomial::constant() const {
  const std::int64_t value = coefficient({});
  return terms_.size() == (value == 0 ? 0U : 1U) ? std::optional(value) : std::nullopt;
}

std::pair<Polynomial, Polynomial> Polynomial::split(AtomId atom) const {
  Polynomial factor;
  Polynomial rest;
  for (const auto& [factors, coefficient] : terms_) {
    Factors others = factors;
    const auto found = std::ranges::find(others, atom);
    Polynomial& part = found == others.end() ? rest : factor;
    if (found != others.end()) others.erase(found);
    part.add(coefficient, others);
  }
  return {factor, rest};
}

Polynomial& Polynomial::operator+=(const Polynomial& other) {
  for (const auto& [factors, coefficient] : other.terms_) add(coefficient, factors);
  return *this;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, left_coefficient] : a.terms_) {
    for (const auto& [right, right_coefficient] : b.terms_) {
      Polynomial::Factors factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      product.add(std::int64_t{left_coefficient} * right_coefficient, factors);
    }
  }
  return product;
}

}  // namespace offload::compiler
