package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.stream.Reducers.Reducing;
import dev.offload.internal.stream.Reducers.Total;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.stream.BaseStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the few objects that can be among the first of {@code sorted().limit()}, in encounter
 * order. A kernel gives only each stretch's <i>leader</i>, its first in the comparator's order. The
 * k-th leader bounds the wanted objects, so the JVM makes those of about k stretches again.
 *
 * <p>A container is a list of {@link Made} and {@link Stretches}.
 */
final class Shortlist extends Reducer {
  private static final String TIES = "too many objects tie for the first places";

  /** By the JVM's workers. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Made(@Nullable Object[] objects) {}

  /** Of a kernel, over these positions of the call. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Stretches(@Nullable Object[] totals, long from, long to) {
    Total total(int stretch) {
      return (Total) Objects.requireNonNull(totals[stretch]);
    }

    /** The library's stretches are the shortest of which so many cover the positions. */
    LongStream positionsOf(int stretch) {
      long length = (to - from - 1) / totals.length + 1;
      long start = from + stretch * length;
      return LongStream.range(start, Math.min(start + length, to));
    }
  }

  private final Reducing leading;
  private final Comparator<@Nullable Object> order;
  private final Ordering ordering;
  private final int wanted;
  private final StreamSource source;
  private final Pipeline steps;
  private final Site site;

  Shortlist(
      Comparator<@Nullable Object> order,
      Ordering ordering,
      int wanted,
      StreamSource source,
      Pipeline steps,
      Site site) {
    leading = new Reducing(BinaryOperator.minBy(order));
    this.order = order;
    this.ordering = ordering;
    this.wanted = wanted;
    this.source = source;
    this.steps = steps;
    this.site = site;
  }

  /** The compiler knows this method by its name, and refuses code that cannot be run twice. */
  static void markRunAgain() {}

  @Override
  Object add(@Nullable Object container, Object stream) {
    markRunAgain();
    return leading.add(container, stream);
  }

  @Override
  Object addOnJvm(@Nullable Object container, Object stream) {
    List<Object> parts = container == null ? new ArrayList<>() : StreamSteps.as(container);
    parts.add(new Made((Object[]) StreamSteps.toArray(stream)));
    return parts;
  }

  @Override
  Object ofStretches(@Nullable Object[] containers, long from, long to) {
    return new ArrayList<Object>(List.of(new Stretches(containers, from, to)));
  }

  @Override
  Object merge(Object left, Object right) {
    StreamSteps.<List<Object>>as(left).addAll(StreamSteps.as(right));
    return left;
  }

  @Override
  boolean dependsOnCuts() {
    return false;
  }

  @Override
  Object finish(@Nullable Object container) {
    List<?> parts = (List<?>) Objects.requireNonNull(container);
    if (parts.stream().allMatch(Made.class::isInstance)) {
      return gather(parts, null);
    }
    long start = System.nanoTime();
    Total bound = boundOf(parts);
    if (bound != null && !ordering.isConsistentOn(bound.value)) {
      return giveUp(parts, "a key has no order of the JDK's", start);
    }
    List<Made> made = List.of(new Made(gather(parts, bound)));
    if (bound == null) {
      return made.get(0).objects;
    }
    // Where the first objects are neighbours, the leaders' bound leaves far too many.
    Object[] few = gather(made, boundOf(made));
    // The JDK's order of more ties depends on all the other objects.
    if (few.length > Ordering.ALWAYS_STABLE) {
      return giveUp(parts, TIES, start);
    } else if (few.length > Tuning.MOST_SHORTLISTED) {
      site.noteRefusal(TIES, System.nanoTime() - start);
    }
    return few;
  }

  private Object[] giveUp(List<?> parts, String problem, long start) {
    Object[] all = gather(parts, null);
    site.noteRefusal(problem, System.nanoTime() - start);
    return all;
  }

  /** No wanted object comes after this. Null if there are no more than those. */
  private @Nullable Total boundOf(List<?> parts) {
    List<@Nullable Object> first = new ArrayList<>();
    for (Object part : parts) {
      if (part instanceof Made made) {
        for (Object object : made.objects) {
          admit(first, object);
        }
      } else if (part instanceof Stretches stretches) {
        for (int stretch = 0; stretch < stretches.totals.length; stretch++) {
          if (stretches.total(stretch).isSet) {
            admit(first, stretches.total(stretch).value);
          }
        }
      }
    }
    return first.size() <= wanted ? null : Total.of(first.get(wanted - 1));
  }

  /** Keeps one more than are wanted. */
  private void admit(List<@Nullable Object> first, @Nullable Object object) {
    if (first.size() > wanted) {
      if (order.compare(object, first.get(wanted)) >= 0) {
        return;
      }
      first.remove(wanted);
    }
    int place = Collections.binarySearch(first, object, order);
    first.add(place < 0 ? ~place : place, object);
  }

  private boolean isWithin(@Nullable Total bound, @Nullable Object object) {
    return bound == null || order.compare(object, bound.value) <= 0;
  }

  private Object[] gather(List<?> parts, @Nullable Total bound) {
    List<@Nullable Object> all = new ArrayList<>();
    for (Object part : parts) {
      @Nullable Object[] objects =
          part instanceof Made made ? made.objects : makeAgain((Stretches) part, bound);
      if (bound == null) {
        all.addAll(Arrays.asList(objects));
        continue;
      }
      for (Object object : objects) {
        if (isWithin(bound, object)) {
          all.add(object);
        }
      }
    }
    return all.toArray();
  }

  private @Nullable Object[] makeAgain(Stretches stretches, @Nullable Total bound) {
    LongStream.Builder positions = LongStream.builder();
    for (int stretch = 0; stretch < stretches.totals.length; stretch++) {
      Total leader = stretches.total(stretch);
      if (leader.isSet && isWithin(bound, leader.value)) {
        stretches.positionsOf(stretch).forEach(positions);
      }
    }
    Object picked =
        StreamSteps.pick(source.array, steps.sourceType, steps.first, positions.build().toArray());
    BaseStream<?, ?> stream =
        StreamSteps.as(StreamSteps.addAll(picked, steps, steps.intermediateSteps() + 1));
    return (Object[])
        new Terminal(Operation.TO_ARRAY)
            .runPastHook(Call.ofThisThread(), steps.onOneThread ? stream : stream.parallel());
  }
}
