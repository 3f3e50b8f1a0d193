package dev.offload.bench;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  double median() {
    return quantile(0.5);
  }

  double mean() {
    return values.stream().mapToDouble(value -> value).average().orElseThrow();
  }

  double quantile(double fraction) {
    return values.stream().sorted().toList().get((int) (fraction * (values.size() - 1)));
  }
}
