/**
 * Runs array operations on a GPU when that is faster. Start with {@link dev.offload.GpuArrays};
 * {@link dev.offload.Gpu} says what ran where.
 */
@NullMarked
package dev.offload;

import org.jspecify.annotations.NullMarked;
