package dev.offload.fuzz;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One run of a program: gives it inputs that depend on the seed alone, and keeps its data. */
public final class Trial {
  private static final ThreadLocal<Boolean> CAUGHT = ThreadLocal.withInitial(() -> false);
  private static final int MOST_TURNS = 1 << 20;

  /** A longer array repeats, to save time. The period is prime, so that a misplaced part shows. */
  private static final int MOST_DRAWN = 20_011;

  /** Stands for an array of any one of these, or of none if there are none. */
  public record AnyOf(Object array) {}

  /** The number of elements. */
  public int size;

  /** False for the sequential run, which Offload never touches. */
  public final boolean offloaded;

  private final Dice dice;
  final Map<String, Object> data = new LinkedHashMap<>();
  private final Map<String, Supplier<?>> results = new LinkedHashMap<>();

  /** Every object that the data reached before the call, in an order that the seed fixes. */
  final List<Object> inputs = new ArrayList<>();

  final IdentityHashMap<Object, Integer> inputIndices = new IdentityHashMap<>();
  RuntimeException thrown;

  /** Whether a handler ran on the calling thread. */
  boolean caught;

  /** What a sequence's own calls come to. Each would move these bytes if nothing were kept. */
  int calls;

  long bytesRead;
  long bytesWritten;

  private Trial(long seed, boolean offloaded) {
    this.dice = new Dice(seed);
    this.size = dice.between(4, dice.percent(5) ? 5000 : 600);
    this.offloaded = offloaded;
  }

  static Trial of(Program program, long seed, boolean offloaded) {
    Trial trial = new Trial(seed, offloaded);
    CAUGHT.set(false);
    try {
      trial.data.put("result", program.run(trial));
      trial.results.forEach((name, result) -> trial.data.put(name, result.get()));
    } catch (RuntimeException e) {
      trial.thrown = e;
    }
    trial.caught = CAUGHT.get();
    return trial;
  }

  public static void noteCatch() {
    CAUGHT.set(true);
  }

  public void noteCall(long read, long written) {
    calls++;
    bytesRead += read;
    bytesWritten += written;
  }

  public void onAnotherThread(Runnable task) {
    CompletableFuture.runAsync(task, work -> new Thread(work).start()).join();
  }

  public <S extends BaseStream<?, S>> S stream(S sequential) {
    return offloaded ? sequential.parallel() : sequential;
  }

  /** All that the value reaches is compared after the call. */
  public <T> T watch(String name, T value) {
    data.put(name, value);
    return value;
  }

  /**
   * Numbers all that is watched so far, so that a reference to it can be told from one to a copy.
   */
  public void noteInputs() {
    data.values().forEach(this::noteInput);
    for (int i = 0; i < inputs.size(); i++) {
      List<Part> parts = Part.of(inputs.get(i));
      if (parts != null) {
        parts.stream()
            .filter(part -> !part.isPrimitive())
            .map(Part::value)
            .forEach(this::noteInput);
      }
    }
  }

  private void noteInput(Object value) {
    if (value != null && inputIndices.putIfAbsent(value, inputs.size()) == null) {
      inputs.add(value);
    }
  }

  /** For what has no equals, or is static: the value is taken after the call, and compared. */
  public void watchResult(String name, Supplier<?> result) {
    results.put(name, result);
  }

  /** Some are not Latin-1, and two have one hash code. None is the same object as a literal. */
  public String text() {
    String text =
        dice.pick(
            "",
            "Aa",
            "BB",
            "books",
            " a book ",
            "na\u00efve",
            "\u65e5\u672c\u8a9e",
            "a\ud83d\ude00");
    return String.valueOf(text.toCharArray());
  }

  public ByteBuffer noise(ByteBuffer buffer) {
    return buffer.put(0, fill(new byte[buffer.capacity()]));
  }

  public int below(int bound) {
    return dice.between(0, bound - 1);
  }

  @SafeVarargs
  public final <T> T oneOf(T... options) {
    return options[below(options.length)];
  }

  @SuppressWarnings("unchecked") // int.class is a Class<Integer>.
  public <T> T next(Class<T> primitive) {
    return (T) Primitive.of(primitive).value(dice);
  }

  public <A> A fill(A primitives) {
    Primitive type = Primitive.of(primitives.getClass().componentType());
    int length = Array.getLength(primitives);
    for (int i = 0; i < Math.min(length, MOST_DRAWN); i++) {
      Array.set(primitives, i, type.value(dice));
    }
    for (int at = MOST_DRAWN; at < length; at += MOST_DRAWN) {
      System.arraycopy(primitives, 0, primitives, at, Math.min(MOST_DRAWN, length - at));
    }
    return primitives;
  }

  public <T> T[] fill(T[] array, Supplier<T> element) {
    Arrays.setAll(array, i -> element.get());
    return array;
  }

  public double[][] grid(int height, int width) {
    double[] cells = fill(new double[height * width]);
    double[][] rows = new double[height][];
    Arrays.setAll(rows, i -> Arrays.copyOfRange(cells, i * width, (i + 1) * width));
    return rows;
  }

  public <T> T[] withNulls(T[] array) {
    Arrays.setAll(array, i -> dice.percent(25) ? null : array[i]);
    return array;
  }

  public <T> T[] withRepeats(T[] array) {
    Arrays.setAll(array, i -> array[dice.percent(40) ? below(array.length) : i]);
    return array;
  }

  /**
   * Chooses the size of a pipeline's source, often where the way to gather objects changes. The
   * other inputs get a size that is no smaller.
   */
  public int elements() {
    int count =
        dice.either(1, () -> dice.between(1, 3))
            .or(2, () -> dice.between(4, 62))
            .or(4, () -> oneOf(64, 256, 2048, 4096) + dice.between(-1, 1))
            .or(3, () -> dice.between(66, 700))
            .or(2, () -> dice.between(2000, 7000))
            .roll();
    size = Math.max(count, oneOf(4, 4, 300));
    return count;
  }

  /** The length of a grid's rows. */
  public int width() {
    return Rows.width(dice);
  }

  /** Chooses another size, as often small as large, that keeps a call on rows short. */
  public int rows(int turnsInEach) {
    size = dice.between(4, Math.max(8, (MOST_TURNS / turnsInEach) >> dice.between(0, 11)));
    return size;
  }

  /** Chooses a size that takes over twice the threads that a large card runs at once. */
  public int manyRows(int width) {
    size = width < 1000 ? dice.between(550_000, 850_000) : dice.between(3000, 4000);
    return size;
  }

  /** Rows that are the given ones in all, one or none of the places. */
  public <T> T[] sharing(T[] rows, T[] others) {
    int one = below(rows.length);
    others[one] = dice.percent(50) ? rows[one] : others[one];
    return dice.pick(List.of(rows, rows.clone(), others, others, others));
  }

  public int[] permutation() {
    List<Integer> order = IntStream.range(0, size).boxed().collect(Collectors.toList());
    Collections.shuffle(order, new Random(dice.bits()));
    return order.stream().mapToInt(Integer::intValue).toArray();
  }
}
