// java.lang.Math's inexact functions, in namespace java::math, with the special values and error
// bounds of their Javadoc. CUDA's own functions err by more than Java allows. These use only
// correctly rounded operations, so every device gives the same bits. They rely on the compiler not
// fusing a product with a sum.
//
// Semi-monotonicity comes from one rule: before the last rounding, the error is less than half of
// what the exact result moves between neighbouring arguments.
#pragma once

#include "java_math_arc.hpp"
#include "java_math_exp.hpp"
#include "java_math_log.hpp"
#include "java_math_power.hpp"
#include "java_math_trig.hpp"
