package dev.offload.internal.bridge;

import dev.offload.Decision;

/** The kinds of call. The native library has those of a {@link Job} in the same order. */
public enum Operation {
  SORT("sort"),
  ARGSORT("argsort"),
  SORT_PAIRS("sortPairs"),
  SORT_SEGMENTS("sortSegments"),
  SORT_ROWS("sortRows"),
  TOP_K("topK"),
  SELECT("select"),
  /** To the native library, an argsort. */
  SORT_BY("sortBy"),
  // The rest are calls with lambdas.
  FOR_EACH("forEach"),
  TO_ARRAY("toArray"),
  SUM("sum"),
  COUNT("count"),
  MIN("min"),
  MAX("max"),
  AVERAGE("average"),
  REDUCE("reduce"),
  SUMMARY_STATISTICS("summaryStatistics"),
  FOR_EACH_ORDERED("forEachOrdered"),
  TO_LIST("toList"),
  COLLECT("collect"),
  ANY_MATCH("anyMatch"),
  ALL_MATCH("allMatch"),
  NONE_MATCH("noneMatch"),
  FIND_FIRST("findFirst"),
  FIND_ANY("findAny"),
  PARALLEL_SET_ALL("parallelSetAll"),
  MAP("map"),
  ZIP("zip"),
  SET_ALL("setAll"),
  PREFIX_SUM("prefixSum"),
  MAP_REDUCE("mapReduce"),
  ARG_MIN("argMin"),
  ARG_MAX("argMax"),
  HISTOGRAM("histogram"),
  FILTER("filter"),
  UNIQUE("unique"),
  REDUCE_BY_KEY("reduceByKey");

  /** The name in traces and in {@link Decision#operation()}. */
  public final String label;

  Operation(String label) {
    this.label = label;
  }

  int nativeCode() {
    return (this == SORT_BY ? ARGSORT : this).ordinal();
  }
}
