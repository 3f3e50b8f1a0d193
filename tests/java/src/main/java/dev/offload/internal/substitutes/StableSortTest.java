package dev.offload.internal.substitutes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;

class StableSortTest {
  private static final List<IntBinaryOperator> ORDERS =
      List.of(
          Integer::compare,
          (a, b) -> (a - b) / 7,
          (a, b) -> a < b ? -1 : 1,
          (a, b) -> (a - b) * 0x1234567);
  private static final String THROWS = "throws";

  /** Each comparison's operands, and then the outcome. */
  private static List<Object> log(
      Integer[] input, IntBinaryOperator order, BiConsumer<Object[], Comparator<Object>> sort) {
    List<Object> log = new ArrayList<>();
    Object[] array = input.clone();
    try {
      sort.accept(
          array,
          (a, b) -> {
            log.add(List.of(a, b));
            return order.applyAsInt((Integer) a, (Integer) b);
          });
      log.add(List.of(array));
    } catch (IllegalArgumentException e) {
      log.add(THROWS);
    }
    return log;
  }

  @Test
  void comparesAndEndsAsTheJdkDoes() {
    Random random = new Random(1);
    boolean hasThrown = false;
    for (int round = 0; round < 4000; round++) {
      Integer[] input = new Integer[2 + random.nextInt(round % 3 == 0 ? 40 : 1500)];
      int range = 1 + random.nextInt(1 << random.nextInt(13));
      int runLength = 1 + random.nextInt(1 << random.nextInt(10));
      for (int at = 0, step = 0; at < input.length; at++) {
        boolean startsRun = at == 0 || random.nextInt(runLength) == 0;
        step = startsRun ? random.nextInt(-2, 4) : step;
        input[at] = startsRun ? random.nextInt(range) : input[at - 1] + step;
      }
      IntBinaryOperator order = ORDERS.get(round % ORDERS.size());
      int end = input.length - 1;
      List<Object> expected = log(input, order, (array, by) -> Arrays.sort(array, 1, end, by));
      assertEquals(
          expected, log(input, order, (array, by) -> ArrayMethods.sort(array, 1, end, by)));
      hasThrown |= expected.contains(THROWS);
    }
    assertTrue(hasThrown);
  }
}
