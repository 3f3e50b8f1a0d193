package dev.offload;

/** Where the agent's hook hands over a sort. */
final class SortHook {
  /** Set by the agent before the application starts, if {@code Arrays.sort} leads here. */
  static boolean installed;

  private SortHook() {}

  /**
   * Takes a valid range of at least {@link Settings#smallestConsidered()} elements. Returns false
   * if the JDK must still sort it.
   *
   * @param parallelism as the JDK passes it: 0 from {@code sort}
   */
  static boolean trySort(Object array, int parallelism, int from, int to) {
    Call call = Call.ofThisThread();
    if (call.inProgress) {
      return false; // A fall-back, or a sort by code that Offload itself has called.
    }
    Job job = new ArraySort(ElementType.ofArray(array), array, from, to - from, parallelism);
    return Router.consider(job, call, false);
  }
}
