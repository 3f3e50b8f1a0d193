package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Code that a call's data does not reach. */
class ColdCodeTest {
  private static BigDecimal[] prices(IntFunction<BigDecimal> price) {
    return IntStream.range(0, Translated.COUNT).mapToObj(price).toArray(BigDecimal[]::new);
  }

  @ParameterizedTest
  @EnumSource
  void isLeftOutUntilAnElementReachesIt(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          BigDecimal limit = BigDecimal.valueOf(1234, 2);
          for (BigDecimal[] prices :
              List.of(
                  prices(i -> BigDecimal.valueOf(i * 7919L % 5000, 2)),
                  prices(i -> BigDecimal.valueOf(i * 7919L % 5000, i % 4)))) {
            Translated.same(i -> prices[i].compareTo(limit));
          }
          // Keys that collide make the table's trees, which are left out at first.
          Translated.same(
              i -> {
                Map<Integer, Integer> map = new HashMap<>();
                for (int k = 0; k < i % 10; k++) {
                  map.put(k * 16, k);
                }
                return (long) map.size() + map.getOrDefault(32, -1);
              });

          IntUnaryOperator huge = new MadeClass("Chain", "Chain.java").chain(20, 2, 0);
          IntUnaryOperator large = new MadeClass("Chain", "Chain.java").chain(9, 2, 0);
          Translated.same(i -> i < 0 ? huge.applyAsInt(i) : i == 50 ? large.applyAsInt(i) : i);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aLoggerThatIsOffCostsNothing(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Logger logger = Logger.getLogger("quiet");
          Translated.same(
              i -> {
                logger.fine("element " + i + " weighs " + i / 3);
                logger.finer(() -> String.format("%d", i));
                return i * 3L;
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void anElementThatPrintsIsHandedBack(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=all")
            .run(
                () -> {
                  for (int rare : new int[] {-1, 42}) {
                    long[] values = new long[Translated.COUNT];
                    Decided.run(
                        rare < 0 ? Reason.ENFORCED : Reason.TRAP,
                        () ->
                            GpuArrays.setAll(
                                values,
                                i -> {
                                  if (i == rare) {
                                    System.out.println("element " + i + " is " + i / 4);
                                  }
                                  return i * 2L;
                                }));
                    assertEquals(198, values[99]);
                  }
                  Decided.assertDetailHas("java.io.PrintStream.println", "only for rare elements");
                });
    assertEquals("element 42 is 10\n", output);
  }
}
