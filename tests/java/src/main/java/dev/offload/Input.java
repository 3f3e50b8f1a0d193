package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.offload.Keeping.Kind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Data that calls only read, with a stream whose sum depends on every byte of it. */
final class Input<T> {
  /** No whole number of pages. */
  static final int BYTES = (1 << 20) + 192;

  private static final int BLOCK = 64;
  private static final int ITEMS = 24_000;
  static final int CALLS_UNTIL_STEADY = 11;

  /** Lies two references deep. */
  static final class Detail {
    int weight;
    int[] row;
  }

  record Item(int key, Detail detail) {
    static Item of(SplittableRandom random) {
      Detail detail = new Detail();
      detail.row = random.ints(8).toArray();
      return new Item(random.nextInt(), detail);
    }

    long hash() {
      return ((31L * key + detail.weight) * 31 + Arrays.hashCode(detail.row)) * key;
    }
  }

  final T data;
  final Kind kind;

  /** What one call uploads if nothing is kept, or somewhat less. */
  private final long bytes;

  private final Function<T, LongStream> hashes;

  private Input(T data, Kind kind, long bytes, Function<T, LongStream> hashes) {
    this.data = data;
    this.kind = kind;
    this.bytes = bytes;
    this.hashes = hashes;
  }

  static byte[] noise(int length, long seed) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static Input<byte[]> array(long seed) {
    return new Input<>(noise(BYTES, seed), Kind.ARRAY, BYTES, all -> blocks(i -> all[i]));
  }

  static Input<ByteBuffer> buffer(long seed) {
    return of(ByteBuffer.allocateDirect(BYTES).put(0, noise(BYTES, seed)), Kind.BUFFER);
  }

  static Input<ByteBuffer> of(ByteBuffer buffer, Kind kind) {
    return new Input<>(buffer, kind, BYTES, all -> blocks(i -> all.get(i)));
  }

  static Input<List<Item>> list(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Item> items = new ArrayList<>();
    IntStream.range(0, ITEMS).forEach(i -> items.add(Item.of(random)));
    return new Input<>(items, Kind.GRAPH, 40L * ITEMS, all -> all.stream().mapToLong(Item::hash));
  }

  static Input<Map<Integer, Item>> map(long seed) {
    Map<Integer, Item> items = new HashMap<>();
    list(seed).data.forEach(item -> items.put(items.size(), item));
    return new Input<>(
        items, Kind.GRAPH, 40L * ITEMS, all -> all.values().stream().mapToLong(Item::hash));
  }

  static Input<double[][]> rows(long seed) {
    return of(randomRows(seed, ITEMS / 2, 10));
  }

  static double[][] randomRows(long seed, int count, int length) {
    SplittableRandom random = new SplittableRandom(seed);
    double[][] rows = new double[count][];
    Arrays.setAll(rows, i -> random.doubles(length).toArray());
    return rows;
  }

  static Input<double[][]> of(double[][] rows) {
    return of(rows, 40L * ITEMS);
  }

  static Input<double[][]> of(double[][] rows, long bytes) {
    return new Input<>(
        rows,
        Kind.GRAPH,
        bytes,
        all -> IntStream.range(0, all.length).mapToLong(i -> (i + 1L) * Arrays.hashCode(all[i])));
  }

  private static LongStream blocks(IntToLongFunction byteAt) {
    return IntStream.range(0, BYTES / BLOCK)
        .mapToLong(
            block -> {
              long hash = 0;
              for (int i = 0; i < BLOCK; i++) {
                hash = 31 * hash + byteAt.applyAsLong(block * BLOCK + i);
              }
              return hash * (2 * block + 1);
            });
  }

  /** Checks some calls, each after a change, and says whether they uploaded under a quarter. */
  boolean uploadsLittle(int calls, Runnable change) {
    long before = Gpu.metrics().getBytesUploaded();
    for (int call = 0; call < calls; call++) {
      change.run();
      assertFresh("call " + call);
    }
    return Gpu.metrics().getBytesUploaded() - before < calls * bytes / 4;
  }

  /** Calls until the data is on the card, where it can be. */
  Input<T> settle(Keeping keeping) {
    keeping.assertStays(kind, data.getClass().getSimpleName(), () -> uploadsLittle(1, () -> {}));
    return this;
  }

  /** After so many calls, the next launches its kernel before it has looked for changes. */
  Input<T> steady() {
    uploadsLittle(CALLS_UNTIL_STEADY, () -> {});
    return this;
  }

  void assertSeen(Keeping keeping, String what, Runnable change) {
    settle(keeping);
    long before = hashes.apply(data).sum();
    change.run();
    assertNotEquals(before, assertFresh(what), () -> what + " has changed nothing");
  }

  private long assertFresh(String what) {
    long actual = Decided.get(Reason.ENFORCED, () -> hashes.apply(data).parallel().sum());
    assertEquals(hashes.apply(data).sum(), actual, () -> kind + " is stale after " + what);
    return actual;
  }
}
