package dev.offload;

/** Sorts a range of an array. */
final class ArraySort extends Job {
  ArraySort(ElementType type, Object array, int from, int count, int parallelism) {
    super(Operation.SORT, array, type, from, count);
    this.parallelism = parallelism;
  }

  @Override
  void runOnJvm() {
    ElementType.sortOnJvm(keys, from, from + count, parallelism > 1);
  }
}
