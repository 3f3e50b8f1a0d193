package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the key function and the list may expect of {@code sortBy}. */
class ObjectsTest {
  private static final int MANY = 200_000;

  private static final class SortsWhileInitialised {
    static final List<Integer> SORTED = falling();

    static {
      GpuArrays.sortBy(SORTED, i -> i);
    }
  }

  private static List<Integer> falling() {
    return new ArrayList<>(IntStream.range(0, MANY).mapToObj(i -> MANY - 1 - i).toList());
  }

  @ParameterizedTest
  @EnumSource(names = {"JVM", "HOST", "CUDA"})
  void manyObjectsSortWithOneCallOfTheFunctionEach(Route route) throws Exception {
    route.run(
        () -> {
          List<Integer> rising = IntStream.range(0, MANY).boxed().toList();
          Integer[] array = falling().toArray(Integer[]::new);
          AtomicInteger calls = new AtomicInteger();
          GpuArrays.sortBy(array, i -> calls.incrementAndGet() > 0 ? i : 0);
          route.assertTaken("sortBy");
          assertEquals(rising, List.of(array));
          assertEquals(MANY, calls.get());
          assertEquals(rising, SortsWhileInitialised.SORTED);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"JVM", "HOST"})
  void aFunctionThatThrowsChangesNothing(Route route) throws Exception {
    route.run(
        () -> {
          RuntimeException bad = new IllegalStateException("bad");
          List<Integer> list = falling();
          Exception thrown =
              assertThrows(
                  Exception.class,
                  () ->
                      GpuArrays.sortBy(
                          list,
                          i -> {
                            if (i == MANY - 20_000) {
                              throw bad;
                            }
                            return i;
                          }));
          assertSame(bad, thrown);
          assertEquals(falling(), list);
        });
  }

  @Test
  void aSynchronizedListIsLockedThroughout() {
    List<Integer> list = Collections.synchronizedList(new ArrayList<>(List.of(2, 1)));
    GpuArrays.sortBy(list, i -> Thread.holdsLock(list) ? i : 0);
    assertEquals(List.of(1, 2), list);
  }

  @Test
  void aChangeToACopyOnWriteListIsNotLost() {
    List<Integer> list = new CopyOnWriteArrayList<>(List.of(3, 2, 1));
    assertThrows(
        ConcurrentModificationException.class,
        () -> GpuArrays.sortBy(list, i -> i == 1 ? list.remove(2) : i));
    assertEquals(List.of(3, 2), list);
  }

  @Test
  void aListOfOneNeedNotBeModifiable() {
    GpuArrays.sortBy(Collections.singletonList("a"), String::length);
    assertTrue(Gpu.lastDecision().isPresent());
  }
}
