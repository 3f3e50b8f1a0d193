package dev.offload;

/** What {@code gpu.enable}, {@code gpu.enforce} and {@code gpu.disable} can name. */
enum Feature {
  SORT,
  ELEMENTWISE,
  STREAMS
}
