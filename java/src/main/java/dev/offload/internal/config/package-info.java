/**
 * The settings and the log. The lowest layer, but that reading {@code gpu.jmx} starts the MXBean.
 */
@NullMarked
package dev.offload.internal.config;

import org.jspecify.annotations.NullMarked;
