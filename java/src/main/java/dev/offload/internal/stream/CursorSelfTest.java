package dev.offload.internal.stream;

import dev.offload.internal.config.Jdk;
import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Shows that a twin of one class of {@link Cursors} goes its own way, and gives the same. */
final class CursorSelfTest extends SelfTest {
  private static final int COUNT = 20;

  /** To get a cursor from a sample. */
  private static final int WAYS = 3;

  private static final int FIRST_JDK_WITH_REVERSED = 21;
  private static final List<Class<?>> SEQUENCED =
      List.of(List.class, Deque.class, LinkedHashSet.class);
  private static final List<Class<?>> SEQUENCED_MAPS = List.of(LinkedHashMap.class);

  // By classes of the JDK only.
  private static final Map<Class<?>, SelfTest> TESTS = new ConcurrentHashMap<>();

  private final Class<?> type;

  private CursorSelfTest(Class<?> type) {
    super("a stream over a " + type.getName());
    this.type = type;
  }

  static boolean passes(Class<?> type) {
    return !Jdk.NEEDS_SELF_TESTS || TESTS.computeIfAbsent(type, CursorSelfTest::new).passes();
  }

  @Override
  protected void run() throws ReflectiveOperationException, UnknownJdkException {
    boolean hasSample = false;
    for (Object sample : samplesOf(type.getNestHost())) {
      for (int way = 0; way < WAYS; way++) {
        if (cursorOf(sample, way).getClass() == type) {
          hasSample = true;
          check(cursorOf(sample, way), cursorOf(sample, way), drain(cursorOf(sample, way)));
        }
      }
    }
    require(hasSample, "no known method makes one");
  }

  private static void check(Object cursor, Object other, List<String> expected)
      throws UnknownJdkException {
    Object twin = Cursors.untestedTwinOf(cursor);
    if (twin != null) {
      require(
          drain(twin).equals(expected) && drain(cursor).equals(expected),
          "two of them share their position");
      Cursors.copyPosition(twin, other);
      require(drain(other).isEmpty(), "it cannot be left at its end");
    }
  }

  private static Object cursorOf(Object sample, int way) {
    if (sample instanceof String text) {
      return (way == 0 ? text.chars() : text.codePoints()).spliterator();
    } else if (way == 2 && sample instanceof List<?> list) {
      return list.listIterator();
    }
    return way == 0 ? ((Collection<?>) sample).spliterator() : ((Collection<?>) sample).iterator();
  }

  /** As text, since a map may give the same entry each time. */
  private static List<String> drain(Object cursor) {
    List<String> all = new ArrayList<>();
    if (cursor instanceof Iterator<?> iterator) {
      iterator.forEachRemaining(element -> all.add(String.valueOf(element)));
    } else {
      ((Spliterator<?>) cursor).forEachRemaining(element -> all.add(String.valueOf(element)));
    }
    return all;
  }

  /** Strings and collections, whose cursors may be nested in this class. */
  private static List<Object> samplesOf(Class<?> host) throws ReflectiveOperationException {
    Map<Integer, Integer> map = new HashMap<>();
    for (int key = 0; key < COUNT; key++) {
      map.put(key, -key); // These keys are cached, and so outlast a WeakHashMap.
    }
    List<Integer> list = new ArrayList<>(map.values());
    List<Object> containers =
        switch (host.getSimpleName()) {
          case "StringLatin1", "StringUTF16" -> List.of("plain text", "€ and 😀");
          case "ImmutableCollections", "AbstractMap" ->
              List.of(List.copyOf(list), List.of(1), Set.copyOf(list), Set.of(1), Map.copyOf(map));
          case "Collections" ->
              List.of(
                  Collections.unmodifiableCollection(list),
                  Collections.unmodifiableMap(map),
                  Collections.checkedCollection(list, Integer.class),
                  Collections.checkedMap(map, Integer.class, Integer.class),
                  Collections.singleton(1),
                  Collections.emptyList());
          case "ReverseOrderListView" -> List.of(list);
          case "ReverseOrderDequeView" -> List.of(new ArrayDeque<>(list));
          case "EnumMap" -> List.of(new EnumMap<>(Map.of(TimeUnit.DAYS, 1, TimeUnit.HOURS, 2)));
          case "RegularEnumSet" -> List.of(EnumSet.allOf(TimeUnit.class));
          case "JumboEnumSet" -> List.of(EnumSet.allOf(Character.UnicodeScript.class));
          default -> List.of(filled(host.getConstructor().newInstance(), map));
        };
    List<Object> samples = new ArrayList<>();
    for (Object container : containers) {
      addWithViews(container, samples);
      for (Object view : reversedViewsOf(container)) {
        addWithViews(view, samples);
      }
    }
    return samples;
  }

  private static Object filled(Object container, Map<Integer, Integer> map) {
    if (container instanceof Map) {
      StreamSteps.<Map<Integer, Integer>>as(container).putAll(map);
    } else {
      StreamSteps.<Collection<Integer>>as(container).addAll(map.values());
    }
    return container;
  }

  /** These came with JDK 21. */
  private static List<Object> reversedViewsOf(Object container)
      throws ReflectiveOperationException {
    List<Object> views = new ArrayList<>();
    for (Class<?> kind : container instanceof Map ? SEQUENCED_MAPS : SEQUENCED) {
      if (kind.isInstance(container) && Runtime.version().feature() >= FIRST_JDK_WITH_REVERSED) {
        views.add(kind.getMethod("reversed").invoke(container));
      }
    }
    return views;
  }

  private static void addWithViews(Object container, List<Object> samples) {
    if (container instanceof NavigableMap) {
      NavigableMap<Integer, ?> sorted = StreamSteps.as(container);
      addViews(sorted.descendingMap(), samples);
      addViews(sorted.tailMap(COUNT / 2), samples);
    } else if (container instanceof List<?> list) {
      samples.add(list.subList(list.size() / 2, list.size()));
    }
    if (container instanceof Map<?, ?> map) {
      addViews(map, samples);
    } else {
      samples.add(container);
    }
  }

  private static void addViews(Map<?, ?> map, List<Object> samples) {
    samples.addAll(List.of(map.keySet(), map.values(), map.entrySet()));
  }
}
