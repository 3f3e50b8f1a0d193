package dev.offload;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each kind of call runs on a sound device, and then on one that corrupts a value. The program must
 * get the JVM's result both times, and its effects once.
 */
@OnOneJdk
class VerifyTest extends AgentFixture {
  private static final int COUNT = 3000;
  private static final int PLACE = 1234;
  private static final long MARKED = 0x1234_5678_9abc_def0L;

  private static final class Body {
    long mass;
    long[] row = new long[2];
    Box box;
  }

  private record Box(long value) {}

  private static long[] input() {
    long[] values = LongStream.range(0, COUNT).map(i -> i * 7919 % COUNT * 2).toArray();
    values[PLACE] = MARKED;
    return values;
  }

  private static IntStream indices() {
    return IntStream.range(0, COUNT).parallel();
  }

  /** The two runs are calls 1 and 2 of their site, and so are both in the sample. */
  private static void check(Object expected, Supplier<Object> call, String... difference) {
    for (boolean isCorrupt : new boolean[] {false, true}) {
      TestDevice.corruptUploadsOf(isCorrupt ? MARKED : 0);
      TestDevice.takeBytesUp();
      Object result = call.get();
      assertEquals(
          isCorrupt ? Reason.MISMATCH : Reason.VERIFIED,
          Decided.last().reason(),
          Decided.last()::toString);
      assertTrue(TestDevice.takeBytesUp() > 0);
      assertArrayEquals(new Object[] {expected}, new Object[] {result});
    }
    Decided.assertDetailHas(difference);
  }

  private static void writes() {
    long[] in = input();
    check(
        in,
        () -> {
          long[] out = new long[COUNT];
          indices().forEach(i -> out[i] += in[i]);
          return out;
        },
        "long[])[1234] is " + (MARKED + 1) + " on the GPU and " + MARKED + " on the JVM");
    check(
        List.of(MARKED, (long) PLACE),
        () -> {
          Body[] bodies = new Body[COUNT];
          Arrays.setAll(bodies, i -> new Body());
          indices()
              .forEach(
                  i -> {
                    bodies[i].mass += in[i];
                    bodies[i].row[1] += i;
                  });
          return List.of(bodies[PLACE].mass, bodies[PLACE].row[1]);
        },
        "Body).mass is");
    check(
        new Box(MARKED),
        () -> {
          Body[] bodies = new Body[COUNT];
          Arrays.setAll(bodies, i -> new Body());
          indices().forEach(i -> bodies[i].box = new Box(in[i]));
          return bodies[PLACE].box;
        },
        "Body).box.value is");
    long sum = Arrays.stream(in).sum();
    check(
        List.of((long) COUNT, sum, COUNT / 2L),
        () -> {
          AtomicLong done = new AtomicLong();
          LongAdder total = new LongAdder();
          AtomicLongArray bins = new AtomicLongArray(2);
          indices()
              .forEach(
                  i -> {
                    done.incrementAndGet();
                    total.add(in[i]);
                    bins.incrementAndGet(i % 2);
                  });
          return List.of(done.get(), total.sum(), bins.get(1));
        },
        "an adder is");
    check(
        sum,
        () -> {
          long[] sums = input();
          GpuArrays.prefixSum(sums);
          return sums[COUNT - 1];
        },
        "[1234]");
  }

  private static void results() {
    long[] in = input();
    long sum = Arrays.stream(in).sum();
    check(sum, () -> indices().mapToLong(i -> in[i]).sum(), "the result is");
    check(sum, () -> GpuArrays.reduce(in, 0, Long::sum), "the result is");
    check(
        Arrays.stream(in).mapToObj(Box::new).toList(),
        () -> indices().mapToObj(i -> new Box(in[i])).toList(),
        "the result[1234].value");
    check(sum, () -> indices().boxed().collect(summingLong(i -> in[i])), "the result is");
    check(
        new int[] {COUNT, 0},
        () -> GpuReductions.histogram(COUNT, 2, i -> (int) (in[i] & 1)),
        "int[])[");
    check(new long[0], () -> GpuReductions.filter(in, value -> value % 2 != 0), "result.length");
    check(false, () -> indices().anyMatch(i -> in[i] % 2 != 0), "true on the GPU");
    check(
        Map.of(0L, (long) COUNT),
        () -> indices().boxed().collect(groupingBy(i -> in[i] % 2, counting())),
        "the kernel's elements[1234]");
    check(
        Arrays.stream(in).boxed().toList(),
        () -> {
          List<Long> inOrder = new ArrayList<>();
          indices().mapToLong(i -> in[i]).forEachOrdered(inOrder::add);
          return inOrder;
        },
        "the kernel's elements[1234]");
  }

  private static void sorts() {
    long[] sorted =
        new TreeSet<>(Arrays.stream(input()).boxed().toList()).stream().mapToLong(v -> v).toArray();
    check(
        sorted,
        () -> {
          long[] keys = input();
          Arrays.sort(keys);
          return keys;
        },
        "the keys[2999]");
    check(
        MARKED,
        () -> {
          LongBuffer keys =
              ByteBuffer.allocateDirect(8 * COUNT)
                  .order(ByteOrder.nativeOrder())
                  .asLongBuffer()
                  .put(input())
                  .flip();
          GpuArrays.sort(keys);
          return keys.get(COUNT - 1);
        },
        "the keys[2999]");
    check(
        input(),
        () -> {
          long[] values = input();
          GpuArrays.sortPairs(new int[COUNT], values);
          return values;
        },
        "the values[1234]");
    check(MARKED, () -> GpuArrays.select(input(), COUNT - 1), "the result[0]");
    check(
        new long[] {MARKED},
        () -> GpuArrays.topK(input(), 1, new int[1], Order.DESCENDING),
        "the result[0]");

    TestDevice.corruptUploadsOf(0);
    Box[] boxes = Arrays.stream(input()).mapToObj(Box::new).toArray(Box[]::new);
    Decided.run(Reason.VERIFIED, () -> Arrays.sort(boxes, Comparator.comparingLong(Box::value)));
    assertArrayEquals(sorted, Arrays.stream(boxes).mapToLong(Box::value).toArray());
  }

  private static void sample() {
    List<Reason> reasons = new ArrayList<>();
    long[] in = input();
    for (int call = 1; call <= 7; call++) {
      // The sum of many fractions is grouped differently on each side.
      double sum = indices().mapToDouble(i -> in[i] % 1000 / 7.0).reduce(0, Double::sum);
      assertEquals(Arrays.stream(in).map(value -> value % 1000).sum() / 7.0, sum, 1e-3);
      reasons.add(Decided.last().reason());
    }
    assertEquals(
        "[VERIFIED, VERIFIED, ENFORCED, VERIFIED, ENFORCED, ENFORCED, ENFORCED]",
        reasons.toString());

    double[] drawn = new double[COUNT];
    Decided.run(
        Reason.ENFORCED,
        () -> Arrays.parallelSetAll(drawn, i -> 1 + ThreadLocalRandom.current().nextDouble()));
    assertTrue(Arrays.stream(drawn).allMatch(value -> value >= 1));
    try (DeviceArray.OfInt counts = DeviceArray.ofInts(COUNT)) {
      Decided.run(Reason.ENFORCED, () -> GpuArrays.map(counts, counts, count -> count + 1));
      assertEquals(1, counts.get(PLACE));
      try (DeviceArray.OfInt distinct = GpuReductions.unique(counts)) {
        assertArrayEquals(new int[] {1}, distinct.toArray());
      }
    }
  }

  /** Correct code, whose sides may differ all the same. */
  private static void doubts() {
    int[][] rows = new int[4][COUNT];
    IntStream.range(0, rows.length)
        .parallel()
        .forEach(y -> indices().forEach(x -> rows[y][x] += x));
    assertTrue(Arrays.stream(rows).allMatch(row -> row[PLACE] == PLACE));
    double[] terms = IntStream.range(0, COUNT).mapToDouble(i -> (i - 1499.5) / 7).toArray();
    assertEquals(0, indices().mapToDouble(i -> terms[i]).reduce(0, Double::sum), 1e-6);
    // It counts the parts that it is made of.
    int[] parts = indices().collect(() -> new int[] {1}, (all, i) -> {}, (a, b) -> a[0] += b[0]);
    assertTrue(parts[0] > 0);
    assertEquals(Reason.VERIFIED, Decided.last().reason());
    assertEquals(0, Gpu.callCount(Reason.MISMATCH));
  }

  @ParameterizedTest
  @EnumSource
  void aCorrectProgramHasNoMismatch(Backend backend) throws Exception {
    String output = backend.jvm(AGENT, "-Dgpu.verify", "-Dgpu.require=all").run(VerifyTest::doubts);
    assertTrue(output.contains("perhaps by how its elements are grouped"), output);
  }

  @ParameterizedTest
  @EnumSource
  void aDifferenceIsReportedWithItsSiteAndTheJvmsResultCounts(Backend backend) throws Exception {
    String output =
        backend
            .jvmWithFaults(AGENT, "-Dgpu.verify")
            .run(
                () -> {
                  Gpu.warmUp();
                  sample();
                  writes();
                  results();
                  sorts();
                });
    String site = ".*gpu.verify: \\w+ at dev.offload.VerifyTest.\\S+:\\d+ ";
    for (Map.Entry<String, Integer> lines :
        Map.of("differs: .*", 19, "gave the same .*", 21, "cannot be compared, .*", 3).entrySet()) {
      long found = output.lines().filter(line -> line.matches(site + lines.getKey())).count();
      assertEquals((long) lines.getValue(), found, output);
    }
  }
}
