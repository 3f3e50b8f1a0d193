package dev.offload;

/** How a {@link Feature} is switched. */
enum Mode {
  OFF,
  ENABLED,
  ENFORCED
}
