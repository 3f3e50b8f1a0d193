package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DASTORE;
import static org.objectweb.asm.Opcodes.DCONST_0;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.DUP_X1;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.I2C;
import static org.objectweb.asm.Opcodes.I2L;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISUB;
import static org.objectweb.asm.Opcodes.LADD;
import static org.objectweb.asm.Opcodes.LCONST_1;
import static org.objectweb.asm.Opcodes.LNEG;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.POP2;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.SWAP;
import static org.objectweb.asm.Opcodes.V17;

import app.VersionAgent;
import dev.offload.Keeping.Heap;
import dev.offload.Keeping.Kind;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.stream.Twins;
import dev.offload.internal.substitutes.KernelParts;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * On this JDK made to look like a later one, what is unchanged is offloaded. What has changed its
 * shape or its meaning gives that JDK's answers, and one message.
 */
@OnOneJdk
class NewJdkTest extends AgentFixture {
  private static final int COUNT = 3000;

  private AlteredJdk future() throws IOException {
    assumeTrue(Runtime.version().feature() >= 24, "a later JDK has its lazy flatMap");
    return new AlteredJdk(folder).reportingVersion(27);
  }

  private static ChildJvm on(Backend backend, AlteredJdk jdk) {
    return backend.jvm(
        jdk.option(),
        AGENT,
        "-Dgpu.enforce=all",
        "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3");
  }

  /** The output has just one message for each of these parts, in their order. */
  private static void assertMessages(String output, String... parts) {
    List<String> messages = messages(output);
    assertEquals(parts.length, messages.size(), output);
    for (int i = 0; i < parts.length; i++) {
      assertTrue(messages.get(i).contains(parts[i]), parts[i] + " is not in\n" + output);
    }
  }

  private static <T> T byJdk(Supplier<T> call) {
    Call.ofThisThread().inProgress = true;
    try {
      return call.get();
    } finally {
      Call.ofThisThread().inProgress = false;
    }
  }

  /** Twice, since the verdict must last. */
  private static void assertAsJdk(Reason reason, Supplier<?> call) {
    Object expected = byJdk(call);
    for (int round = 0; round < 2; round++) {
      assertTrue(Objects.deepEquals(expected, Decided.get(reason, call)));
    }
  }

  private static void assertLeftToJdk(Supplier<?> call) {
    assertAsJdk(Reason.UNTRANSLATABLE, call);
    Decided.assertDetailHas("JDK 27 fails", "self-test");
  }

  private static LongStream longs() {
    return LongStream.range(0, COUNT).parallel();
  }

  private static void assertStreamsAreOffloaded() {
    assertAsJdk(Reason.ENFORCED, () -> longs().map(n -> n * n).sum());
  }

  private record Point(int x, int y) {}

  private static Point[] points(int count) {
    return IntStream.range(0, count).mapToObj(i -> new Point(i * 7 % 5, i)).toArray(Point[]::new);
  }

  private static Supplier<Object> sorting(int count, BiConsumer<Point[], Comparator<Point>> sort) {
    return () -> {
      Point[] points = points(count);
      sort.accept(points, Comparator.comparingInt(Point::x));
      return points;
    };
  }

  @ParameterizedTest
  @EnumSource
  void aLaterVersionIsOffloadedInSilence(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    String output =
        on(backend, future())
            .with("-XX:+UseG1GC", "-Xcheck:jni")
            .run(
                () -> {
                  assertEquals(27, Runtime.version().feature());
                  assertHooked(Reason.ENFORCED, Arrays::sort);
                  assertAsJdk(Reason.ENFORCED, sorting(40_000, Arrays::parallelSort));
                  assertStreamsAreOffloaded();
                  Set<Point> set = new HashSet<>(List.of(points(COUNT)));
                  assertAsJdk(
                      Reason.ENFORCED,
                      () ->
                          set.parallelStream()
                              .map(p -> new Point(IntStream.range(0, p.x()).sum(), p.hashCode()))
                              .sorted(Comparator.comparingInt(Point::y))
                              .limit(5)
                              .toList());
                  checkWhatStays(keeping);
                });
    assertEquals("", output);
  }

  private static void checkWhatStays(Keeping keeping) {
    int[] numbers = new int[100_000];
    keeping.assertStays(
        Kind.ARRAY,
        "an array",
        () -> {
          assertEquals(numbers.length, Arrays.stream(numbers).parallel().map(n -> n + 1).sum());
          return Decided.last().detail().contains("stayed on the card");
        });
    assertFalse(SteadyLoop.downloadsLittle());
    Decided.assertDetailHas("does not know how JDK 27 shows its threads");
    Point[] points = points(40_000);
    for (int call = 0; call < 5; call++) {
      assertEquals(
          80_000,
          Decided.get(Reason.ENFORCED, Stream.of(points).parallel().mapToInt(Point::x)::sum));
      assertFalse(Decided.last().detail().contains("stayed on the card"));
    }
  }

  @Test
  void classFilesOfALaterVersionArePatchedAndKeepIt() throws Exception {
    String output =
        Backend.HOST
            .jvm("-javaagent:" + jarOf(VersionAgent.class), AGENT)
            .with("-Dgpu.enable=all", "-Dgpu.threshold=1e12")
            .run(
                () -> {
                  assertHooked(Reason.BELOW_THRESHOLD, Arrays::sort);
                  assertAsJdk(
                      Reason.BELOW_THRESHOLD, () -> IntStream.range(0, COUNT).parallel().sum());
                });
    assertEquals("java/util/DualPivotQuicksort\njava/util/stream/IntPipeline\n", output);
  }

  @ParameterizedTest
  @EnumSource
  void sortsWithAnotherMeaning(Backend backend) throws Exception {
    AlteredJdk jdk =
        future()
            // The range of longs now includes its end.
            .beforeCalls("java.util.Arrays", "", "sort([JIII)V", code -> emit(code, ICONST_1, ISUB))
            .atStart(
                "java.util.DualPivotQuicksort", "sort([JIII)V", code -> code.visitIincInsn(3, 1))
            .withConstants(
                "java.util.Arrays",
                "parallelSort([Ljava/lang/Object;",
                n -> n.equals(8192) ? 4096 : n)
            .swapping("n", "m", "java.util.stream.SliceOps$1$1");
    String output =
        on(backend, jdk)
            .run(
                () -> {
                  long[] keys = LongStream.range(0, COUNT).map(n -> COUNT - 1 - n).toArray();
                  Decided.never(() -> Arrays.sort(keys));
                  assertArrayEquals(LongStream.range(0, COUNT).toArray(), keys);
                  assertHooked(Reason.ENFORCED, Arrays::sort);

                  assertLeftToJdk(sorting(40_000, Arrays::parallelSort));
                  assertAsJdk(Reason.ENFORCED, sorting(40_000, Arrays::sort));

                  Point[] points = points(40_000);
                  Comparator<Point> byX = Comparator.comparingInt(Point::x);
                  assertAsJdk(
                      Reason.ENFORCED, () -> Stream.of(points).sorted(byX).limit(9).toList());
                  assertEquals("sort", Decided.last().operation());

                  Supplier<List<Point>> firstFew =
                      () ->
                          Stream.of(points)
                              .parallel()
                              .filter(p -> p.y() % 9 == 0)
                              .sorted(byX)
                              .limit(9)
                              .toList();
                  assertEquals(byJdk(firstFew), firstFew.get());
                  assertFalse(Decided.last().detail().contains("shortlist"));
                });
    assertMessages(
        output,
        "Arrays.sort of long[]",
        "the ties of Arrays.parallelSort",
        "sorted().limit()",
        "a shortlist");
  }

  @Test
  void aSortWithAnotherShape() throws Exception {
    AlteredJdk jdk =
        future().swapping("size", "length", "java.util.ArraysParallelSortHelpers$FJObject$Sorter");
    String output =
        on(Backend.HOST, jdk)
            .run(
                () -> {
                  Integer[] boxes =
                      IntStream.range(0, 20_000).mapToObj(n -> -n).toArray(Integer[]::new);
                  Decided.never(() -> Arrays.parallelSort(boxes));
                  assertEquals(-19_999, boxes[0]);
                  Decided.run(Reason.ENFORCED, () -> Arrays.sort(boxes, Comparator.reverseOrder()));
                  assertEquals(0, boxes[0]);
                });
    assertMessages(output, "Arrays.parallelSort of objects is not hooked");
    assertTrue(output.contains("field size I"), output);
  }

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("JdkObsolete")
  void streamsWithAnotherMeaning(Backend backend) throws Exception {
    String peek = LongStream.empty().peek(n -> {}).getClass().getName();
    String map = LongStream.empty().mapToInt(n -> 0).getClass().getName();
    AlteredJdk jdk =
        future()
            .swapping("from", "upTo", "java.util.stream.Streams$RangeIntSpliterator")
            .beforeCalls(map + "$1", "accept", "applyAsInt", code -> emit(code, LNEG))
            .atStart(
                "java.util.LinkedList$LLSpliterator", "forEachRemaining", NewJdkTest::takeFromList)
            .adding(peek, withField("everyOther"))
            .beforeCalls(
                "java.util.stream.AbstractTask",
                "getTargetSize",
                "suggestTargetSize",
                code -> emit(code, DUP2, LADD));
    String output =
        on(backend, jdk)
            .run(
                () -> {
                  assertLeftToJdk(() -> IntStream.range(5, COUNT).parallel().map(n -> n + 1).sum());
                  assertLeftToJdk(() -> longs().mapToInt(n -> (int) n).sum());
                  assertLeftToJdk(() -> longs().peek(n -> {}).sum());
                  assertLeftToJdk(() -> longs().reduce(1, (left, right) -> 3 * left - right));
                  assertStreamsAreOffloaded();
                  assertFalse(Twins.canBeMadeOf(new LinkedList<>().spliterator()));
                  assertTrue(Twins.canBeMadeOf(new HashSet<>().spliterator()));
                });
    assertMessages(
        output, "RangeIntSpliterator", map, "everyOther", "LongStream.reduce", "LLSpliterator");
  }

  /** So the spliterator changes something that is not its own. */
  private static void takeFromList(MethodVisitor code) {
    String list = "java/util/LinkedList";
    code.visitVarInsn(ALOAD, 0);
    code.visitFieldInsn(GETFIELD, list + "$LLSpliterator", "list", "L" + list + ";");
    code.visitMethodInsn(INVOKEVIRTUAL, list, "poll", "()Ljava/lang/Object;", false);
    code.visitInsn(POP);
  }

  private static void applyOnceMore(MethodVisitor code) {
    emit(code, SWAP, DUP_X1, SWAP);
    String descriptor = "(Ljava/lang/Object;)Ljava/lang/Object;";
    code.visitMethodInsn(INVOKEINTERFACE, "java/util/function/Function", "apply", descriptor, true);
  }

  @Test
  void aNewFieldOfAllStagesLeavesOnlySorts() throws Exception {
    AlteredJdk jdk = future().adding("java.util.stream.AbstractPipeline", withField("isLazy"));
    String output =
        on(Backend.HOST, jdk)
            .run(
                () -> {
                  Decided.never(() -> assertEquals(2 * 4_498_500, longs().sum() + longs().sum()));
                  assertHooked(Reason.ENFORCED, Arrays::sort);
                });
    assertMessages(output, "every parallel stream");
  }

  @ParameterizedTest
  @EnumSource
  void codeInLambdasWithAnotherMeaning(Backend backend) throws Exception {
    AlteredJdk jdk =
        future()
            .withConstants(
                "java.lang.runtime.ObjectMethods", "hashCombiner", n -> n.equals(31) ? 37 : n)
            .withConstants("java.util.TimSort", "", n -> n.equals(32) ? 16 : n)
            .beforeCalls(
                AtomicLongArray.class.getName(), "addAndGet", "getAndAdd", code -> emit(code, LNEG))
            .adding("java.lang.Math", NewJdkTest::addMaxOfThree)
            .beforeCalls(
                "java.util.stream.Collectors",
                "lambda$mapping",
                "apply",
                NewJdkTest::applyOnceMore);
    String output =
        on(backend, jdk)
            .run(
                () -> {
                  assertRefused(i -> new Point(i, 1).hashCode(), "a record's");
                  assertRefused(i -> new AtomicLongArray(1).addAndGet(0, i), "an atomic");
                  assertRefused(
                      i -> {
                        Point[] points = {new Point(i, 0), new Point(5, 1)};
                        Arrays.sort(points, (one, other) -> one.x() - other.x());
                        return points[0].y();
                      },
                      "a sort of objects");
                  Translated.same(callerOfMaxOfThree());
                  Supplier<Object> mapping =
                      () ->
                          longs()
                              .boxed()
                              .collect(
                                  Collectors.mapping(n -> n + 1, Collectors.summingLong(n -> n)));
                  assertAsJdk(Reason.ENFORCED, mapping);
                });
    assertMessages(output, "a record's", "an atomic", "a sort of objects", "a collector");
  }

  /** Without kernels, which would take long to compile. */
  @Test
  void eachSubstituteNoticesItsOwnChange() throws Exception {
    AlteredJdk jdk =
        future()
            // Sums of doubles drop their compensation.
            .atStart(
                "java.util.stream.Collectors",
                "sumWithCompensation",
                code -> {
                  code.visitVarInsn(ALOAD, 0);
                  emit(code, ICONST_1, DCONST_0, DASTORE);
                })
            .atStart("java.util.Random", "ints(JII)", code -> code.visitIincInsn(4, 1))
            .beforeCalls(
                "jdk.internal.misc.ScopedMemoryAccess",
                "copySwapMemory(",
                "copySwapMemoryInternal",
                code -> emit(code, POP2, LCONST_1, DUP2, LADD))
            .beforeCalls(
                "java.lang.StringBuilder",
                "setCharAt",
                "setCharAt",
                code -> emit(code, ICONST_1, IADD, I2C))
            .beforeCalls(
                "java.lang.Enum",
                "hashCode",
                "identityHashCode",
                code -> emit(code, POP, ACONST_NULL))
            .adding("java.util.concurrent.atomic.Striped64", withField("spill"))
            .adding("java.util.TreeMap", withField("isSet"));
    Set<String> expected =
        Set.of(
            "a DoubleStream",
            "a stream of random numbers",
            "raw memory",
            "a StringBuilder",
            "an identity hash code",
            "an adder or an accumulator",
            "a map");
    String output =
        on(Backend.HOST, jdk)
            .run(
                () -> {
                  assertTrue(Engine.load());
                  Call.ofThisThread().inProgress = true;
                  assertEquals(expected, KernelParts.failing(JAR));
                });
    assertEquals(expected.size(), messages(output).size(), output);
  }

  private static Consumer<ClassVisitor> withField(String field) {
    return type -> type.visitField(0, field, "Z", null, null);
  }

  @Test
  void objectsThatLieOtherwiseKeepEveryLambdaOnTheJvm() throws Exception {
    Consumer<MethodVisitor> isValue =
        code -> {
          emit(code, ICONST_1, IRETURN);
          code.visitMaxs(0, 0);
        };
    AlteredJdk jdk =
        future()
            .adding(
                "java.lang.Class",
                type -> isValue.accept(type.visitMethod(ACC_PUBLIC, "isValue", "()Z", null, null)));
    String output =
        on(Backend.HOST, jdk)
            .run(
                () -> {
                  assertRefused(i -> i, "direct access to objects");
                  assertHooked(Reason.ENFORCED, Arrays::sort);
                });
    assertMessages(output, "value objects");
  }

  private static void assertRefused(IntToLongFunction function, String feature) {
    Translated.run(Reason.UNTRANSLATABLE, function);
    Decided.assertDetailHas(feature, "JDK 27 fails Offload's self-test");
  }

  private static void addMaxOfThree(ClassVisitor math) {
    MethodVisitor code = math.visitMethod(ACC_PUBLIC | ACC_STATIC, "max", "(III)I", null, null);
    for (int slot = 0; slot < 3; slot++) {
      code.visitVarInsn(ILOAD, slot);
    }
    for (int step = 0; step < 2; step++) {
      code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", "max", "(II)I", false);
    }
    code.visitInsn(IRETURN);
    code.visitMaxs(0, 0);
  }

  /** Gives {@code i -> Math.max(0, 1, i)}, which today's javac refuses. */
  private static IntToLongFunction callerOfMaxOfThree() throws ReflectiveOperationException {
    String[] interfaces = {"java/util/function/IntToLongFunction"};
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.visit(V17, ACC_PUBLIC, "dev/offload/MaxOfThree", null, "java/lang/Object", interfaces);
    MethodVisitor code = type.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    code = type.visitMethod(ACC_PUBLIC, "applyAsLong", "(I)J", null, null);
    emit(code, ICONST_0, ICONST_1);
    code.visitVarInsn(ILOAD, 1);
    code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", "max", "(III)I", false);
    emit(code, I2L, LRETURN);
    code.visitMaxs(0, 0);
    Class<?> made = MethodHandles.lookup().defineClass(type.toByteArray());
    return (IntToLongFunction) made.getConstructor().newInstance();
  }

  private static void emit(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) {
      code.visitInsn(opcode);
    }
  }
}
