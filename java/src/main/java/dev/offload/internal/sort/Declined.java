package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Problem;

/** A sort of objects is left to the JDK. Nothing has been changed. */
final class Declined extends Exception {
  private static final long serialVersionUID = 1;

  final transient Problem problem;

  Declined(Problem problem) {
    super(problem.detail(), null, false, false);
    this.problem = problem;
  }

  Declined(Reason reason, String detail) {
    this(new Problem(reason, detail));
  }
}
