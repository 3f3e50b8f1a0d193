package app;

import java.util.stream.IntStream;

/**
 * For a class loader of its own, and to be redefined. Its last pass is the first to use a class.
 */
public final class Plugin implements Runnable {
  private final Runnable betweenPasses;

  public Plugin(Runnable betweenPasses) {
    this.betweenPasses = betweenPasses;
  }

  @Override
  public void run() {
    for (int pass = 0; pass < "three".length() - 2; pass++) {
      Runnable action = pass == 1 ? betweenPasses : null;
      if (action != null) {
        action.run();
      }
      IntStream.range(0, pass < 2 ? 2 : Late.size()).parallel().forEach(index -> {});
    }
  }

  public static int onePass(int size) {
    return IntStream.range(0, size).parallel().toArray().length;
  }

  public static final class Late {
    private Late() {}

    static int size() {
      return 2;
    }
  }
}
