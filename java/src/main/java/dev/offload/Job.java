package dev.offload;

/** One call's work, with its arguments checked. The native library reads the fields. */
abstract class Job {
  final Operation operation;
  final ElementType type;
  final Object keys;
  final int from;
  final int count;

  /** The pool threads that the JVM would use, as for {@code parallelSort}. */
  int parallelism;

  /** A {@link Shape}'s ordinal, once the keys have been sampled. */
  int shape;

  boolean done;

  Job(Operation operation, Object keys, ElementType type, int from, int count) {
    this.operation = operation;
    this.type = type;
    this.keys = keys;
    this.from = from;
    this.count = count;
  }

  abstract void runOnJvm();
}
