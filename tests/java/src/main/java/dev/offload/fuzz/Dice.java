package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded choices. */
final class Dice {
  /** A weighted choice, of which only the winner is evaluated. */
  final class Choice<T> {
    private final List<Supplier<T>> tickets = new ArrayList<>();

    Choice<T> or(int weight, Supplier<T> option) {
      for (int i = 0; i < weight; i++) {
        tickets.add(option);
      }
      return this;
    }

    Choice<T> orIf(boolean possible, int weight, Supplier<T> option) {
      return or(possible ? weight : 0, option);
    }

    T roll() {
      return pick(tickets).get();
    }
  }

  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  <T> Choice<T> either(int weight, Supplier<T> option) {
    return new Choice<T>().or(weight, option);
  }

  long bits() {
    return random.nextLong();
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  <T> T pick(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }

  String pick(String... options) {
    return pick(List.of(options));
  }

  /** Mostly one of the known ones, if there are any. */
  <T> T reuse(List<T> known, Supplier<T> fresh) {
    return !known.isEmpty() && percent(70) ? pick(known) : fresh.get();
  }

  <T> List<T> several(int least, int most, Supplier<T> one) {
    return Stream.generate(one).limit(between(least, most)).toList();
  }
}
