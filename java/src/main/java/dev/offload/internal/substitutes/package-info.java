/**
 * What a kernel runs in place of parts of the JDK. The compiler reads these classes, and the JVM
 * runs them only for {@link KernelSelfTests}. native/compiler/frontend/substitutes.cpp lists which
 * serves which.
 *
 * <p>A public static method takes the place of the JDK's method of that name, with any receiver as
 * its first parameter. A parameter of type Object takes any reference. A stand-in, such as {@link
 * Text}, takes the place of a whole object. A {@code synchronized} block here marks an atomic
 * operation, and takes no monitor. A {@code throw} only hands the element to the JVM, so what is
 * thrown does not matter. No class that a kernel runs may have a static initialiser.
 */
@NullMarked
package dev.offload.internal.substitutes;

import org.jspecify.annotations.NullMarked;
