package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every static method on primitives in the running JDK's Math and number classes, in a kernel. */
final class MathTest {
  private static final int RANDOM_CALLS = 1_500;

  @ParameterizedTest
  @EnumSource
  void mathAndTheNumberClassesRunOnTheGpu(Backend backend) throws Exception {
    run(backend, () -> check(Math.class, Integer.class, Long.class, Float.class, Double.class));
  }

  @ParameterizedTest
  @EnumSource
  void strictMathKeepsEveryBit(Backend backend) throws Exception {
    run(backend, () -> check(StrictMath.class));
  }

  private static void run(Backend backend, ChildJvm.Scenario scenario) throws Exception {
    assertEquals("", backend.jvm("-Dgpu.enforce=elementwise").run(scenario));
  }

  private record Call(int which, long first, long second, long third) {
    long on(MethodSwitch methods) {
      return methods.call(which, first, second, third);
    }

    @Override
    public String toString() {
      return "(%x, %x, %x)".formatted(first, second, third);
    }
  }

  private static void check(Class<?>... owners) throws ReflectiveOperationException {
    List<Method> methods = onPrimitives(owners);
    assertTrue(methods.size() > 70, methods::toString);
    MethodSwitch tested = MethodSwitch.over(methods);

    List<Call> returning = new ArrayList<>();
    Map<Integer, Call> throwing = new TreeMap<>();
    for (int which = 0; which < methods.size(); which++) {
      for (Call call : calls(which, methods.get(which))) {
        try {
          call.on(tested);
          returning.add(call);
        } catch (ArithmeticException | IllegalArgumentException e) {
          throwing.put(which, call);
        }
      }
    }

    long[] results = inKernel(tested, returning);
    assertDecision(Reason.ENFORCED);
    Map<String, String> wrong = new TreeMap<>();
    for (int i = 0; i < results.length; i++) {
      Call call = returning.get(i);
      Method method = methods.get(call.which());
      long expected = call.on(tested);
      if (results[i] != expected) {
        wrong.put(method.toString(), "%s gives %x, not %x%n".formatted(call, results[i], expected));
      }
    }
    assertEquals(Map.of(), wrong);

    for (Call call : throwing.values()) {
      RuntimeException expected = assertThrows(RuntimeException.class, () -> call.on(tested));
      assertThrows(
          expected.getClass(),
          () -> inKernel(tested, List.of(call)),
          methods.get(call.which())::toString);
      assertDecision(Reason.TRAP);
    }
  }

  private static long[] inKernel(MethodSwitch methods, List<Call> calls) {
    int[] which = calls.stream().mapToInt(Call::which).toArray();
    long[] first = calls.stream().mapToLong(Call::first).toArray();
    long[] second = calls.stream().mapToLong(Call::second).toArray();
    long[] third = calls.stream().mapToLong(Call::third).toArray();
    long[] results = new long[calls.size()];
    GpuArrays.setAll(results, i -> methods.call(which[i], first[i], second[i], third[i]));
    return results;
  }

  private static void assertDecision(Reason reason) {
    Decision decision = Gpu.lastDecision().orElseThrow();
    assertEquals(reason, decision.reason(), decision::toString);
  }

  private static List<Method> onPrimitives(Class<?>... owners) {
    return Stream.of(owners)
        .flatMap(owner -> Stream.of(owner.getMethods()))
        .filter(method -> Modifier.isStatic(method.getModifiers()))
        .filter(method -> method.getReturnType().isPrimitive() && method.getParameterCount() > 0)
        .filter(method -> Stream.of(method.getParameterTypes()).allMatch(Class::isPrimitive))
        .filter(method -> !reducesAnglesNatively(method))
        .sorted(Comparator.comparing(Method::toString))
        .toList();
  }

  /** The native ones of older JDKs leave huge angles to the JVM; InexactMathTest has those. */
  private static boolean reducesAnglesNatively(Method method) {
    return Modifier.isNative(method.getModifiers())
        && List.of("sin", "cos", "tan").contains(method.getName());
  }

  /** All pairs of edge values, then random arguments. */
  private static List<Call> calls(int which, Method method) {
    SplittableRandom random = new SplittableRandom(which);
    Class<?>[] types = Arrays.copyOf(method.getParameterTypes(), 3);
    long[][] edges = Stream.of(types).map(MathTest::edges).toArray(long[][]::new);
    List<Call> calls = new ArrayList<>();
    for (long first : edges[0]) {
      for (long second : edges[1]) {
        calls.add(new Call(which, first, second, edges[2][random.nextInt(edges[2].length)]));
      }
    }
    for (int i = 0; i < RANDOM_CALLS; i++) {
      calls.add(
          new Call(which, any(types[0], random), any(types[1], random), any(types[2], random)));
    }
    return calls;
  }

  /** The type is null for an argument that the method lacks. */
  private static long[] edges(Class<?> type) {
    if (type == null) return new long[1];
    if (type != double.class && type != float.class) {
      return LongStream.of(0, 1, 2, 31, 32, 63, 64, 149, 1074, 46_341, 1L << 31, 1L << 32, 1L << 63)
          .flatMap(n -> LongStream.of(n, -n, n - 1))
          .distinct()
          .toArray();
    }
    boolean wide = type == double.class;
    return DoubleStream.of(
            0,
            wide ? Double.MIN_VALUE : Float.MIN_VALUE,
            wide ? Double.MIN_NORMAL : Float.MIN_NORMAL,
            wide ? Math.nextDown(0.5) : Math.nextDown(0.5f),
            0.5,
            1,
            1.5,
            2,
            2.5,
            3,
            Math.PI,
            0x1p23 + 1,
            0x1p31,
            0x1p52 + 1,
            0x1p63,
            wide ? Double.MAX_VALUE : Float.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NaN)
        .flatMap(value -> DoubleStream.of(value, -value))
        .mapToLong(value -> bits(type, value))
        .toArray();
  }

  private static long any(Class<?> type, SplittableRandom random) {
    long bits = random.nextLong();
    if (type != double.class && type != float.class) return bits >> random.nextInt(64);
    double anyExponent =
        type == double.class ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
    double ordinary = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-4, 12));
    return bits(type, random.nextInt(3) == 0 ? anyExponent : ordinary);
  }

  /** One NaN stands for all, since Java leaves open what some methods do with its sign. */
  private static long bits(Class<?> type, double value) {
    return type == double.class
        ? Double.doubleToLongBits(value)
        : Float.floatToIntBits((float) value);
  }
}
