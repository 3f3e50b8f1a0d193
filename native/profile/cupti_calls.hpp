#pragma once

#include <cupti_result.h>

#include <stdexcept>

#include "profile/cupti_library.hpp"

namespace offload::profile {

/// The message gives the cause and the cure.
std::runtime_error cupti_error(CUptiResult result, const char* function);

/// Throws std::runtime_error if CUPTI or the function is missing.
void* cupti_function(const char* name);

/// CUPTI is not linked. This gives a function of it, and returns its result.
#define OFFLOAD_CUPTI_FUNCTION(name)                                                     \
  [] {                                                                                   \
    static auto* const found = reinterpret_cast<decltype(name)*>(cupti_function(#name)); \
    return found;                                                                        \
  }()

/// The same, but throws on failure.
#define OFFLOAD_CUPTI(name, ...)                                             \
  if (const CUptiResult failure = OFFLOAD_CUPTI_FUNCTION(name)(__VA_ARGS__)) \
  throw cupti_error(failure, #name)

}  // namespace offload::profile
