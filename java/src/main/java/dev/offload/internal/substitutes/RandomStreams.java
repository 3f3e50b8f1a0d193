package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** For the methods of Random, SplittableRandom and ThreadLocalRandom that give a stream. */
final class RandomStreams {
  private RandomStreams() {}

  public static Ints ints(Object self) {
    return ints(self, Long.MAX_VALUE);
  }

  public static Ints ints(Object self, long count) {
    return new Ints(draws(self, count, random -> new Element(random.nextInt())));
  }

  public static Ints ints(Object self, int least, int bound) {
    return ints(self, Long.MAX_VALUE, least, bound);
  }

  public static Ints ints(Object self, long count, int least, int bound) {
    if (least >= bound) {
      throw new IllegalArgumentException();
    }
    return new Ints(draws(self, count, random -> new Element(random.nextInt(least, bound))));
  }

  public static Longs longs(Object self) {
    return longs(self, Long.MAX_VALUE);
  }

  public static Longs longs(Object self, long count) {
    return new Longs(draws(self, count, random -> new Element(random.nextLong())));
  }

  public static Longs longs(Object self, long least, long bound) {
    return longs(self, Long.MAX_VALUE, least, bound);
  }

  public static Longs longs(Object self, long count, long least, long bound) {
    if (least >= bound) {
      throw new IllegalArgumentException();
    }
    return new Longs(draws(self, count, random -> new Element(random.nextLong(least, bound))));
  }

  public static Doubles doubles(Object self) {
    return doubles(self, Long.MAX_VALUE);
  }

  public static Doubles doubles(Object self, long count) {
    return new Doubles(draws(self, count, random -> new Element(random.nextDouble())));
  }

  public static Doubles doubles(Object self, double least, double bound) {
    return doubles(self, Long.MAX_VALUE, least, bound);
  }

  public static Doubles doubles(Object self, long count, double least, double bound) {
    if (!Double.isFinite(bound - least) || least >= bound) {
      throw new IllegalArgumentException();
    }
    return new Doubles(draws(self, count, random -> new Element(random.nextDouble(least, bound))));
  }

  private static Flow.Feed draws(Object self, long count, Function<RandomGenerator, Element> draw) {
    Class<?> type = self.getClass();
    if (type != Random.class && type != SplittableRandom.class && type != ThreadLocalRandom.class) {
      unsupported("draw from a subclass in a loop");
    }
    if (count < 0) {
      throw new IllegalArgumentException();
    }
    return Longs.range(0, count).mapped(draw, unused -> draw.apply((RandomGenerator) self));
  }
}
