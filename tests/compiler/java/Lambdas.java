import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** The lambdas of frontend_test.cpp. */
final class Lambdas {
  interface Shape {
    int sides();

    default int corners() {
      return sides();
    }
  }

  static class Square implements Shape {
    @Override
    public int sides() {
      return 4;
    }
  }

  static final class Tile extends Square {}

  static final class Triangle implements Shape {
    @Override
    public int sides() {
      return 3;
    }
  }

  static final class Cell {
    int value;
    byte small;
    char letter;
    volatile int flag;
    Cell next;
  }

  static final class Pair {
    final int first;
    final short second;

    Pair(int first, short second) {
      this.first = first;
      this.second = second;
    }
  }

  static final class Late {
    static int value = (int) System.nanoTime();
  }

  static IntUnaryOperator dispatch(Shape[] shapes) {
    return i -> shapes[i].corners();
  }

  static IntUnaryOperator cast(Object[] objects) {
    return i -> ((Square) objects[i]).sides();
  }

  static IntUnaryOperator twoFields(Cell[] cells) {
    return i -> {
      Cell cell = cells[i];
      return cell.value + cell.small;
    };
  }

  static IntUnaryOperator checkedInBothBranches(Cell[] cells, int n) {
    return i -> {
      Cell cell = cells[i];
      int sum = 0;
      for (int j = 0; j < n; j++) {
        if (j > i) {
          sum += cell.small;
        } else {
          sum -= cell.letter;
        }
        sum ^= cell.value;
      }
      return sum;
    };
  }

  static IntUnaryOperator narrowInputs(Cell cell) {
    return i -> cell.small + cell.letter;
  }

  static IntConsumer narrowStore(Cell[] cells) {
    return i -> cells[i].small = (byte) i;
  }

  static IntUnaryOperator pair() {
    return i -> {
      Pair pair = new Pair(i, (short) i);
      return pair.first + pair.second;
    };
  }

  static IntUnaryOperator divisions(int divisor) {
    return i -> i / divisor + i % 7;
  }

  static IntUnaryOperator lessThan(double limit) {
    return i -> i < limit ? 1 : 0;
  }

  static IntUnaryOperator notAtLeast(double limit) {
    return i -> !(i >= limit) ? 1 : 0;
  }

  static IntUnaryOperator math() {
    return i -> Math.max(Math.abs(i), Integer.bitCount(i)) + (int) Math.sqrt(i);
  }

  static IntUnaryOperator exponential() {
    return i -> (int) Math.exp(i);
  }

  static IntUnaryOperator median(int[] values) {
    return i -> {
      int[] window = new int[3];
      System.arraycopy(values, i, window, 0, 3);
      Arrays.sort(window);
      return window[1];
    };
  }

  static IntUnaryOperator throwing() {
    return i -> {
      if (i < 0) throw new IllegalArgumentException("negative: " + i);
      return i;
    };
  }

  static IntUnaryOperator late() {
    return i -> Late.value;
  }

  static IntUnaryOperator writesVolatile(Cell cell) {
    return i -> cell.flag = i;
  }

  static int level(int verbosity) {
    return verbosity > 2 ? (int) System.nanoTime() : verbosity;
  }

  static IntUnaryOperator switchedOff() {
    return i -> level(level(1) + 1) == 2 ? i : (int) System.nanoTime();
  }

  static IntUnaryOperator callsNative() {
    return i -> (int) System.nanoTime();
  }

  static IntConsumer callsBarred() {
    return i -> Thread.yield();
  }

  static IntConsumer storesReference(Cell cell) {
    return i -> cell.next = cell;
  }

  static IntConsumer locks(Cell cell) {
    return i -> {
      synchronized (cell) {
        cell.value++;
      }
    };
  }

  static IntConsumer neverReturns() {
    return i -> {
      for (; ; ) i++;
    };
  }

  /** The bound is known to be fixed only once its steps have cancelled. */
  static IntUnaryOperator countedLate(int[] out, int n) {
    return i -> {
      int bound = n;
      int j = 0;
      for (; j < bound; j++) {
        bound++;
        out[j] = i;
        bound--;
      }
      return j;
    };
  }

  static IntUnaryOperator loops4(int[] a) {
    return i -> four(a, i);
  }

  static IntUnaryOperator loops16(int[] a) {
    return i -> sixteen(a, i);
  }

  static IntUnaryOperator loops64(int[] a) {
    return i -> sixtyFour(a, i);
  }

  static IntUnaryOperator loops4096(int[] a) {
    return i -> thousand(a, thousand(a, thousand(a, thousand(a, i))));
  }

  private static int one(int[] a, int sum) {
    for (int j = 0; j < a.length; j++) sum += a[j];
    return sum;
  }

  private static int four(int[] a, int x) {
    return one(a, one(a, one(a, one(a, x))));
  }

  private static int sixteen(int[] a, int x) {
    return four(a, four(a, four(a, four(a, x))));
  }

  private static int sixtyFour(int[] a, int x) {
    return sixteen(a, sixteen(a, sixteen(a, sixteen(a, x))));
  }

  private static int quarter(int[] a, int x) {
    return sixtyFour(a, sixtyFour(a, sixtyFour(a, sixtyFour(a, x))));
  }

  private static int thousand(int[] a, int x) {
    return quarter(a, quarter(a, quarter(a, quarter(a, x))));
  }
}
