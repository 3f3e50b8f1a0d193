package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.stream.Stage.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Collector;
import java.util.stream.StreamSupport;

/**
 * The end of a stream, which the JDK runs on an array of what has come through the rest.
 *
 * @param characteristics of those elements
 */
record Tail(int characteristics, List<Stage> stages, Terminal terminal) {
  /** The array is the tail's to change. */
  Object run(Object array) {
    boolean toArray = terminal.operation == Operation.TO_ARRAY && terminal.arity() == 0;
    if (toArray && stages.isEmpty()) {
      return array;
    } else if (toArray
        && stages.size() == 1
        && stages.get(0).kind() == Kind.SORTED
        && sort(array)) {
      return array;
    }
    return terminal.runPastHook(Call.ofThisThread(), addTo(open(array, true)));
  }

  Object open(Object array, boolean parallel) {
    if (array instanceof int[] ints) {
      return StreamSupport.intStream(Spliterators.spliterator(ints, characteristics), parallel);
    } else if (array instanceof long[] longs) {
      return StreamSupport.longStream(Spliterators.spliterator(longs, characteristics), parallel);
    } else if (array instanceof double[] doubles) {
      return StreamSupport.doubleStream(
          Spliterators.spliterator(doubles, characteristics), parallel);
    }
    return StreamSupport.stream(
        Spliterators.spliterator((Object[]) array, characteristics), parallel);
  }

  /** Returns the stream with the tail's stages. */
  Object addTo(Object stream) {
    for (Stage stage : stages) {
      stream = stage.addTo(stream);
    }
    return stream;
  }

  /** As the JDK's parallel streams do, but with no copy. Returns false for objects. */
  private static boolean sort(Object array) {
    if (array instanceof int[] ints) {
      Arrays.parallelSort(ints);
    } else if (array instanceof long[] longs) {
      Arrays.parallelSort(longs);
    } else if (array instanceof double[] doubles) {
      Arrays.parallelSort(doubles);
    }
    return !(array instanceof Object[]);
  }

  /**
   * Whether the JDK would run a function of the user's here on one element before the stream's head
   * gives the next.
   */
  boolean takesTurnsWithHead(boolean terminalHasOne) {
    for (Stage stage : stages) {
      if (stage.isBarrier() || stage.userFunction() != null) {
        return !stage.isBarrier();
      }
    }
    return terminalHasOne;
  }

  /** Whether it might hash or compare an element there, with no function of the user's. */
  boolean looksAtElementsInTurn() {
    for (Stage stage : stages) {
      if (stage.kind() != Kind.DISTINCT && stage.isBarrier()) {
        return false;
      } else if (stage.kind() == Kind.DISTINCT || stage.function() != null) {
        return true;
      }
    }
    Object function = terminal.function();
    return function instanceof Collector<?, ?, ?> collector
        ? Collecting.mayLookAtElements(collector.accumulator())
        : function != null;
  }

  /**
   * Whether the JDK would run none of the user's functions here after the stream's head has ended.
   */
  boolean endsWithHead() {
    for (Stage stage : stages) {
      if (stage.isBarrier()) {
        return false;
      }
    }
    return terminal.operation != Operation.COLLECT;
  }

  /** Whether it has a function of the user's other than a comparator. */
  boolean mayHaveEffects() {
    for (Stage stage : stages) {
      if (stage.userFunction() != null && stage.kind() != Kind.SORTED) {
        return true;
      }
    }
    boolean compares = terminal.operation == Operation.MIN || terminal.operation == Operation.MAX;
    return terminal.function() != null && !compares;
  }

  /** Whether the JDK leaves open which elements it gives. */
  boolean mayGiveAnyElements() {
    boolean isOrdered = (characteristics & Spliterator.ORDERED) != 0;
    for (Stage stage : stages) {
      if (!isOrdered && !stage.kind().isStateless() && stage.kind() != Kind.SORTED) {
        return true;
      }
      isOrdered = (stage.characteristics() & Spliterator.ORDERED) != 0;
    }
    return terminal.operation == Operation.FIND_ANY || (terminal.finds() && !isOrdered);
  }

  boolean mayStopEarly() {
    boolean hasLimit = false;
    for (Stage stage : stages) {
      hasLimit |= stage.kind() == Kind.SLICE && stage.limit() >= 0;
    }
    return hasLimit || terminal.finds() || terminal.matches();
  }

  /** The operation at which the JDK takes over, past any boxing. */
  String start() {
    for (Stage stage : stages) {
      if (stage.kind() != Kind.MAP || stage.userFunction() != null) {
        return stage.kind().label;
      }
    }
    return terminal.operation.label;
  }
}
