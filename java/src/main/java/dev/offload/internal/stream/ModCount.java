package dev.offload.internal.stream;

import java.lang.invoke.VarHandle;
import java.util.AbstractList;
import java.util.ConcurrentModificationException;

/** A list's count of its changes, as it was when a call began. */
record ModCount(AbstractList<?> list, VarHandle field, int expected) {
  ModCount(AbstractList<?> list, VarHandle field) {
    this(list, field, (int) field.get(list));
  }

  void check() {
    if ((int) field.get(list) != expected) {
      throw new ConcurrentModificationException();
    }
  }
}
