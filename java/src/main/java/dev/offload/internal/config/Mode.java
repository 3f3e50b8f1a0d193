package dev.offload.internal.config;

/** How a {@link Feature} is switched. */
public enum Mode {
  OFF,
  ENABLED,
  ENFORCED
}
