package dev.offload;

import java.lang.reflect.Array;

/** Sorts a range of an array. */
final class ArraySort extends Job {
  ArraySort(ElementType type, Object array, int from, int count, int parallelism) {
    this(type, array, from, count, Order.ASCENDING);
    this.parallelism = parallelism;
  }

  ArraySort(ElementType type, Object array, int from, int count, Order order) {
    super(Operation.SORT, type, array, from, count, order);
  }

  static void sortDescending(Object array, int from, int to) {
    Arguments.checkRange(Array.getLength(array), from, to);
    Router.run(new ArraySort(ElementType.ofArray(array), array, from, to - from, Order.DESCENDING));
  }

  @Override
  void runOnJvm() {
    if (parallelism > 1) {
      ElementType.parallelSortOnJvm(keys, from, from + count);
    } else {
      sortOnJvm(keys, from, from + count);
    }
  }
}
