#pragma once

#include <string>

#include "fake_classes.hpp"

namespace offload::compiler::test {

/// A class that the build has compiled from java/, or a stub for one of the JDK's.
ClassDefinition load_class(const std::string& name);

/// The class that a JVM would make for the lambda in the static method `maker`. The lambda must
/// take one int.
ClassDefinition lambda_class(Class& host, const std::string& maker);

}  // namespace offload::compiler::test
