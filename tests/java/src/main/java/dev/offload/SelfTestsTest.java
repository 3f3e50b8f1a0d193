package dev.offload;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.stream.Twins;
import dev.offload.internal.substitutes.KernelParts;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.Vector;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The self-tests that a newer JDK must pass all pass on this one, and nobody notices them. */
class SelfTestsTest extends AgentFixture {
  private static final String ON = "-Doffload.selftest=true";
  private static final String THREADS = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=";
  private static final String PASSED = "self-test passed in ";

  /** Returns the features that have passed, and requires that none has failed. */
  private static List<String> passedIn(ChildJvm jvm, ChildJvm.Scenario scenario) throws Exception {
    String output = jvm.with(AGENT, ON, "-Dgpu.verbose").run(scenario);
    assertFalse(output.contains("fails the self-test") || output.contains("hook failed"), output);
    return output
        .lines()
        .filter(line -> line.contains(PASSED))
        .map(line -> line.substring(line.indexOf(" ms: ") + " ms: ".length()))
        .toList();
  }

  private static long countOf(List<String> features, String start) {
    return features.stream().filter(feature -> feature.startsWith(start)).count();
  }

  @Test
  void everySortPasses() throws Exception {
    List<String> passed =
        passedIn(Backend.HOST.jvm(ENFORCE, THREADS + 2), SelfTestsTest::sortInEveryWay);
    assertEquals(9, countOf(passed, "Arrays.sort of "), passed::toString);
    assertEquals(5, countOf(passed, "Arrays.parallelSort of "), passed::toString);
    assertEquals(2, countOf(passed, "the ties of "), passed::toString);
    assertEquals(2, countOf(passed, "sorted().limit()"), passed::toString);
  }

  private static void sortInEveryWay() throws Exception {
    for (Class<?> type :
        List.of(
            byte.class,
            short.class,
            char.class,
            int.class,
            long.class,
            float.class,
            double.class)) {
      for (String name : List.of("sort", "parallelSort")) {
        Method sort = Arrays.class.getMethod(name, type.arrayType());
        Object keys = Array.newInstance(type, 3000);
        assertHooked(Reason.ENFORCED, keys, 0, 3000, array -> sort.invoke(null, array));
      }
    }
    Integer[] boxes = new SplittableRandom(1).ints(70_000).boxed().toArray(Integer[]::new);
    Decided.run(Reason.ENFORCED, () -> Arrays.sort(boxes.clone()));
    Decided.run(Reason.ENFORCED, () -> Arrays.sort(boxes.clone(), Comparator.reverseOrder()));
    Decided.run(Reason.ENFORCED, () -> Arrays.parallelSort(boxes.clone()));
    Decided.get(Reason.ENFORCED, () -> Stream.of(boxes).sorted().limit(3).toList());
    Decided.get(Reason.ENFORCED, () -> Stream.of(boxes).parallel().sorted().limit(3).toList());
  }

  private static ChildJvm withoutKernels(int threads) {
    return Backend.HOST.jvm("-Dgpu.enable=streams", "-Dgpu.threshold=1e12", THREADS + threads);
  }

  /** It goes through the interfaces, so that whatever the agent learns to hook is tested. */
  @Test
  void everyStageAndTerminalPasses() throws Exception {
    List<String> passed = passedIn(withoutKernels(3), SelfTestsTest::callEveryMethod);
    assertEquals(1, countOf(passed, "every parallel stream"), passed::toString);
    assertEquals(47, countOf(passed, "the stage "), passed::toString);
    assertEquals(17, countOf(passed, "IntStream."), passed::toString);
    assertEquals(17, countOf(passed, "LongStream."), passed::toString);
    assertEquals(17, countOf(passed, "DoubleStream."), passed::toString);
    assertEquals(18, countOf(passed, "Stream."), passed::toString);
  }

  private static void blockAllWorkers() throws InterruptedException {
    CountDownLatch blocked = new CountDownLatch(ForkJoinPool.getCommonPoolParallelism());
    for (long worker = blocked.getCount(); worker > 0; worker--) {
      ForkJoinPool.commonPool()
          .execute(
              () -> {
                blocked.countDown();
                new Semaphore(0).acquireUninterruptibly();
              });
    }
    blocked.await();
  }

  private static void callEveryMethod() throws Exception {
    blockAllWorkers();
    Map<Class<?>, Supplier<BaseStream<?, ?>>> streams =
        Map.of(
            IntStream.class, () -> IntStream.of(1, 2).filter(n -> n > 2),
            LongStream.class, () -> LongStream.of(1, 2).filter(n -> n > 2),
            DoubleStream.class, () -> DoubleStream.of(1, 2).filter(n -> n > 2),
            Stream.class, () -> Stream.of(1, 2).filter(n -> n > 2));
    for (var kind : streams.entrySet()) {
      for (Method method : kind.getKey().getMethods()) {
        if (!Modifier.isStatic(method.getModifiers()) && !method.getName().equals("gather")) {
          Object[] arguments =
              Stream.of(method.getParameterTypes()).map(SelfTestsTest::any).toArray();
          Object result = method.invoke(kind.getValue().get().parallel(), arguments);
          if (result instanceof BaseStream<?, ?> longer) {
            Class<?> type =
                streams.keySet().stream().filter(k -> k.isInstance(longer)).findAny().orElseThrow();
            type.getMethod("toArray").invoke(longer);
          }
        }
      }
    }
  }

  /** For a stream that is empty. */
  private static Object any(Class<?> type) {
    if (type == Collector.class) {
      return Collectors.toList();
    } else if (type == IntFunction.class) {
      return (IntFunction<?>) Object[]::new;
    }
    InvocationHandler zero =
        (proxy, method, given) ->
            method.getReturnType() == void.class
                ? null
                : Array.get(Array.newInstance(method.getReturnType(), 1), 0);
    return type.isInterface() ? Proxy.newProxyInstance(null, new Class<?>[] {type}, zero) : 1;
  }

  @Test
  void everySourceAndCollectorPasses() throws Exception {
    List<String> passed =
        passedIn(
            withoutKernels(1),
            () -> {
              useEverySource();
              useEveryCollector();
            });
    assertTrue(countOf(passed, "a stream over a ") > 50, passed::toString);
    assertEquals(20, countOf(passed, "the functions of a collector"), passed::toString);
  }

  @SuppressWarnings({"JdkObsolete", "IdentityHashMapUsage", "IdentityHashMapBoxing"})
  private static void useEverySource() {
    List<Integer> list = List.of(3, 1, 2);
    for (BaseStream<?, ?> stream :
        List.of(
            IntStream.range(0, 3),
            IntStream.of(1, 2),
            LongStream.range(0, 3),
            LongStream.of(1, 2),
            DoubleStream.of(1, 2),
            Stream.of(1, 2),
            list.stream(),
            new ArrayList<>(list).stream(),
            new LinkedHashSet<>(list).stream())) {
      BaseStream<?, ?> parallel = stream.parallel();
      assertTrue(
          parallel instanceof IntStream ints
              ? ints.anyMatch(n -> true)
              : parallel instanceof LongStream longs
                  ? longs.anyMatch(n -> true)
                  : parallel instanceof DoubleStream doubles
                      ? doubles.anyMatch(n -> true)
                      : ((Stream<?>) parallel).anyMatch(n -> true));
    }
    assertTrue(Engine.load());
    Call.ofThisThread().inProgress = true;
    Map<Integer, Integer> map = Map.of(1, 2, 3, 4, 5, 6);
    List<Collection<?>> all =
        new ArrayList<>(
            List.of(
                new LinkedList<>(list),
                new ArrayDeque<>(list),
                new PriorityQueue<>(list),
                new Vector<>(list),
                new ArrayList<>(list).subList(1, 3),
                new ConcurrentLinkedQueue<>(list),
                new LinkedBlockingDeque<>(list),
                Set.copyOf(list),
                Set.of(1),
                Collections.unmodifiableSet(new HashSet<>(list)),
                EnumSet.allOf(Order.class)));
    for (Map<?, ?> each :
        List.of(
            map,
            new HashMap<>(map),
            new LinkedHashMap<>(map),
            new TreeMap<>(map),
            new TreeMap<>(map).descendingMap(),
            new IdentityHashMap<>(map),
            new WeakHashMap<>(map),
            new Hashtable<>(map),
            new ConcurrentHashMap<>(map),
            new ConcurrentSkipListMap<>(map),
            new EnumMap<>(Map.of(Order.ASCENDING, 1)))) {
      all.addAll(List.of(each.keySet(), each.values(), each.entrySet()));
    }
    if (Runtime.version().feature() >= 21) {
      all.add(reversed(List.class, new ArrayList<>(list)));
      all.add(reversed(Deque.class, new ArrayDeque<>(list)));
    }
    for (Collection<?> collection : all) {
      assertTrue(
          Twins.canBeMadeOf(collection.spliterator()) || Twins.canBeMadeOf(collection.iterator()),
          collection.getClass()::getName);
    }
    assertTrue(Twins.canBeMadeOf("ab".chars().spliterator()));
    assertTrue(Twins.canBeMadeOf("€b".codePoints().spliterator()));
    Call.ofThisThread().inProgress = false;
  }

  private static void useEveryCollector() {
    Function<Integer, Integer> key = n -> n;
    List<Collector<Integer, ?, ?>> all =
        List.of(
            Collectors.toMap(key, key),
            Collectors.toMap(key, key, Integer::sum),
            Collectors.toConcurrentMap(key, key, Integer::sum),
            Collectors.groupingByConcurrent(key),
            Collectors.groupingByConcurrent(key, Collectors.toConcurrentMap(key, key)),
            Collectors.partitioningBy(n -> n > 1),
            Collectors.mapping(key, Collectors.toList()),
            Collectors.filtering(n -> n > 1, Collectors.toList()),
            Collectors.flatMapping(Stream::of, Collectors.toList()),
            Collectors.reducing(0, key, Integer::sum),
            Collectors.summingInt(n -> n),
            Collectors.summingLong(n -> n),
            Collectors.summingDouble(n -> n),
            Collectors.averagingInt(n -> n),
            Collectors.averagingLong(n -> n),
            Collectors.averagingDouble(n -> n),
            Collectors.summarizingInt(n -> n),
            Collectors.summarizingLong(n -> n),
            Collectors.summarizingDouble(n -> n));
    for (Collector<Integer, ?, ?> collector : all) {
      assertEquals(
          Stream.of(1, 2).collect(collector).toString(),
          Stream.of(1, 2).parallel().collect(collector).toString());
      assertEquals(
          2, Stream.of(1, 2).parallel().collect(Collectors.groupingBy(key, collector)).size());
    }
  }

  @Test
  void everySubstitutePasses() throws Exception {
    List<String> passed =
        passedIn(
            Backend.HOST.jvm("-Dgpu.enable=all", "-Xcheck:jni"),
            () -> {
              assertTrue(Engine.load());
              Call.ofThisThread().inProgress = true;
              assertEquals(Set.of(), KernelParts.failing(JAR));
            });
    assertEquals(Runtime.version().feature() >= 22 ? 18 : 17, passed.size(), passed::toString);
  }

  /** A real difference between JDKs, which the stand-ins take from the version. */
  @Test
  void theStandInsNoticeAFlatMapOfAnotherJdk() throws Exception {
    assumeTrue(Runtime.version().feature() < 24, "later ones are all lazy");
    String output =
        Backend.HOST
            .jvm(new AlteredJdk(folder).reportingVersion(24).option(), ON)
            .run(
                () -> {
                  assertTrue(Engine.load());
                  assertTrue(KernelParts.failing(JAR).contains("a Stream"));
                });
    assertTrue(output.contains("IntStream.flatMap gives another result"), output);
  }

  /** Its first calls come while it is being initialised. They use no lambda of its own. */
  private static final class Early {
    static final int[] KEYS = randomInts();
    static final Integer[] BOXES = new Integer[2000];
    static final long SUM;

    static {
      Arrays.parallelSort(KEYS);
      Arrays.fill(BOXES, 1);
      Arrays.parallelSort(BOXES);
      SUM = IntStream.of(KEYS).parallel().asLongStream().sum();
    }
  }

  @Test
  void theyNeedNoFreeWorkerAndLeaveNoTrace() throws Exception {
    String output =
        Backend.HOST
            .jvm(AGENT, ON, "-Dgpu.enable=all", "-Dgpu.threshold=1e12", THREADS + 2, traceOption())
            .run(
                () -> {
                  blockAllWorkers();
                  Thread.currentThread().interrupt();
                  assertEquals(IntStream.of(randomInts()).asLongStream().sum(), Early.SUM);
                  assertTrue(Thread.interrupted());
                  ForkJoinPool one = new ForkJoinPool(1);
                  assertEquals(
                      1500,
                      one.submit(
                              () -> DoubleStream.of(new double[1500]).parallel().map(x -> 1).sum())
                          .get());
                  assertEquals(4, decisions());
                });
    assertEquals("", output);
    assertEquals(List.of("sort 3000", "sort 2000", "sum 3000", "sum 1500"), traced("op", "n"));
  }

  @Test
  void noneIsLoadedBeforeItsFeatureIsUsed() throws Exception {
    ChildJvm jvm = Backend.HOST.jvm(AGENT, ON, "-Dgpu.enable=all", "-Xlog:class+load");
    assertFalse(String.join("\n", runPlainApp(jvm, 999)).contains("SelfTest "));
  }

  private static Collection<?> reversed(Class<?> kind, Object collection) {
    return (Collection<?>) assertDoesNotThrow(() -> kind.getMethod("reversed").invoke(collection));
  }
}
