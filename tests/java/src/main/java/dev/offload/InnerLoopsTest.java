package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Inner loops that are spread over threads, and those that must not be. */
class InnerLoopsTest extends RowCases {
  private static final String ITERATIONS_MEET = "two iterations may use the same element";
  private static final String CARRIED = "a variable carries a value";

  private static void product(Data d, int i) {
    double[] out = d.out[i];
    for (int k = 0; k < d.b.length; k++) {
      double factor = d.a[i][k];
      double[] row = d.b[k];
      for (int j = 0; j < out.length; j++) {
        out[j] += factor * row[j];
      }
    }
  }

  /** Enough for a lane to take several iterations at once, and to do so more than once. */
  private static void widen(Data d) {
    Arrays.setAll(d.b, k -> d.random.doubles(700, -1, 1).toArray());
    Arrays.setAll(d.out, i -> d.random.doubles(700 - 13 * i, -1, 1).toArray());
  }

  private static void stencil(Data d, int i) {
    for (int j = 1; j < d.a[i].length - 1; j++) {
      d.out[i][j] = d.a[i][j - 1] + d.a[i][j + 1] - d.b[i + 1][j];
    }
  }

  private static void brighten(int[] from, int[] to, int start, int count) {
    for (int x = 0; x < count; x++) {
      to[start + x] += from[start + x] / 2;
    }
  }

  @ParameterizedTest
  @EnumSource
  void independentIterationsAreSpread(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          grids();
          images();
          rowsInShards();
          openEndedIterations();
          inductionVariables();
          variableStrides();
        });
  }

  private static void inductionVariables() {
    check(
        SPREAD,
        (d, i) -> {
          int j = 0;
          for (; j < d.width; j++) {
            d.out[i][j] = 1;
          }
          for (int x = 0; x < d.width; x++) {
            d.image[i * d.width + x] = j;
          }
        });
    check(
        SPREAD,
        (d, i) -> {
          int value;
          for (int j = 0; j < (value = d.width); j++) {
            d.out[i][j] = value;
            value = j;
          }
        });
    // The second loop reads on from where the first stopped.
    check(
        SPREAD,
        (d, y) -> {
          int from = y;
          for (int line = 0; line < d.width / 4; line++) {
            int to = y * d.width;
            int end = from + d.width;
            while (from < end) {
              d.image[to++] += d.pixels[from++];
            }
          }
        });
    check(
        SPREAD,
        (d, y) -> {
          int to = 3 * y * d.width;
          long wide = Long.MAX_VALUE - 1000;
          for (int x = 0; x < d.width; x++, wide += 99) {
            d.image[to++] = x;
            d.image[to++] = (int) (wide >> 33);
            to++;
          }
        });
  }

  private static void column(Data d, int x) {
    for (int y = 0, at = x; y < d.width; y++, at += d.stride) {
      d.image[at] = 31 * d.image[at] + y;
    }
  }

  private static void variableStrides() {
    check(SPREAD, d -> d.stride = ROWS, InnerLoopsTest::column);
    // All iterations then meet one element, and one lane must run them in order.
    check(SPREAD, d -> d.stride = 0, InnerLoopsTest::column);
    Body stepping =
        (d, i) -> {
          for (int j = 0; j < d.width; j += d.stride) {
            d.out[i][j] += j;
          }
        };
    check(SPREAD, d -> d.stride = 3, stepping);
    checkThrows(ArrayIndexOutOfBoundsException.class, d -> d.stride = -1, stepping);
    checkThrows(
        ArrayIndexOutOfBoundsException.class, d -> d.stride = 1 << 30, InnerLoopsTest::column);
  }

  @ParameterizedTest
  @EnumSource
  void everyTerminalSpreads(Backend backend) throws Exception {
    assertEquals(
        "",
        backend
            .jvm(AgentFixture.AGENT, "-Dgpu.enforce=streams")
            .run(
                () -> {
                  checkTerminal(LongStream::sum);
                  checkTerminal(values -> values.summaryStatistics().toString());
                  checkTerminal(values -> values.reduce((first, second) -> second));
                  checkTerminal(values -> Arrays.toString(values.toArray()));
                  checkTerminal(
                      values -> Arrays.toString(values.filter(v -> v % 3 != 0).toArray()));
                }));
  }

  private static LongStream stencilRows(IntStream rows, Data d) {
    return rows.mapToLong(
        i -> {
          stencil(d, i);
          return 7L * i + 1;
        });
  }

  private static void checkTerminal(Function<LongStream, Object> terminal) {
    Data expected = new Data();
    Data actual = new Data();
    LongStream values = stencilRows(IntStream.range(0, ROWS).parallel(), actual);
    assertEquals(
        terminal.apply(stencilRows(IntStream.range(0, ROWS), expected)),
        Decided.get(Reason.ENFORCED, () -> terminal.apply(values)));
    Decided.assertDetailHas(SPREAD);
    assertArrayEquals(expected.arrays(), actual.arrays());
  }

  private static void openEndedIterations() {
    int width = 4096;
    int[] bits = new int[2 * width];
    IntConsumer count =
        i -> {
          for (int x = 0; x < width; x++) {
            int length = 0;
            for (int value = x; value != 0; value >>= 1) {
              length++;
            }
            bits[i * width + x] = length;
          }
        };
    Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(2, count));
    Decided.assertDetailHas(SPREAD);
    assertArrayEquals(
        IntStream.range(0, bits.length)
            .map(at -> Integer.SIZE - Integer.numberOfLeadingZeros(at % width))
            .toArray(),
        bits);
  }

  private static void grids() {
    check(SPREAD, InnerLoopsTest::product);
    check(SPREAD, d -> Arrays.setAll(d.out, i -> new double[3 * i]), InnerLoopsTest::product);
    check(SPREAD, InnerLoopsTest::widen, InnerLoopsTest::product);
    // Which iterations there are, and which of them write, changes with k.
    check(
        SPREAD,
        InnerLoopsTest::widen,
        (d, i) -> {
          for (int k = 0; k < d.b.length; k++) {
            for (int j = 0; j < d.out[i].length - 7 * (k % 40); j++) {
              if (d.b[k][j] < d.out[i][j]) {
                d.out[i][j] = d.b[k][j] + 0.1;
              }
            }
          }
        });
    check(SPREAD, InnerLoopsTest::stencil);
    check(
        SPREAD,
        (d, i) -> {
          for (int j = d.width - 1; j >= 0; j--) {
            d.out[i][j] = 0;
            for (int k = 0; k < d.width; k++) {
              d.out[i][j] += d.a[i][k] * d.b[k][j];
            }
          }
        });
    // Every lane sums the row, and keeps its own elements through loops that start anywhere.
    check(
        SPREAD,
        (d, i) -> {
          double total = 0;
          for (double value : d.a[i]) {
            total += value;
          }
          for (int j = 0; j < d.width; j++) {
            double sum = 0;
            for (int k = 0; k < d.width; k++) {
              sum += d.a[i][k] * d.b[k][j];
            }
            d.out[i][j] = sum / total;
          }
          for (int k = 0; k < 20; k++) {
            for (int j = k + 3; j <= d.width - 2; j++) {
              d.out[i][j] = d.out[i][j] * d.b[k][j] + 1;
            }
          }
        });
  }

  private static void images() {
    check(
        SPREAD,
        (d, y) -> {
          for (int x = 0; x < d.width; x++) {
            int[] window = {d.pixels[y * d.width + x], d.pixels[x], d.pixels[y]};
            Arrays.sort(window);
            int steps = 0;
            for (int value = window[1]; steps < 30; steps++) {
              if (value <= 1) {
                break;
              }
              value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            }
            if (steps == 7) {
              continue;
            }
            for (int c = 0; c < 3; c++) {
              d.image[3 * (y * d.width + x) + c] += steps + window[c];
            }
          }
        });
    check(
        SPREAD,
        (d, y) -> {
          for (int at = 4 * y * d.width; at < 4 * (y + 1) * d.width; at += 4) {
            int red = d.image[at];
            d.image[at] = d.image[at + 2];
            d.image[at + 2] = red;
          }
        });
    check(
        SPREAD,
        (d, band) -> {
          for (int line = 0; line < d.width / 20; line++) {
            for (int x = 0; x < d.narrowWidth; x++) {
              d.image[(4 * band + line) * d.narrowWidth + x] += line;
            }
          }
        });
    // The lines of a band overlap, so a pixel is in a different iteration each time.
    check(
        SPREAD,
        (d, band) -> {
          for (int line = 0; line < d.width / 4; line++) {
            brighten(d.pixels, d.image, 4 * band * d.width + 5 * line, d.width);
          }
        });
  }

  /** Enough rows for two shards whose lanes each fill the largest card. */
  private static void rowsInShards() {
    int rows = 2001;
    int[] from = IntStream.range(0, 2048 * rows).toArray();
    int[] to = new int[from.length];
    IntConsumer action =
        y -> {
          for (int x = 0; x < 2048; x++) {
            to[2048 * y + x] += from[2048 * y + x] + y;
          }
        };
    Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(rows, action));
    Decided.assertDetailHas(SPREAD, " pieces");
    assertArrayEquals(IntStream.of(from).map(at -> at + at / 2048).toArray(), to);
  }

  @ParameterizedTest
  @EnumSource
  void dependentIterationsAreNot(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          dependentVariables();
          dependentElements();
        });
  }

  private static void dependentVariables() {
    check(
        CARRIED,
        (d, i) -> {
          double sum = 0;
          for (int j = 0; j < d.width; j++) {
            d.out[i][j] = sum += d.a[i][j];
          }
        });
    check(
        CARRIED,
        (d, i) -> {
          int kept = 0;
          for (int j = 0; j < d.width; j++) {
            if (d.a[i][j] > 0) {
              d.out[i][kept++] = d.a[i][j];
            }
          }
        });
    check(
        "it does not count in equal steps",
        (d, i) -> {
          for (int j = 0; j < d.width; j += 1 + j / 8) {
            d.out[i][j] = 1;
          }
        });
    check(
        "it can end early",
        (d, i) -> {
          for (int j = 0; j < d.width; j++) {
            if (d.a[i][j] > 0.9) {
              return;
            }
            d.out[i][j] = 1;
          }
        });
  }

  private static void dependentElements() {
    check(
        ITERATIONS_MEET,
        (d, i) -> {
          for (int j = 1; j < d.width; j++) {
            d.out[i][j] += d.out[i][j - 1];
          }
        });
    check(
        ITERATIONS_MEET,
        (d, y) -> {
          for (int x = 0; x < d.width; x++) {
            d.out[y][d.pixels[y * d.width + x] % 8] = x;
          }
        });
    check(
        ITERATIONS_MEET,
        (d, y) -> {
          for (int x = 0; x < d.width; x++) {
            for (int c = 0; c <= 3; c++) {
              d.image[4 * y * d.width + 3 * x + c] = x;
            }
          }
        });
    check(
        "also used outside the loop",
        (d, i) -> {
          double first = d.out[i][0];
          for (int j = 0; j < d.width; j++) {
            d.out[i][j] /= first;
          }
        });
    checkSharedOrNot(
        "also used outside the loop",
        d -> {},
        (d, i) -> {
          double total = 0;
          for (int j = 0; j < d.width; j++) {
            total += d.out[i][j];
          }
          for (int j = 0; j < d.width; j++) {
            d.out[i][j] /= total;
          }
        });
    // Two arrays that are both written may be one.
    check(
        ITERATIONS_MEET,
        d -> System.arraycopy(d.out, 0, d.a, 0, ROWS),
        (d, i) -> {
          for (int j = 1; j < d.width; j++) {
            d.out[i][j] = j;
            d.a[i][j - 1] = -j;
          }
        });
    check(
        "it is short",
        d -> d.width = 3,
        (d, i) -> brighten(d.pixels, d.image, i * d.width, d.width));
  }

  @ParameterizedTest
  @EnumSource
  void oddRowsAndFaultsGiveWhatTheJvmGives(Backend backend) throws Exception {
    run(
        backend,
        () -> {
          rowsThatAlias();
          faults();
          deviceArrays();
          lanesThatOutliveATrap();
          loopsThatRunOn();
        });
  }

  private static void rowsThatAlias() {
    check(SPREAD, d -> d.a[3] = d.a[4], InnerLoopsTest::stencil);
    check(ITERATIONS_MEET, d -> d.out[7] = d.a[7], InnerLoopsTest::stencil);
    check(SPREAD, InnerLoopsTest::stencil);
    check(ITERATIONS_MEET, d -> d.out[7] = d.a[7], InnerLoopsTest::product);
  }

  private static void faults() {
    Class<? extends Throwable> outOfBounds = ArrayIndexOutOfBoundsException.class;
    checkThrows(outOfBounds, d -> d.b[40] = new double[WIDTH - 1], InnerLoopsTest::product);
    Consumer<Data> wide = InnerLoopsTest::widen;
    checkThrows(outOfBounds, wide.andThen(d -> d.b[40] = new double[100]), InnerLoopsTest::product);
    checkThrows(outOfBounds, d -> d.a[9] = new double[30], InnerLoopsTest::product);
    checkThrows(outOfBounds, d -> d.out[9] = new double[30], InnerLoopsTest::stencil);
    checkThrows(NullPointerException.class, d -> d.b[40] = null, InnerLoopsTest::product);
    // The JVM throws before it gets to an iteration that would never end.
    checkThrows(
        ArithmeticException.class,
        d -> Arrays.setAll(d.pixels, x -> x == 20 ? -1 : 0),
        (d, i) -> {
          for (int x = 0; x < d.width; x++) {
            int bits = 0;
            for (int value = d.pixels[x]; value != 0; value >>= 1) {
              bits++;
            }
            d.image[i * d.width + x] = 100 / bits;
          }
        });
    checkThrows(
        ArithmeticException.class,
        d -> Arrays.setAll(d.pixels, x -> x == 20 ? Integer.MAX_VALUE : 0),
        (d, i) -> {
          for (int x = 0; x < d.width; x++) {
            int sum = 0;
            for (int k = 0; k <= d.pixels[x]; k++) {
              sum += k;
            }
            d.image[i * d.width + x] = 100 / sum;
          }
        });
    // The counter wraps, and so the loop goes on.
    checkThrows(
        outOfBounds,
        d -> {},
        (d, i) -> {
          int start = Integer.MAX_VALUE - d.width / 2;
          for (int j = start; j <= Integer.MAX_VALUE - d.width + WIDTH; j++) {
            d.out[i][j - start] = 1;
          }
        });
  }

  private static void lanesThatOutliveATrap() {
    int[] ones = IntStream.range(0, ROWS * WIDTH).map(at -> at == 5 ? 0 : 1).toArray();
    try (var in = DeviceArray.ofInts(ones.length);
        var out = DeviceArray.ofInts(ones.length)) {
      int width = WIDTH;
      IntConsumer consume =
          y -> {
            for (int x = 0; x < width; x++) {
              int value = in.get(y * width + x);
              if (value < 0) {
                throw new IllegalArgumentException("consumed");
              }
              out.set(y * width + x, 100 / value);
            }
            for (int x = 0; x < width; x++) {
              in.set(y * width + x, -1);
            }
          };
      in.copyFrom(ones);
      Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(1, ROWS, consume));
      Decided.assertDetailHas(SPREAD);
      Decided.run(
          Reason.TRAP,
          () -> assertThrows(ArithmeticException.class, () -> GpuArrays.forEach(1, consume)));
    }
  }

  /** Past the limit on iterations, the JVM starts again from an unchanged array. */
  private static void loopsThatRunOn() {
    int width = WIDTH;
    int[] ends = new int[width];
    try (var totals = DeviceArray.ofInts(width)) {
      IntConsumer count =
          y -> {
            for (int x = 0; x < width; x++) {
              int iterations = 0;
              while ((iterations ^ ends[x]) != 0) {
                iterations++;
              }
              totals.set(x, totals.get(x) + iterations);
            }
          };
      Arrays.fill(ends, 1);
      ends[7] = 1 << 23;
      Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(1, count));
      Decided.assertDetailHas(SPREAD);
      ends[7] = 1 << 25;
      Decided.run(Reason.TRAP, () -> GpuArrays.forEach(1, count));
      Decided.assertDetailHas("2^24 iterations");
      assertArrayEquals(
          IntStream.range(0, width).map(x -> x == 7 ? 5 << 23 : 2).toArray(), totals.toArray());
    }
  }

  private static void deviceArrays() {
    try (var grid = DeviceArray.ofInts(ROWS * WIDTH)) {
      for (int width : new int[] {WIDTH, WIDTH + 1}) {
        IntConsumer action =
            y -> {
              for (int k = 0; k < 20; k++) {
                for (int x = 0; x < width; x++) {
                  grid.set(y * width + x, grid.get(y * width + x) + k * x);
                }
              }
            };
        if (width > WIDTH) {
          assertThrows(IndexOutOfBoundsException.class, () -> GpuArrays.forEach(ROWS, action));
          assertFalse(Decided.last().detail().contains("spread"));
          continue;
        }
        Decided.run(Reason.ENFORCED, () -> GpuArrays.forEach(ROWS, action));
        Decided.assertDetailHas(SPREAD);
        assertArrayEquals(
            IntStream.range(0, ROWS * WIDTH).map(at -> 190 * (at % WIDTH)).toArray(),
            grid.toArray());
      }
    }
  }
}
