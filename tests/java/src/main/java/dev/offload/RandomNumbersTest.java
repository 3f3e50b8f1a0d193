package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The statistical bounds are six standard deviations, so a sound generator fails once in 10^7 runs.
 */
class RandomNumbersTest {
  private static final int MANY = 200_000;

  private static double[] draw(IntToDoubleFunction function) {
    double[] values = new double[MANY];
    Decided.run(Reason.ENFORCED, () -> GpuArrays.setAll(values, function));
    return values;
  }

  /** Also in pairs, at distances that elements, lanes and warps have. */
  private static void assertUniform(double[] values) {
    assertTrue(Arrays.stream(values).allMatch(x -> x >= 0 && x < 1));
    for (int distance : new int[] {1, 2, 32, 256, 1000}) {
      int[] cells = new int[32 * 32];
      int pairs = 0;
      for (int i = 0; i + distance < values.length; i++) {
        if (i / distance % 2 == 0) {
          cells[32 * (int) (values[i] * 32) + (int) (values[i + distance] * 32)]++;
          pairs++;
        }
      }
      double expected = (double) pairs / cells.length;
      double chiSquare =
          Arrays.stream(cells).mapToDouble(n -> (n - expected) * (n - expected) / expected).sum();
      assertEquals(
          cells.length - 1,
          chiSquare,
          6 * Math.sqrt(2.0 * cells.length),
          "at distance " + distance);
    }
  }

  private static void assertMean(double mean, double variance, DoubleStream values) {
    assertEquals(mean, values.average().orElseThrow(), 6 * Math.sqrt(variance / MANY));
  }

  @ParameterizedTest
  @EnumSource
  void aSeededGeneratorIsExact(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Translated.same(
              i -> {
                Random random = new Random(i);
                return random.nextLong()
                    + random.nextInt(i + 1)
                    + Translated.bits(random.nextDouble() + random.nextFloat())
                    + random.nextInt(-5, 5 + i)
                    + (random.nextBoolean() ? 1 : 0);
              },
              i -> {
                Random random = new Random(1);
                random.nextGaussian();
                random.setSeed(i * 7919L);
                return Translated.bits(random.nextGaussian())
                    ^ Translated.bits(random.nextGaussian() + random.nextGaussian());
              },
              i -> {
                Random random = new Random(i);
                return random.ints(5, -3, i + 1).sum()
                    + random.longs().limit(2).sum()
                    + Translated.bits(random.doubles(3, 1, 9).sum())
                    + new SplittableRandom(i).longs(0, 99).findFirst().orElseThrow();
              },
              i -> Translated.bits(new SplittableRandom(i).nextGaussian()),
              i -> {
                List<Integer> deck = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7));
                Collections.shuffle(deck, new Random(i));
                return deck.hashCode();
              });
          Random shared = new Random(1);
          Translated.refused(
              i -> shared.nextInt(), "a call of java.util.Random.nextInt at", "ThreadLocalRandom");
          SplittableRandom racy = new SplittableRandom(1);
          Translated.refused(
              i -> racy.nextInt(),
              "a call of java.util.SplittableRandom.nextInt at",
              "new Random(seed)");
        });
  }

  @ParameterizedTest
  @EnumSource
  void theOthersHaveTheirDistributions(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          IntToDoubleFunction uniform = i -> Math.random();
          double[] first = draw(uniform);
          assertUniform(first);
          double[] second = draw(uniform);
          assertUniform(
              IntStream.range(0, 2 * MANY)
                  .mapToDouble(i -> (i % 2 == 0 ? first : second)[i / 2])
                  .toArray());
          assertUniform(draw(i -> new Random().nextDouble()));
          assertUniform(
              draw(
                  i -> {
                    ThreadLocalRandom random = ThreadLocalRandom.current();
                    return switch (i % 5) {
                      case 0 -> (random.nextInt(3000) + 0.5) / 3000;
                      case 1 -> (double) (random.nextLong(-7, 9_999_993) + 7) / 1e7;
                      case 2 -> random.nextFloat();
                      case 3 -> (random.nextDouble(2, 6) - 2) / 4;
                      default ->
                          (random.nextInt() & 0x3FF) / 2048.0 + (random.nextBoolean() ? 0.5 : 0);
                    };
                  }));
          double[] normal = draw(i -> ThreadLocalRandom.current().nextGaussian());
          assertMean(0, 1, Arrays.stream(normal));
          assertMean(1, 2, Arrays.stream(normal).map(x -> x * x));
          assertMean(3, 96, Arrays.stream(normal).map(x -> x * x * x * x));
          assertMean(0.02275, 0.0223, Arrays.stream(normal).map(x -> x > 2 ? 1 : 0));
        });
  }

  @ParameterizedTest
  @EnumSource
  void lanesAgreeOutsideTheirLoopAndDifferInIt(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          double[] inside = new double[MANY];
          double[] outside = new double[MANY];
          Translated.forEach(
              MANY / 2000,
              y -> {
                ThreadLocalRandom random = ThreadLocalRandom.current();
                double ofRow = random.nextDouble();
                for (int x = 0; x < 2000; x++) {
                  inside[y * 2000 + x] = random.nextDouble();
                  outside[y * 2000 + x] = ofRow;
                }
              });
          Decided.assertDetailHas("spread over");
          assertUniform(inside);
          assertEquals(MANY / 2000, Arrays.stream(outside).distinct().count());
        });
  }

  @ParameterizedTest
  @EnumSource
  void theJvmSaysWhetherTwoGeneratorsAreOne(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Object captured = ThreadLocalRandom.current();
          int[] same = new int[Translated.COUNT];
          Translated.refused(
              i -> {
                same[i] += captured.equals(ThreadLocalRandom.current()) ? 1 : 0;
                return 0;
              },
              "do not compare ThreadLocalRandoms");
          Translated.refused(
              i -> {
                Object first = ThreadLocalRandom.current();
                same[i] += first.equals(ThreadLocalRandom.current()) ? 1 : 0;
                return 0;
              },
              "do not compare ThreadLocalRandoms");
          assertEquals(2 * Translated.COUNT, Arrays.stream(same).sum());
        });
  }

  @ParameterizedTest
  @EnumSource
  void noElementIsDrawnAgainForWhereItsNumbersLed(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Translated.refused(
              i -> Math.random() < 1e-9 ? System.nanoTime() : 0,
              "the same random numbers again",
              "System.nanoTime");
          int[] late = {0};
          IntToLongFunction byIndex =
              i -> (Math.random() < 2 ? 1 : 0) + (i == late[0] ? 0 * System.nanoTime() : 0);
          IntToLongFunction byChance =
              i -> Math.random() < 2 && i == late[0] ? 0 * System.nanoTime() : 0;
          Translated.run(Reason.TRAP, byIndex);
          Translated.run(Reason.TRAP, byChance);
          late[0] = -1;
          Translated.same(byIndex);
          Translated.run(Reason.TRAP, byChance);
        });
  }
}
