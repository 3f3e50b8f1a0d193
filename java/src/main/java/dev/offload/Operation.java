package dev.offload;

/** The kinds of {@link Job}. The native library has the same values in the same order. */
enum Operation {
  SORT("sort"),
  ARGSORT("argsort"),
  SORT_PAIRS("sortPairs"),
  SORT_SEGMENTS("sortSegments"),
  SORT_ROWS("sortRows"),
  TOP_K("topK"),
  SELECT("select"),
  /** To the native library, an argsort. */
  SORT_BY("sortBy");

  /** The name in traces and in {@link Decision#operation()}. */
  final String label;

  Operation(String label) {
    this.label = label;
  }

  int nativeCode() {
    return (this == SORT_BY ? ARGSORT : this).ordinal();
  }
}
