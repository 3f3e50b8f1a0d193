package dev.offload.fuzz;

/** A random program. */
public interface Program {
  /** Builds inputs from the trial, and makes one call. Returns its result, if it has one. */
  Object run(Trial trial);
}
