// Much of a method tree is code that a call's data never reaches, such as BigDecimal's paths for
// large numbers. So a call under a condition may bring in only so much. Where it needs more the
// kernel traps, and if an element gets there, the site is translated again with that call let
// through.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <set>
#include <string>

#include "compiler/frontend/activation.hpp"

namespace offload::compiler {

struct ColdCode {
  // In instructions.
  /// At first, enough for a hash table to grow.
  std::size_t allowance_in_jdk = 1500;
  /// For a call in any code, once the method tree has proved too large as a whole.
  std::optional<std::size_t> allowance{};

  /// The calls that elements have been seen to make.
  std::set<std::string> reached{};

  // These two return false if there is no smaller allowance.
  bool tighten_in_jdk();
  bool tighten();

  /// Charges a new activation to its cold call. Throws Unreached if that cannot pay.
  void charge(Activation& callee, BlockId block_of_call) const;
};

struct Unreached : std::exception {
  explicit Unreached(std::set<std::string> leading) : calls(std::move(leading)) {}
  std::set<std::string> calls;
};

}  // namespace offload::compiler
