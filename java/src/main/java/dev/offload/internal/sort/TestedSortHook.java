package dev.offload.internal.sort;

import dev.offload.internal.bridge.Call;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stands before {@link SortHook}, and lets each kind of sort through once it has passed its test.
 */
public final class TestedSortHook implements BiFunction<Object, int[], Object> {
  /** Takes the calls of a thread that is running a test. */
  static final ThreadLocal<@Nullable BiFunction<Object, int[], Object>> DETOUR =
      new ThreadLocal<>();

  private final SortHook hook = new SortHook();
  private final Map<Class<?>, SortSelfTest> sequential = new ConcurrentHashMap<>();
  private final Map<Class<?>, SortSelfTest> parallel = new ConcurrentHashMap<>();

  @Override
  public Object apply(Object array, int[] arguments) {
    Call call = Call.ofThisThread();
    if (call.inProgress) {
      BiFunction<Object, int[], Object> test = DETOUR.get();
      return (test == null ? hook : test).apply(array, arguments);
    }
    call.inProgress = true;
    try {
      if (!testOf(array, arguments[0]).passes()) {
        return false;
      }
    } catch (ThreadDeath stop) {
      return stop;
    } finally {
      call.inProgress = false;
    }
    return hook.apply(array, arguments);
  }

  private SortSelfTest testOf(Object array, int parallelism) {
    Class<?> kind = array.getClass();
    boolean isParallel = parallelism > 1;
    if (array instanceof Object[] parts) {
      isParallel = parts[2] != null;
      kind = parts[1] == null && !isParallel ? Comparable.class : Object.class;
    }
    Map<Class<?>, SortSelfTest> tests = isParallel ? parallel : sequential;
    if (!tests.containsKey(kind)) {
      tests.putIfAbsent(kind, SortSelfTest.of(kind, isParallel));
    }
    return Objects.requireNonNull(tests.get(kind));
  }
}
