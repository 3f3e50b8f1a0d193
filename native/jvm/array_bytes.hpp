// Copies to and from an array of primitives, on any thread: in a critical section where there is
// one and that pays, and otherwise by regions.
#pragma once

#include <jni.h>

#include "heap/heap_access.hpp"
#include "jvm/critical_sections.hpp"
#include "jvm/java_array.hpp"

namespace offload::jvm {

void read_elements(CriticalSections* critical, jarray array, compiler::Type type,
                   std::size_t offset, std::span<std::byte> to, CopyStyle style) noexcept;
void write_elements(CriticalSections* critical, jarray array, compiler::Type type,
                    std::span<const HeapBytes::Run> runs, CopyStyle style) noexcept;

}  // namespace offload::jvm
