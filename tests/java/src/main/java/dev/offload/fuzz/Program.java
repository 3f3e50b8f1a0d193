package dev.offload.fuzz;

import java.util.List;

/** A random program. */
public interface Program {
  /**
   * Builds inputs from the trial, and makes one call or a sequence of them. Returns its result, if
   * it has one.
   */
  Object run(Trial trial);

  /** The families of constructs that the stream's own function has, or a pipeline's operations. */
  List<String> families();
}
