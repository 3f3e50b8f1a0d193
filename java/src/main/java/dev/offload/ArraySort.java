package dev.offload;

import java.lang.reflect.Array;

/** Sorts a range of an array. */
class ArraySort extends Job {
  ArraySort(ElementType type, Object array, int from, int count, Order order) {
    super(Operation.SORT, type, array, from, count, order);
  }

  static void sortDescending(Object array, int from, int to) {
    Arguments.checkRange(Array.getLength(array), from, to);
    Router.run(new ArraySort(ElementType.ofArray(array), array, from, to - from, Order.DESCENDING));
  }

  @Override
  void runOnJvm() {
    sortOnJvm(keys, from, from + count);
  }
}
