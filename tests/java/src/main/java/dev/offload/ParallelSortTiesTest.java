package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.offload.internal.sort.ParallelSortTies;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Equal elements end up where the JDK's parallel sort puts them. */
class ParallelSortTiesTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 15, 70})
  void forAnyPoolSizeAndNumberOfTies(int threads) throws Exception {
    new ChildJvm()
        .with("-Djava.util.concurrent.ForkJoinPool.common.parallelism=" + threads)
        .run(
            () -> {
              SplittableRandom random = new SplittableRandom(threads);
              for (int count : new int[] {8193, 16_385, 32_771, 131_075, 600_001}) {
                for (int distinct : new int[] {1, 2, 7, 1000, count / 2}) {
                  check(count, i -> random.nextInt(distinct));
                }
                check(count, i -> i / 5000);
                check(count, i -> -i / 20_000 + random.nextInt(2));
              }
            });
  }

  private static void check(int count, IntToLongFunction key) {
    long[] keys = IntStream.range(0, count).mapToLong(key).toArray();
    Comparator<Integer> byKey = Comparator.comparingLong(index -> keys[index]);
    Integer[] stable = IntStream.range(0, count).boxed().toArray(Integer[]::new);
    Integer[] parallel = stable.clone();
    Arrays.sort(stable, byKey);
    Arrays.parallelSort(parallel, byKey);
    int[] order = unboxed(stable);
    long[] leading = Arrays.stream(keys).map(whole -> whole >> 1).toArray();
    ParallelSortTies.arrange(order, List.of(leading, keys));
    assertArrayEquals(unboxed(parallel), order);
  }

  private static int[] unboxed(Integer[] boxes) {
    return Arrays.stream(boxes).mapToInt(box -> box).toArray();
  }
}
