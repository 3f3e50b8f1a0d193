import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** A lambda made of what javac spells differently from one release to the next. */
public final class Sample implements Supplier<IntUnaryOperator> {
  private enum Turn {
    LEFT,
    RIGHT
  }

  private interface Sized {
    int width();

    default int area() {
      return width() * width();
    }
  }

  private static final class Square implements Sized {
    private int width;

    private Square(int width) {
      this.width = width;
    }

    @Override
    public int width() {
      return width;
    }
  }

  private final Turn[] turns = Turn.values();

  private int turned(int i) {
    switch (turns[i % 2]) {
      case LEFT:
        return -i;
      default:
        return i;
    }
  }

  @Override
  public IntUnaryOperator get() {
    return i -> {
      assert i >= 0 : "negative: " + i;
      Square square = new Square(i);
      square.width += 3;
      return square.area() + turned(i) + 1_000_000;
    };
  }
}
