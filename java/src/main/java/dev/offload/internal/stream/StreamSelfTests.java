package dev.offload.internal.stream;

import dev.offload.internal.config.SelfTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinTask;
import org.jspecify.annotations.Nullable;

/**
 * Has a test for each source, stage, terminal and collector that a program's streams use. So a
 * program pays only for those, and one that fails leaves the others alone. Each method returns why
 * its part stays on the JVM, or null.
 */
final class StreamSelfTests {
  /** It asks for no tests. */
  private final StreamReader reader;

  // By classes of the JDK only.
  private final Map<Object, SelfTest> tests = new ConcurrentHashMap<>();

  StreamSelfTests(StreamReader reader) {
    this.reader = reader;
  }

  @Nullable String ofSource(Object spliterator) {
    if (!JdkFields.isOfJdk(spliterator)) {
      return null;
    }
    Class<?> type = spliterator.getClass();
    SelfTest known = tests.get(type);
    return (known != null ? known : add(type, new SourceSelfTest(reader.sources, type))).failure();
  }

  /** The stage was read from an object of this class, and takes elements of type {@code from}. */
  @Nullable String ofStage(Class<?> type, Stage stage, char from) {
    List<Object> key = List.of(type, stage.kind(), from);
    SelfTest known = tests.get(key);
    return (known != null ? known : add(key, new StageSelfTest(reader, type, stage, from)))
        .failure();
  }

  @Nullable String ofTerminal(Terminal terminal, char type) {
    // The JDK sizes its leaves in another way for a pool's own worker.
    List<Object> key =
        List.of(terminal.operation, terminal.arity(), type, ForkJoinTask.inForkJoinPool());
    SelfTest known = tests.get(key);
    return (known != null ? known : add(key, new TerminalSelfTest(reader, terminal, type)))
        .failure();
  }

  @Nullable String ofAccumulator(Class<?> type) {
    SelfTest known = tests.get(type);
    return (known != null ? known : add(type, new CollectorSelfTest(reader.jdk, type))).failure();
  }

  private SelfTest add(Object key, SelfTest test) {
    SelfTest earlier = tests.putIfAbsent(key, test);
    return earlier == null ? test : earlier;
  }

  static String nameOf(char type) {
    return switch (type) {
      case 'I' -> "IntStream";
      case 'J' -> "LongStream";
      case 'D' -> "DoubleStream";
      default -> "Stream";
    };
  }
}
