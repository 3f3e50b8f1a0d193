package dev.offload;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Input.Detail;
import dev.offload.Input.Item;
import dev.offload.Keeping.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Changes data that is on the card, in every way, and checks that the next call sees it. */
final class KeptInputs {
  /** The first and the last page also hold what is not the array's. */
  private static final int[] PLACES = {0, Input.BYTES / 2, Input.BYTES - HostWrite.BYTES};

  private final Keeping keeping;
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<byte[]> ballast = new ArrayList<>();

  private KeptInputs(Keeping keeping) {
    this.keeping = keeping;
  }

  static void check(Keeping keeping) throws Exception {
    KeptInputs inputs = new KeptInputs(keeping);
    inputs.writesToAnArray();
    inputs.writesToABuffer();
    staleDataWouldTrapOrNeverEnd();
    inputs.writesToAMappedFile();
    inputs.changesInAList();
    inputs.changesInAMap();
    inputs.aListThatGrows();
    inputs.changesInRows(Input.rows(1));
    inputs.aRowAsTheQuery();
    inputs.aYoungTableOfOldRows();
    inputs.throughItsLife(Input::array, bytes -> bytes[inputs.below(bytes.length)]++);
    inputs.throughItsLife(
        Input::buffer, bytes -> HostWrite.STORE.change(bytes, inputs.below(Input.BYTES / 2)));
    inputs.throughItsLife(Input::list, items -> inputs.anyDetail(items).weight++);
    inputs.throughItsLife(Input::rows, rows -> rows[inputs.below(rows.length)][3]++);
    inputs.aBufferWhereAnotherWas();
  }

  /** They lie on the card once for each reference, unless elements near or far share them. */
  static void checkManyLongRows(Keeping keeping) {
    int count = 70_000;
    double[][] own = Input.randomRows(1, count, 65);
    new KeptInputs(keeping).changesInRows(Input.of(own, 100L * count));
    for (IntUnaryOperator row : List.<IntUnaryOperator>of(i -> i / 20, i -> i % (count / 20))) {
      double[][] rows = new double[count][];
      Arrays.setAll(rows, i -> own[row.applyAsInt(i)]);
      long before = Gpu.metrics().getBytesUploaded();
      long calls = Gpu.callCount(Reason.ENFORCED);
      Input.of(rows).assertSeen(keeping, "a write to a shared row", () -> own[500][3]++);
      calls = Gpu.callCount(Reason.ENFORCED) - calls;
      assertTrue(Gpu.metrics().getBytesUploaded() - before < calls * 4 * Input.BYTES);
    }
  }

  private int below(int bound) {
    return random.nextInt(bound);
  }

  private Detail anyDetail(List<Item> items) {
    return items.get(below(items.size())).detail();
  }

  private void writeInEveryWay(Input<?> input, ByteBuffer bytes) {
    for (HostWrite write : HostWrite.values()) {
      for (int at : PLACES) {
        input.assertSeen(keeping, write + " at " + at, () -> write.change(bytes, at));
      }
      input.steady().assertSeen(keeping, write + " at last", () -> write.change(bytes, PLACES[1]));
    }
  }

  private void writesToAnArray() {
    Input<byte[]> input = Input.array(1);
    byte[] bytes = input.data;
    writeInEveryWay(input, ByteBuffer.wrap(bytes));
    input.assertSeen(
        keeping,
        "a kernel's write",
        () ->
            Decided.run(
                Reason.ENFORCED,
                () -> IntStream.range(5000, 9000).parallel().forEach(i -> bytes[i]++)));
    input.assertSeen(keeping, "a sort", () -> Arrays.sort(bytes, 100, 90_000));
    for (int seed = 2; seed < 4; seed++) {
      byte[] other = Input.noise(bytes.length, seed);
      input.assertSeen(
          keeping, "a whole copy", () -> System.arraycopy(other, 0, bytes, 0, bytes.length));
    }
  }

  private static void staleDataWouldTrapOrNeverEnd() {
    int[] links = new int[Input.BYTES / 4];
    for (int bad : new int[] {-1, 100_000}) {
      links[100_000] = bad;
      for (int call = 0; call < Input.CALLS_UNTIL_STEADY; call++) {
        assertEquals(links.length, stepsToZero(links, 0));
      }
      links[100_000] = 0;
      assertEquals(2L * links.length, stepsToZero(links, 100_000));
    }
  }

  private static long stepsToZero(int[] links, int start) {
    return Decided.get(
        Reason.ENFORCED,
        () ->
            IntStream.range(0, links.length)
                .parallel()
                .mapToLong(
                    i -> {
                      long steps = 1;
                      for (int at = start; at != 0; at = links[at]) {
                        steps++;
                      }
                      return steps;
                    })
                .sum());
  }

  private void writesToABuffer() {
    Input<ByteBuffer> input = Input.buffer(1);
    writeInEveryWay(input, input.data);
  }

  /** No store of this process's touches the mapped pages. */
  private void writesToAMappedFile() throws IOException {
    Path file =
        Files.write(Files.createTempFile("offload-mapped", null), Input.noise(Input.BYTES, 1));
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      for (MapMode mode : List.of(MapMode.READ_ONLY, MapMode.READ_WRITE, MapMode.PRIVATE)) {
        Input<ByteBuffer> input = Input.of(channel.map(mode, 0, Input.BYTES), Kind.MAPPING);
        for (int at : PLACES) {
          input.settle(keeping).settle(keeping);
          input.assertSeen(keeping, "a write to the file", () -> writeNoise(channel, at));
        }
      }
    } finally {
      Files.delete(file);
    }
  }

  private void writeNoise(FileChannel channel, int at) {
    try {
      channel.write(ByteBuffer.wrap(Input.noise(HostWrite.BYTES, random.nextLong())), at);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void changesInAList() {
    Input<List<Item>> input = Input.list(1);
    List<Item> items = input.data;
    input.assertSeen(keeping, "a field", () -> anyDetail(items).weight++);
    input.assertSeen(keeping, "a row's element", () -> anyDetail(items).row[7]++);
    Detail one = anyDetail(items);
    Detail other = anyDetail(items);
    int[] row = one.row;
    input.assertSeen(keeping, "a shared row", () -> one.row = other.row);
    input.assertSeen(keeping, "a write to a shared row", () -> other.row[0]++);
    input.assertSeen(keeping, "a row that is back", () -> other.row = row);
    input.assertSeen(keeping, "a longer row", () -> one.row = new int[5000]);
    input.assertSeen(keeping, "a write to the new row", () -> one.row[4999]++);
    input.assertSeen(keeping, "a new item", () -> items.set(below(items.size()), Item.of(random)));
    input.assertSeen(keeping, "one item more", () -> items.add(Item.of(random)));
    input.assertSeen(keeping, "one item less", () -> items.remove(17));
  }

  private void changesInAMap() {
    Input<Map<Integer, Item>> input = Input.map(1);
    Map<Integer, Item> items = input.data;
    input.assertSeen(keeping, "a field", () -> items.get(7).detail().weight++);
    input.assertSeen(keeping, "a new value", () -> items.put(8, Item.of(random)));
    input.assertSeen(keeping, "a new key", () -> items.put(-1, Item.of(random)));
    input.assertSeen(keeping, "one key less", () -> items.remove(9));
  }

  private void aListThatGrows() {
    Input<List<Item>> input = Input.list(1);
    keeping.assertStays(
        Kind.GRAPH,
        "were the list not growing",
        () -> {
          input.uploadsLittle(1, () -> input.data.add(Item.of(random)));
          return Decided.last().detail().contains("changed, grown or moved");
        });
  }

  private void changesInRows(Input<double[][]> input) {
    double[][] rows = input.data;
    int last = rows.length - 1;
    input.assertSeen(keeping, "swapped rows", () -> Collections.swap(Arrays.asList(rows), 0, last));
    input.assertSeen(keeping, "a write to a swapped row", () -> rows[0][9]++);
    input.assertSeen(keeping, "a new row", () -> rows[last / 2] = new double[10]);
    input.assertSeen(keeping, "a write to the new row", () -> rows[last / 2][0]++);
  }

  /** The copy is made for a kernel that compares the rows, which the next does not. */
  private void aRowAsTheQuery() {
    keeping.assertStays(Kind.GRAPH, "rows with their query", KeptInputs::queryUploadsLittle);
  }

  private static boolean queryUploadsLittle() {
    double[][] rows = Input.rows(1).data;
    for (int call = 0; call < 3; call++) {
      IntStream later = IntStream.range(1, rows.length).parallel();
      IntStream odd = later.filter(i -> rows[i] == rows[i - 1] || rows[i][0] > 1);
      assertEquals(0L, Decided.get(Reason.ENFORCED, odd::count));
    }
    double[] query = rows[77];
    IntToDoubleFunction product = i -> rows[i][1] * query[2];
    long before = Gpu.metrics().getBytesUploaded();
    assertArrayEquals(
        IntStream.range(0, rows.length).mapToDouble(product).toArray(),
        Decided.get(
            Reason.ENFORCED,
            () -> IntStream.range(0, rows.length).parallel().mapToDouble(product).toArray()));
    return Gpu.metrics().getBytesUploaded() - before < Input.BYTES / 4;
  }

  /** A young collection moves the table, and nothing that it leads to. */
  private void aYoungTableOfOldRows() {
    double[][] old = Input.randomRows(1, 50_000, 10);
    compact();
    Supplier<Input<double[][]>> young =
        () -> Input.of(old.clone(), 80L * old.length).settle(keeping).settle(keeping);
    keeping.assertStays(
        Kind.GRAPH, "a moved table", () -> young.get().uploadsLittle(2, this::collectByAllocating));
    Input<double[][]> input = young.get();
    double[][] rows = input.data;
    for (Runnable change :
        List.<Runnable>of(
            () -> Collections.swap(Arrays.asList(rows), below(100), rows.length - 1 - below(100)),
            () -> rows[below(rows.length)] = random.doubles(10).toArray(),
            () -> rows[below(rows.length)][0]++)) {
      input.assertSeen(keeping, "a change and a move", inTurn(change, this::collectByAllocating));
      input.assertSeen(keeping, "a move and a change", inTurn(this::collectByAllocating, change));
      input.assertSeen(keeping, "a change in the new place", change);
    }
  }

  /** Each later input may take the place of one that was on the card. */
  private <T> void throughItsLife(LongFunction<Input<T>> make, Consumer<T> smallChange) {
    for (int seed = 0; seed < 3; seed++) {
      // Where this lay, a full collection leaves a gap to close.
      ballast.add(new byte[Input.BYTES]);
      WeakReference<T> dropped =
          seed == 0
              ? changeAndMove(make.apply(seed), smallChange)
              : change(make.apply(seed), smallChange);
      AgentFixture.awaitCollection(dropped);
    }
  }

  private <T> WeakReference<T> change(Input<T> input, Consumer<T> smallChange) {
    input.assertSeen(keeping, "a small change", () -> smallChange.accept(input.data));
    return new WeakReference<>(input.data);
  }

  private <T> WeakReference<T> changeAndMove(Input<T> input, Consumer<T> smallChange) {
    Runnable change = () -> smallChange.accept(input.data);
    for (Runnable move : List.<Runnable>of(this::collectByAllocating, this::compact)) {
      input.assertSeen(keeping, "a change and a collection", inTurn(change, move));
      input.assertSeen(keeping, "a collection and a change", inTurn(move, change));
    }
    input.steady().assertSeen(keeping, "a move at last", inTurn(this::compact, change));
    input.settle(keeping);
    keeping.assertStays(input.kind, "with small changes", () -> input.uploadsLittle(6, change));
    return new WeakReference<>(input.data);
  }

  private static Runnable inTurn(Runnable first, Runnable second) {
    return () -> {
      first.run();
      second.run();
    };
  }

  private void collectByAllocating() {
    WeakReference<?> garbage = new WeakReference<>(new Object());
    // It outlives the young collections if the first one promotes its reference.
    for (long left = Runtime.getRuntime().maxMemory(); left > 0 && !garbage.refersTo(null); ) {
      LeftRow.garbage = new byte[50_000];
      left -= 50_000;
    }
  }

  private void compact() {
    ballast.clear();
    System.gc();
  }

  /** Freed at once, so that the next one is likely to get its address. */
  private void aBufferWhereAnotherWas() throws ReflectiveOperationException {
    for (int seed = 0; seed < 4; seed++) {
      HostWrite.unsafe("invokeCleaner", Input.buffer(seed).settle(keeping).data);
    }
  }
}
