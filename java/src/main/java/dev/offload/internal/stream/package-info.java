/**
 * Calls with lambdas, from parallel streams and {@code GpuArrays}: their routing, and the JVM's
 * side.
 */
@NullMarked
package dev.offload.internal.stream;

import org.jspecify.annotations.NullMarked;
