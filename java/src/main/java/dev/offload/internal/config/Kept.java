package dev.offload.internal.config;

/** What {@code gpu.keep} lets stay on the card between calls. */
public enum Kept {
  INPUTS,
  RESULTS
}
