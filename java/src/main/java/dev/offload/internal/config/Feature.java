package dev.offload.internal.config;

/** What {@code gpu.enable}, {@code gpu.enforce} and {@code gpu.disable} can name. */
public enum Feature {
  SORT,
  ELEMENTWISE,
  STREAMS
}
