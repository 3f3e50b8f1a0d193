package dev.offload;

import static dev.offload.LookAheadProbe.REACHES;
import static dev.offload.LookAheadProbe.STALE;
import static dev.offload.LookAheadProbe.looksOf;
import static dev.offload.LookAheadProbe.warmLooksOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import app.OtherAgent;
import app.Plugin;
import dev.offload.LookAheadProbe.Look;
import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Where the look-ahead stops, and what it says. */
class LookAheadStopsTest extends LookAheadFixture {
  private static volatile int progress;
  private static Object sink;

  private record Pair(int first, int second) {}

  private static final class Initialised {
    static int value = Integer.parseInt("1");
  }

  private static final class Initialiser {
    static {
      pass();
    }

    static void start() {}
  }

  private static final class Finalized {
    @Override
    @SuppressWarnings({"deprecation", "removal", "Finalize"})
    protected void finalize() {
      progress = 0;
    }
  }

  @Test
  void eachRuleStopsThePath() throws Exception {
    check(
        probed("-Xcheck:jni", "-javaagent:" + jarOf(OtherAgent.class) + "=idle"),
        LookAheadStopsTest::stopAtExceptions,
        LookAheadStopsTest::stopAtSynchronisation,
        LookAheadStopsTest::stopAtHiddenCode,
        LookAheadStopsTest::stopAtUnknownValues,
        LookAheadStopsTest::stopAtLimits,
        LookAheadStopsTest::stopAtReturns,
        LookAheadStopsTest::stopAtNewClasses,
        LookAheadStopsTest::stopAtRedefinitions);
  }

  private static void stopAtExceptions() throws Exception {
    int[][] rows = new int[1][];
    Object[] texts = new String[1];
    assertStops("throws NullPointerException", () -> rows[0][0] = 1);
    assertStops("throws NullPointerException", () -> sink = texts[0].toString());
    assertStops("throws ArrayIndexOutOfBounds", () -> STALE[(int) STALE[250] + 1] = 1);
    assertStops("throws ArrayIndexOutOfBounds", () -> System.arraycopy(STALE, 1, STALE, 0, 251));
    assertStops("throws ArrayStoreException", () -> texts[0] = rows);
    assertStops("throws ArrayStoreException", () -> System.arraycopy(rows, 0, STALE, 0, 0));
    assertStops("throws ClassCastException", () -> sink = ((Integer[]) texts)[0]);
    assertStops("throws ArithmeticException", () -> show(1 / (long) (STALE[3] - 3)));
    assertStops("throws NegativeArraySize", () -> sink = new int[0][-rows.length]);
    RuntimeException ready = new IllegalStateException();
    assertStops(
        "throws an exception",
        () -> {
          throw ready;
        });
    LookAheadProbe.forbidden = rows;
    assertStops("the observer refuses a write at LookAheadStopsTest.java:", () -> rows[0] = null);
  }

  private static synchronized void passWithLock() {
    pass();
    pass();
  }

  private static void stopAtSynchronisation() throws Exception {
    assertStops(
        "the code reads the volatile field dev.offload.LookAheadStopsTest.progress"
            + " at LookAheadStopsTest.java:",
        () -> show(progress));
    assertStops("writes the volatile field", () -> progress = 1);
    AtomicInteger count = new AtomicInteger();
    assertStops(
        ", inside java.util.concurrent.atomic.AtomicInteger.incrementAndGet at LookAheadStopsTest",
        () -> show(count.incrementAndGet()));
    assertStops("calls the synchronized method", LookAheadStopsTest::passWithLock);
    assertStops(
        "enters a synchronized block",
        () -> {
          synchronized (STALE) {
            show(0);
          }
        });
    List<Look> looks = warmLooksOf(LookAheadStopsTest::passWithLock);
    assertEquals(REACHES, looks.get(0).verdict());
    assertSays("returns from the synchronized method", looks.get(1));
    looks =
        warmLooksOf(
            () -> {
              lockAndPass();
              pass();
            });
    assertSays("leaves a synchronized block", looks.get(0));
    assertEquals(REACHES, looks.get(1).verdict());
    IntUnaryOperator keeper =
        new MadeClass("Keeper", "Keeper.java").callThatKeepsMonitor("app/Plugin", "onePass");
    looks =
        warmLooksOf(
            () -> assertThrows(IllegalMonitorStateException.class, () -> keeper.applyAsInt(2)));
    assertSays("returns while it holds a monitor", looks.get(0));
  }

  private static void lockAndPass() {
    synchronized (STALE) {
      pass();
    }
    pass();
  }

  private static void stopAtHiddenCode() throws Exception {
    VarHandle elements = MethodHandles.arrayElementVarHandle(double[].class);
    Method absolute = Math.class.getMethod("abs", int.class);
    MethodHandle handle = MethodHandles.lookup().unreflect(absolute);
    assertStops("calls java.lang.invoke.VarHandle.set", () -> elements.set(STALE, 0, 1.0));
    assertStops("calls java.lang.invoke.MethodHandle.type", () -> sink = handle.type());
    assertStops("calls java.lang.reflect.Method.invoke", () -> sink = absolute.invoke(null, 1));
    assertStops("calls the native method java.lang.Thread.", () -> sink = Thread.currentThread());
    IntUnaryOperator digits = new MadeClass("Digits", "Digits.java").concatenation();
    assertStops("concatenates strings", () -> show(digits.applyAsInt(12)));
    assertStops("dynamically bound call (hashCode)", () -> show(new Pair(1, 2).hashCode()));
    assertStops("which has a finalizer", () -> sink = new Finalized());
  }

  private static void stopAtUnknownValues() throws Exception {
    assertStops("branches on the time", () -> show(System.nanoTime() > 0 ? 1 : 0));
    assertStops("takes an index from the time", () -> show(System.currentTimeMillis()));
    assertStops("divides by the time", () -> sink = new long[] {1 / (System.nanoTime() | 1)});
    assertStops("takes a length from the time", () -> sink = new int[(int) System.nanoTime() & 1]);
    assertStops("an identity hash code", () -> show(System.identityHashCode(STALE)));
    assertStops("the bits of a NaN", () -> show(Double.doubleToRawLongBits(STALE[2] % 0)));
    WeakReference<double[]> weak = new WeakReference<>(STALE);
    assertStops("that the collector may clear", () -> show(weak.get().length));
    assertStops(
        "the identity of a lambda",
        () -> {
          IntSupplier[] made = new IntSupplier[2];
          for (int index = 0; index < made.length; index++) {
            made[index] = () -> 1;
          }
          show(made[0].equals(made[1]) ? 1 : 0);
        });
  }

  private static int nest(int depth, boolean passes) {
    if (depth == 0 && passes) {
      pass();
    }
    return depth == 0 ? 0 : 1 + nest(depth - 1, passes);
  }

  private static void stopAtLimits() throws Exception {
    assertStops("allocates much memory", () -> sink = new double[100_000]);
    assertStops("nests calls deeply", () -> show(nest(30, false)));
    assertStops(
        "runs for too long",
        () -> {
          for (int index = 0; index < 10_000; index++) {
            STALE[0] = index;
          }
        });
    assertLoops(
        2,
        () -> {
          nest(5, true);
          pass();
        });
    assertSays("returns through many callers", warmLooksOf(() -> nest(20, true)).get(0));
  }

  private static void stopAtReturns() throws Exception {
    Method pass = LookAheadFixture.class.getDeclaredMethod("pass");
    assertSays("returns into reflection", warmLooksOf(() -> pass.invoke(null)).get(0));
    assertSays("returns into the JVM", looksOf(() -> Initialiser.start()).get(0));
    assertSays(
        "ends its thread",
        warmLooksOf(
                () -> {
                  Thread thread = new Thread(LookAheadFixture::pass);
                  thread.start();
                  thread.join();
                })
            .get(0));
    assertNull(LookAheadProbe.take(), "outside a terminal");
  }

  private static void stopAtNewClasses() throws Exception {
    sink = Initialised.class.getDeclaredFields(); // Links it.
    ChildJvm.Scenario firstUses =
        () -> {
          pass();
          show(Initialised.value);
          pass();
          IntSupplier late = () -> 2;
          show(late.getAsInt());
          pass();
        };
    List<Look> looks = looksOf(firstUses);
    assertSays("Initialised before it is initialised", looks.get(0));
    assertSays("makes a lambda that it has not made before", looks.get(1));
    assertLoops(3, firstUses);

    WeakReference<ClassLoader> loader = runPluginInItsOwnLoader();
    await(
        () -> {
          System.gc();
          return loader.get() == null;
        });
    assertLoops(3, firstUses);
  }

  private static WeakReference<ClassLoader> runPluginInItsOwnLoader() throws Exception {
    URL[] jar = {ChildJvm.BUILD.resolve("offload-tests.jar").toUri().toURL()};
    boolean[] wasAsked = {false};
    try (URLClassLoader loader =
        new URLClassLoader(jar, null) {
          @Override
          public Class<?> loadClass(String name) throws ClassNotFoundException {
            wasAsked[0] |= LookAheadProbe.isLooking;
            return super.loadClass(name);
          }
        }) {
      Object plugin =
          loader.loadClass("app.Plugin").getConstructors()[0].newInstance((Object) null);
      List<Look> looks = looksOf(((Runnable) plugin)::run);
      assertSays("its first use of app.Plugin$Late", looks.get(1));
      assertLoops(3, ((Runnable) plugin)::run);
      assertFalse(wasAsked[0]);
      return new WeakReference<>(loader);
    }
  }

  /** The new code has one more pass. */
  private static void stopAtRedefinitions() throws Exception {
    assertLoops(3, new Plugin(null)::run);
    String code = new String(classFile(Plugin.class), ISO_8859_1);
    assertTrue(code.contains("\0\5three"));
    byte[] changed = code.replace("\0\5three", "\0\6twelve").getBytes(ISO_8859_1);
    Runnable redefine =
        () -> {
          try {
            OtherAgent.instrumentation.redefineClasses(new ClassDefinition(Plugin.class, changed));
          } catch (Exception e) {
            throw new AssertionError(e);
          }
        };
    List<Look> looks = looksOf(new Plugin(redefine)::run);
    assertEquals(3, looks.size());
    assertSays("a method that has been redefined", looks.get(1));
    assertLoops(4, new Plugin(null)::run);
  }
}
