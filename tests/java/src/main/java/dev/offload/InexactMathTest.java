package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The functions whose last bit Java leaves open must still have the running JVM's. */
final class InexactMathTest {
  private static final List<String> FUNCTIONS =
      List.of(
          "exp expm1 log log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh pow cbrt hypot"
              .split(" "));

  private static final double[] EDGES =
      DoubleStream.of(
              0,
              Double.MIN_VALUE,
              Double.MIN_NORMAL,
              0x1p-54,
              0x1p-28,
              0.5,
              1,
              Math.PI / 4,
              Math.PI / 2,
              2,
              3,
              Math.PI,
              10,
              22,
              1000,
              Math.log(Double.MAX_VALUE),
              710.4758600739439,
              -Math.log(Double.MIN_VALUE),
              0x1p31,
              0x1p53,
              1e22,
              0x1.6ac5b262ca1ffp849, // The double nearest to a multiple of pi / 2.
              Double.MAX_VALUE,
              Double.POSITIVE_INFINITY,
              Double.NaN)
          .flatMap(edge -> DoubleStream.of(Math.nextDown(edge), edge, Math.nextUp(edge)))
          .flatMap(edge -> DoubleStream.of(edge, -edge))
          .toArray();

  private static double apply(int function, double x, double y) {
    return switch (function) {
      case 0 -> Math.exp(x);
      case 1 -> Math.expm1(x);
      case 2 -> Math.log(x);
      case 3 -> Math.log10(x);
      case 4 -> Math.log1p(x);
      case 5 -> Math.sin(x);
      case 6 -> Math.cos(x);
      case 7 -> Math.tan(x);
      case 8 -> Math.asin(x);
      case 9 -> Math.acos(x);
      case 10 -> Math.atan(x);
      case 11 -> Math.atan2(x, y);
      case 12 -> Math.sinh(x);
      case 13 -> Math.cosh(x);
      case 14 -> Math.tanh(x);
      case 15 -> Math.pow(x, y);
      case 16 -> Math.cbrt(x);
      default -> Math.hypot(x, y);
    };
  }

  @ParameterizedTest
  @CsvSource({
    "HOST, 100000, -Xcheck:jni",
    "CUDA, 10000000, -Xshare:auto",
    "HOST, 50000, -XX:UseAVX=0",
    "CUDA, 1000000, -XX:UseAVX=0"
  })
  void everyFunctionGivesThisJvmsBits(Backend backend, int count, String option) throws Exception {
    ChildJvm jvm = backend.jvm("-Dgpu.enforce=elementwise", option);
    assertEquals("", jvm.run(() -> assertSameBits(count, true)));
  }

  /** Math is then StrictMath, whose huge angles JDK 17 reduces in code that is not translated. */
  @ParameterizedTest
  @EnumSource
  void soTheyDoInAJvmWithNoStubs(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=elementwise", "-XX:+UnlockDiagnosticVMOptions", "-XX:-UseLibmIntrinsic")
        .run(
            () -> {
              assertSameBits(50_000, false);
              double[] angles = {1, 1e300};
              GpuArrays.setAll(angles, i -> apply(5, angles[i], 0));
              assertEquals(StrictMath.sin(1e300), angles[1]);
              if (Runtime.version().feature() < 21) {
                Decided.assertDetailHas("Math.sin", "not translated");
              }
            });
  }

  private static void assertSameBits(int count, boolean hugeAngles) {
    double[] x = new double[count];
    double[] y = new double[count];
    double[] results = new double[count];
    // Some have tables in classes of their own, which a kernel would wait for one by one.
    IntStream.range(0, FUNCTIONS.size()).forEach(function -> apply(function, 0.7, 0.7));
    Map<String, String> wrong = new TreeMap<>();
    for (String name : FUNCTIONS) {
      int function = FUNCTIONS.indexOf(name);
      fillArguments(x, y, new SplittableRandom(function));
      if (!hugeAngles && List.of("sin", "cos", "tan").contains(name)) {
        Arrays.setAll(x, i -> x[i] % 1e5);
      }
      Decided.run(
          Reason.ENFORCED, () -> GpuArrays.zip(x, y, results, (a, b) -> apply(function, a, b)));
      IntStream.range(0, count)
          .parallel()
          .filter(i -> Double.compare(results[i], apply(function, x[i], y[i])) != 0)
          .findFirst()
          .ifPresent(i -> wrong.put(name, "(%a, %a) gives %a".formatted(x[i], y[i], results[i])));
    }
    assertEquals(Map.of(), wrong);
  }

  /** All pairs of edges, and then random numbers of several kinds. */
  private static void fillArguments(double[] x, double[] y, SplittableRandom random) {
    int pairs = EDGES.length * EDGES.length;
    assertTrue(x.length > 2 * pairs);
    for (int i = 0; i < x.length; i++) {
      x[i] = i < pairs ? EDGES[i / EDGES.length] : any(random);
      y[i] = i < pairs ? EDGES[i % EDGES.length] : any(random);
    }
  }

  private static double any(SplittableRandom random) {
    double unit = random.nextDouble(-1, 1);
    return switch (random.nextInt(8)) {
      case 0 -> Double.longBitsToDouble(random.nextLong());
      case 1 -> unit;
      case 2 -> unit * 10;
      case 3 -> unit * 760;
      case 4 -> Math.scalb(unit, random.nextInt(-70, 70));
      case 5 -> 1 + Math.scalb(unit, -random.nextInt(54));
      case 6 -> Math.rint(Math.scalb(unit, random.nextInt(60))) * (Math.PI / 2);
      default -> random.nextInt(-80, 80) / 2.0;
    };
  }

  @ParameterizedTest
  @EnumSource
  void theMaximumIsSomeElementsScore(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=streams", AgentFixture.AGENT)
        .run(
            () -> {
              for (int seed = 0; seed < 200; seed++) {
                double[] x = new SplittableRandom(seed).doubles(1000, 0, 10).toArray();
                assertEquals(
                    Arrays.stream(x).map(InexactMathTest::score).max(),
                    Decided.get(
                        Reason.ENFORCED,
                        () -> Arrays.stream(x).parallel().map(InexactMathTest::score).max()));
              }
            });
  }

  /** With so many calls, each function checks its own answer. */
  @ParameterizedTest
  @EnumSource
  void aKernelWithManyCallsGivesTheSameBits(Backend backend) throws Exception {
    backend
        .jvm("-Dgpu.enforce=elementwise")
        .run(
            () -> {
              double[] x = new SplittableRandom(1).doubles(1000, 0, 10).toArray();
              double[] results = new double[x.length];
              Decided.run(
                  Reason.ENFORCED,
                  () -> GpuArrays.map(x, results, v -> scores(scores(scores(scores(v))))));
              for (int i = 0; i < x.length; i++) {
                assertEquals(scores(scores(scores(scores(x[i])))), results[i]);
              }
            });
  }

  private static double scores(double value) {
    return 1 + score(score(score(score(score(value)))));
  }

  private static double score(double value) {
    return Math.exp(-value) * Math.pow(value, 1.5);
  }
}
