package dev.offload.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Gpu;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.resource.ResourceInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

/** The sort's contract, in local mode. spark/run enforces the GPU in this JVM. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GpuRddsTest {
  private final JavaSparkContext spark =
      new JavaSparkContext(
          new SparkConf()
              .setMaster("local[2]")
              .setAppName("offload")
              .set("spark.plugins", OffloadPlugin.class.getName())
              .set("spark.ui.enabled", "false"));

  @AfterAll
  void stop() {
    spark.close();
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        int[].class,
        long[].class,
        float[].class,
        double[].class,
        short[].class,
        char[].class,
        byte[].class
      })
  <A> void sortsEveryTypeAcrossBatchesAndUnevenBlocks(Class<A> arrayType) throws Exception {
    KeyType<A> type = KeyType.of(arrayType);
    Random random = new Random(1);
    List<A> blocks = new ArrayList<>();
    for (int length : new int[] {0, 1, 30_000, 7, 0, 9999, 10_000, 10_001, 3}) {
      A block = type.newBlock(length);
      for (int i = 0; i < length; i++) {
        Array.set(block, i, randomElement(block, random));
      }
      blocks.add(block);
    }
    A expected = new Blocks<>(type, blocks.iterator()).take(Integer.MAX_VALUE);
    Arrays.class.getMethod("sort", arrayType).invoke(null, expected);

    long gpuCalls = Gpu.metrics().getGpuCalls();
    JavaRDD<A> sorted = new BlockSort<>(type, 10_000, 1 << 20).run(spark.parallelize(blocks, 3), 5);
    assertEquals(5, sorted.getNumPartitions());
    A actual = new Blocks<>(type, sorted.collect().iterator()).take(Integer.MAX_VALUE);
    assertTrue(Objects.deepEquals(expected, actual));
    assertTrue(Gpu.metrics().getGpuCalls() >= gpuCalls + 5);
  }

  @ParameterizedTest
  @CsvSource({
    "int[], long[]",
    "long[], float[]",
    "float[], short[]",
    "double[], boolean[]",
    "short[], double[]",
    "char[], byte[]",
    "byte[], int[]",
    "long[], char[]"
  })
  <K, V> void pairsOfEveryTypeSortStablyAcrossBatches(Class<K> keyType, Class<V> valueType) {
    PairType<K, V> type = PairType.of(keyType, valueType);
    Random random = new Random(4);
    Tuple2<K, V> all = type.newBlock(30_000);
    List<Object> fewKeys =
        Stream.generate(() -> randomElement(all._1(), random)).limit(40).toList();
    for (int i = 0; i < 30_000; i++) {
      Array.set(all._1(), i, fewKeys.get(random.nextInt(40)));
      Array.set(all._2(), i, randomElement(all._2(), random));
    }
    Blocks<Tuple2<K, V>> rest = new Blocks<>(type, List.of(all).iterator());
    List<Tuple2<K, V>> blocks =
        IntStream.of(0, 1, 15_000, 7, 0, 4999, 5001, 4992).mapToObj(rest::take).toList();

    long gpuCalls = Gpu.metrics().getGpuCalls();
    JavaRDD<Tuple2<K, V>> sorted =
        new BlockSort<>(type, 5000, 1 << 20).run(spark.parallelize(blocks, 3), 5);
    assertEquals(stablySorted(boxed(List.of(all))), boxed(sorted.collect()));
    assertTrue(Gpu.metrics().getGpuCalls() >= gpuCalls + 10);
  }

  private static List<Map.Entry<Object, Object>> boxed(List<? extends Tuple2<?, ?>> blocks) {
    List<Map.Entry<Object, Object>> pairs = new ArrayList<>();
    for (Tuple2<?, ?> block : blocks) {
      assertEquals(Array.getLength(block._1()), Array.getLength(block._2()));
      for (int i = 0; i < Array.getLength(block._1()); i++) {
        pairs.add(Map.entry(Array.get(block._1(), i), Array.get(block._2(), i)));
      }
    }
    return pairs;
  }

  @SuppressWarnings("unchecked") // Boxes of one class.
  private static List<Map.Entry<Object, Object>> stablySorted(
      List<Map.Entry<Object, Object>> pairs) {
    return pairs.stream()
        .sorted(Comparator.comparing(p -> (Comparable<Object>) p.getKey()))
        .toList();
  }

  @Test
  void aFrequentKeyKeepsItsValuesInOrderAcrossPartitions() {
    double[] kinds = {Double.NaN, 0.0, Double.longBitsToDouble(0xFFF8_0000_0000_0123L), -0.0};
    long[] bits = Arrays.stream(kinds).mapToLong(Double::doubleToRawLongBits).toArray();
    JavaPairRDD<double[], int[]> blocks =
        spark
            .parallelize(IntStream.range(0, 8).boxed().toList(), 8)
            .map(n -> IntStream.range(4000 * n, 4000 * (n + 1)).toArray())
            .mapToPair(
                ids ->
                    new Tuple2<>(
                        Arrays.stream(ids)
                            .mapToDouble(id -> Double.longBitsToDouble(bits[id % 4]))
                            .toArray(),
                        ids))
            .cache();
    List<Tuple2<double[], int[]>> sorted =
        GpuRdds.sortPairs(blocks, double[].class, int[].class, 8).collect();
    assertEquals(8, sorted.size(), "more partitions than keys");
    // The cached blocks are read after the sort, which must not have changed them.
    assertArrayEquals(IntStream.range(0, 32_000).toArray(), flat(blocks.values().collect()));
    assertEquals(stablySorted(boxed(blocks.collect())), boxed(sorted));
  }

  @Test
  void fewPairsOrNoneAsScalaSeesThem() {
    JavaPairRDD<int[], int[]> none = pairs(new int[0], new int[0]);
    assertEquals(0, GpuRdds.sortPairs(none, int[].class, int[].class, 3).count());
    int[] both = {3, 1, 2};
    JavaPairRDD<int[], int[]> sorted =
        GpuRdds.sortPairs(pairs(both, both), int[].class, int[].class, 3);
    assertEquals(Tuple2[].class, sorted.rdd().collect().getClass());
    assertArrayEquals(new int[][] {{1, 2, 3}}, (int[][]) sorted.keys().rdd().collect());
    assertArrayEquals(new int[][] {{1, 2, 3}}, (int[][]) sorted.values().rdd().collect());
  }

  @ParameterizedTest
  @CsvSource({"1, 3, 2", "2, 2, 3", "1, 0, 1"})
  void unequalLengthsAreNamed(int partitions, int keys, int values) {
    JavaPairRDD<int[], int[]> blocks = pairs(new int[keys], new int[values]);
    assertFails(
        SparkException.class,
        "a block has %d keys but %d values".formatted(keys, values),
        () -> GpuRdds.sortPairs(blocks, int[].class, int[].class, partitions).count());
  }

  @Test
  void badPairsAreNamed() {
    JavaPairRDD<int[], int[]> ints = pairs(new int[1], new int[1]);
    assertFails(
        IllegalArgumentException.class,
        "values must be an array of primitives, not java.lang.String[]",
        () ->
            GpuRdds.sortPairs(ints.mapValues(v -> new String[1]), int[].class, String[].class, 2));
    assertFails(
        IllegalArgumentException.class,
        "not boolean[]",
        () ->
            GpuRdds.sortPairs(pairs(new boolean[1], new int[1]), boolean[].class, int[].class, 2));
    assertFails(
        SparkException.class,
        "a block's array of values is null, not int[]",
        () -> GpuRdds.sortPairs(ints.mapValues(v -> null), int[].class, int[].class, 2));
    assertFails(
        SparkException.class,
        "a block is null",
        () -> GpuRdds.sortPairs(ints.mapToPair(p -> null), int[].class, int[].class, 2));
  }

  private <K, V> JavaPairRDD<K, V> pairs(K keys, V values) {
    return spark.parallelizePairs(List.of(new Tuple2<>(keys, values)), 1);
  }

  private static Object randomElement(Object block, Random random) {
    long bits = random.nextLong();
    if (block instanceof float[]) {
      return Float.intBitsToFloat((int) bits);
    } else if (block instanceof double[]) {
      return Double.longBitsToDouble(bits);
    } else if (block instanceof int[]) {
      return (int) bits;
    } else if (block instanceof short[]) {
      return (short) bits;
    } else if (block instanceof char[]) {
      return (char) bits;
    } else if (block instanceof byte[]) {
      return (byte) bits;
    } else if (block instanceof boolean[]) {
      return bits < 0;
    }
    return bits;
  }

  @Test
  void zerosAndNansKeepJavasOrderAndTheirBitsAcrossPartitions() {
    double negativeNan = Double.longBitsToDouble(0xFFF8_0000_0000_0123L);
    double[] kinds = {
      negativeNan, 0.0, Double.POSITIVE_INFINITY, -0.0, Double.NaN, Double.NEGATIVE_INFINITY
    };
    double[] block = IntStream.range(0, 12_000).mapToDouble(i -> kinds[i % kinds.length]).toArray();
    // Java's serialisation would replace a NaN's payload on the way to the task.
    long[] bits = Arrays.stream(block).mapToLong(Double::doubleToRawLongBits).toArray();
    JavaRDD<double[]> blocks =
        spark
            .parallelize(List.of(bits, bits, bits), 3)
            .map(raw -> Arrays.stream(raw).mapToDouble(Double::longBitsToDouble).toArray());
    long[] sorted =
        GpuRdds.sort(blocks, double[].class, 9)
            .map(keys -> Arrays.stream(keys).mapToLong(Double::doubleToRawLongBits).toArray())
            .collect()
            .stream()
            .flatMapToLong(Arrays::stream)
            .toArray();

    double[] expected = IntStream.range(0, 36_000).mapToDouble(i -> block[i % 12_000]).toArray();
    Arrays.sort(expected);
    assertArrayEquals(
        expected, Arrays.stream(sorted).mapToDouble(Double::longBitsToDouble).toArray());
    assertEquals(6000, Arrays.stream(sorted).filter(key -> key == bits[0]).count());
  }

  @Test
  void partitionsAreEvenThoughKeysAndBlocksAreNot() {
    JavaRDD<int[]> blocks =
        spark
            .parallelize(IntStream.range(0, 32).boxed().toList(), 32)
            .map(
                i -> i % 2 == 0 ? new int[60_000] : new Random(i).ints(4000 * i, 1, 999).toArray());
    List<Integer> sizes = GpuRdds.sort(blocks, int[].class, 4).map(keys -> keys.length).collect();
    double mean = sizes.stream().mapToInt(Integer::intValue).sum() / 4.0;
    assertEquals(4, sizes.size());
    assertTrue(sizes.stream().allMatch(size -> size < 1.25 * mean), sizes::toString);
  }

  @Test
  void manyPartitionsStayInOrder() {
    int[] keys = new Random(2).ints(100_000).toArray();
    List<int[]> sorted = GpuRdds.sort(spark.parallelize(List.of(keys)), int[].class, 150).collect();
    assertTrue(sorted.size() > 128, "past where Spark's partitioner changes its search");
    assertArrayEquals(Arrays.stream(keys).sorted().toArray(), flat(sorted));
  }

  @Test
  void cachedBlocksAreNotChanged() {
    int[] keys = new Random(3).ints(5000).toArray();
    JavaRDD<int[]> blocks = spark.parallelize(List.of(keys), 1).map(int[]::clone).cache();
    assertEquals(5000, flat(GpuRdds.sort(blocks, int[].class, 1).collect()).length);
    assertArrayEquals(keys, blocks.first());
  }

  @Test
  void aSourceMayFillOneArrayAgainAndAgain() {
    JavaRDD<int[]> blocks =
        spark
            .parallelize(List.of(1000), 1)
            .flatMap(
                length -> {
                  int[] buffer = new int[length];
                  return IntStream.range(0, 5)
                      .mapToObj(
                          turn -> {
                            Arrays.setAll(buffer, i -> 5 * i + turn);
                            return buffer;
                          })
                      .iterator();
                });
    int[] sorted = flat(GpuRdds.sort(blocks, int[].class, 2).collect());
    assertArrayEquals(IntStream.range(0, 5000).toArray(), sorted);
  }

  @Test
  void fewKeysOrNone() {
    assertEquals(0, GpuRdds.sort(spark.emptyRDD(), int[].class, 3).count());
    assertEquals(0, GpuRdds.sort(spark.parallelize(List.of(new int[0])), int[].class, 3).count());
    JavaRDD<int[]> few = spark.parallelize(List.of(new int[] {3, 1}, new int[] {2}), 5);
    int[][] asScalaSeesIt = (int[][]) GpuRdds.sort(few, int[].class, 3).rdd().collect();
    assertArrayEquals(new int[] {1, 2, 3}, flat(List.of(asScalaSeesIt)));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anExecutorThatAlreadyHasOtherGpusDoesNotStart(int assigned) {
    ResourceInformation other = new ResourceInformation("gpu", new String[] {"99"});
    Map<String, ResourceInformation> resources = assigned == 0 ? Map.of() : Map.of("gpu", other);
    PluginContext context =
        (PluginContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {PluginContext.class},
                (proxy, method, args) -> method.getName().equals("resources") ? resources : "1");
    try {
      assertFails(
          IllegalStateException.class,
          "before Spark assigned",
          () -> new OffloadPlugin().executorPlugin().init(context, Map.of()));
    } finally {
      System.clearProperty("gpu.devices");
    }
  }

  @Test
  void badInputIsNamed() {
    JavaRDD<int[]> ints = spark.parallelize(List.of(new int[100]), 1);
    assertFails(
        IllegalArgumentException.class, "at least 1", () -> GpuRdds.sort(ints, int[].class, 0));
    assertFails(
        IllegalArgumentException.class,
        "not java.lang.String",
        () -> GpuRdds.sort(ints.map(Arrays::toString), String.class, 2));
    assertFails(
        SparkException.class,
        "a block is null",
        () -> GpuRdds.sort(ints.map(block -> null), int[].class, 2));
    assertFails(
        SparkException.class,
        "over 99 keys",
        () -> new BlockSort<>(KeyType.of(int[].class), 10, 99).run(ints, 1).count());
  }

  private static void assertFails(Class<? extends Exception> type, String text, Executable call) {
    String message = String.valueOf(assertThrows(type, call).getMessage());
    assertTrue(message.contains(text), message);
  }

  private static int[] flat(List<int[]> blocks) {
    return blocks.stream().flatMapToInt(Arrays::stream).toArray();
  }
}
