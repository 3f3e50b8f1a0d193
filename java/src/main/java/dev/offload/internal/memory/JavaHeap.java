package dev.offload.internal.memory;

/** The room on the application's heap. */
public final class JavaHeap {
  private JavaHeap() {}

  /** With what the heap may yet grow by. Garbage counts as in use. */
  public static long freeBytes() {
    Runtime jvm = Runtime.getRuntime();
    return jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
  }
}
