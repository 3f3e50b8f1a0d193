package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A call initialises the classes that the JVM would, and no others. */
class InitialisersTest {
  private static final int COUNT = 100;
  private static final List<String> initialised = new ArrayList<>();

  private static int note(String name) {
    initialised.add(name);
    return name.length();
  }

  private static final class Field {
    static final int VALUE = note("field");
  }

  private static final class Method {
    static {
      note("method");
    }

    static int twice(int x) {
      return 2 * x;
    }
  }

  private static class Base {
    static final int INHERITED = note("base");
  }

  private static final class Derived extends Base {
    static {
      note("derived");
    }

    int value = 5;
  }

  private static final class Broken {
    static final int VALUE = Integer.parseInt("broken " + note("broken"));
  }

  private enum Sign {
    PLUS,
    MINUS
  }

  private static final class Table {
    static final int[] OWN = new int[COUNT];
    static int step = 1;

    static {
      // These would wait for the class on any other thread.
      Decided.run(Reason.TRAP, () -> GpuArrays.setAll(OWN, i -> i * step));
      step = 3;
      Decided.setAll(Reason.ENFORCED, COUNT, using(0));
    }
  }

  @ParameterizedTest
  @EnumSource
  void runOnlyIfAnElementNeedsThem(Backend backend) throws Exception {
    String output =
        backend
            .jvm("-Dgpu.enforce=elementwise", "-Xcheck:jni")
            .run(
                () -> {
                  eachClassWaitsForItsFirstUse();
                  anElementThatThrowsFirstInitialisesNothing();
                  anInitialiserThatThrows();
                  anEnumSwitch();
                  assertEquals(COUNT - 1, Table.OWN[COUNT - 1]);
                });
    assertEquals("", output);
  }

  private static IntUnaryOperator using(int use) {
    return i ->
        switch (i == COUNT - 1 ? use : 0) {
          case 1 -> Field.VALUE;
          case 2 -> Method.twice(i);
          case 3 -> Derived.INHERITED;
          case 4 -> new Derived().value;
          default -> i;
        };
  }

  private static void eachClassWaitsForItsFirstUse() {
    List<String> order = List.of("field", "method", "base", "derived");
    for (int use = 0; use <= order.size(); use++) {
      Decided.setAll(Reason.ENFORCED, COUNT, using(use));
      assertEquals(order.subList(0, use), initialised);
    }
    initialised.clear();
  }

  private static void addBroken(int[] source, int[] target) {
    GpuArrays.forEach(COUNT, i -> target[i] = source[i] + Broken.VALUE);
  }

  private static void assertTraps(Class<? extends Throwable> thrown, int[] source) {
    int[] target = new int[COUNT];
    Decided.run(Reason.TRAP, () -> assertThrows(thrown, () -> addBroken(source, target)));
    assertArrayEquals(new int[COUNT], target);
  }

  private static void anElementThatThrowsFirstInitialisesNothing() {
    assertTraps(ArrayIndexOutOfBoundsException.class, new int[0]);
    assertEquals(List.of(), initialised);
  }

  private static void anInitialiserThatThrows() {
    assertTraps(ExceptionInInitializerError.class, new int[COUNT]);
    assertTraps(NoClassDefFoundError.class, new int[COUNT]);
    assertEquals(List.of("broken"), initialised);
  }

  /** javac keeps the table of such a switch in a class of its own. */
  private static void anEnumSwitch() {
    Sign[] signs = Sign.values();
    Decided.setAll(
        Reason.ENFORCED,
        COUNT,
        i ->
            switch (signs[i % 2]) {
              case PLUS -> i;
              case MINUS -> -i;
            });
  }
}
