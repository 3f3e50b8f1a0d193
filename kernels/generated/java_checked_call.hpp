// For a kernel with many calls of the JVM's machine code, whose checks would slow NVRTC.
#pragma once

#include "java_heap.hpp"
#include "java_math.hpp"

namespace java {

using Routine = double (*)(double, double);

template <Routine kRoutine>
__device__ __noinline__ double answer_or_trap(Status* status, int trap_number, double x, double y) {
  const double result = kRoutine(x, y);
  if (!machine::is_answer(result)) report_trap(status, trap_number);
  return result;
}

template <Routine kRoutine>
JAVA_FUNCTION double checked_call(const Work& work, int trap_number, double x, double y = 0) {
  return answer_or_trap<kRoutine>(work.launch.status, first_trap(work, trap_number), x, y);
}

}  // namespace java
