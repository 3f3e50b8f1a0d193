package dev.offload.fuzz;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Estimates a program's size once each call is replaced by all the code that it can reach. */
final class CallTree {
  private final Map<String, Long> sizes = new HashMap<>();

  /** The characters that the calls in the code being written stand for. */
  long called;

  /** Writes one of the bodies that calls of this name can reach. */
  String define(String name, Supplier<String> writer) {
    long outer = called;
    String text = writer.get();
    sizes.merge(name, text.length() + called - outer, Long::sum);
    called = outer;
    return text;
  }

  void noteCall(String name) {
    called += sizes.getOrDefault(name.substring(name.lastIndexOf('.') + 1), 0L);
  }
}
