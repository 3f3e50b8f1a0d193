package dev.offload.internal.stream;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import dev.offload.internal.stream.Stage.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shows that one class of stages is what {@link StreamReader} takes it for. A new operation that
 * takes a predicate would otherwise pass for a filter.
 */
final class StageSelfTest extends SelfTest {
  private static final int COUNT = 30;

  private final StreamReader reader;
  private final Class<?> type;
  private final Kind kind;
  private final char from;
  private final char to;

  StageSelfTest(StreamReader reader, Class<?> type, Stage seen, char from) {
    super(String.join("", "the stage ", type.getName(), " as ", seen.kind().label));
    this.reader = reader;
    this.type = type;
    this.from = from;
    kind = seen.kind();
    to = seen.type();
  }

  @Override
  protected void run() throws ReflectiveOperationException, UnknownJdkException {
    requireNoFieldsBut(
        type,
        "this$0 val$mapper val$predicate val$action val$skip val$limit val$normalizedLimit"
            + " comparator isNaturalSort");
    switch (kind) {
      case MAP -> check(new Samples.Successor(), 0, 0);
      case FILTER -> check(Samples.keeping(from), 0, 0);
      case PEEK -> check(new Samples.Tally(), 0, 0);
      case FLAT_MAP -> check(Samples.mirroring(from, to), 0, 0);
      case SLICE -> {
        check(null, 2, -1);
        check(null, 0, 5);
      }
      default -> check(null, 0, 0);
    }
    if (kind == Kind.SORTED && from == 'L') {
      check(Collections.reverseOrder(), 0, 0);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void check(@Nullable Object function, long skip, long limit)
      throws ReflectiveOperationException, UnknownJdkException {
    double[] numbers = Samples.numbers(COUNT);
    Stage stage = new Stage(kind, to, function, null, skip, limit, 0);
    Object stream = stage.addTo(Samples.stream(from, numbers));
    require(stream.getClass() == type, "that method makes another");
    PipelineSelfTest.requireNoInheritedFields(stream);
    Stage read = reader.stageOf(stream);
    require(
        read != null
            && read.kind() == kind
            && read.function() == function
            && read.skip() == skip
            && read.limit() == limit,
        "its fields hold other values");
    List<Double> input = Samples.numbersIn(numbers);
    require(
        Samples.numbersIn(StreamSteps.toArray(stream)).equals(expected(stage, input))
            && (!(function instanceof Samples.Tally seen) || seen.numbers.equals(input)),
        "it gives other elements");
  }

  private static List<Double> expected(Stage stage, List<Double> input) {
    List<Double> all = new ArrayList<>();
    for (double number : input) {
      if (stage.kind() != Kind.FILTER || Samples.isKept(number)) {
        all.add(stage.kind() == Kind.MAP ? number + 1 : number);
      }
      if (stage.kind() == Kind.FLAT_MAP) {
        all.add(0.0 - number);
      }
    }
    if (stage.kind() == Kind.SORTED) {
      all.sort(stage.function() == null ? null : Collections.reverseOrder());
    } else if (stage.kind() == Kind.SLICE) {
      return all.subList((int) stage.skip(), stage.limit() < 0 ? COUNT : (int) stage.limit());
    }
    return stage.kind() == Kind.DISTINCT ? new ArrayList<>(new LinkedHashSet<>(all)) : all;
  }
}
