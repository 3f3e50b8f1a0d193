package dev.offload.internal.substitutes;

import dev.offload.internal.bridge.NativeRuntime;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the stand-ins for streams share. A source pushes its elements through the steps, so that
 * once all is inlined, a stream is its source's loop. It runs in one thread, in order, and as
 * lazily as the JDK's.
 */
abstract class Flow {
  // As the JDK's flags, which decide whether it runs a step at all.
  static final int SIZED = 1;
  static final int DISTINCT = 2;
  static final int SORTED = 4;

  // With such a step the JDK may run more than is asked for. The element is then left to it.
  private static final int SORTS = 8;
  private static final int FLATTENS = 16;

  interface Sink {
    /** Returns whether it wants more. */
    boolean accept(Element element);
  }

  interface Source {
    /** Returns whether the sink would take more. */
    boolean drive(Sink sink);
  }

  /** What all the steps of one stream share. It is known only once the terminal has begun. */
  static final class Run {
    /** Some step may end it early, so that the JDK takes its inner streams element by element. */
    boolean mayStop;
  }

  /** Whatever goes into a stream. {@code checkSize} throws if the source has changed since. */
  record Feed(Source source, int flags, long size, Runnable checkSize, Run run) {
    Feed(Source source, int flags, long size) {
      this(source, flags, size, () -> {}, new Run());
    }

    Feed mayStop() {
      run.mayStop = true;
      return this;
    }

    /** What comes out of a further step. */
    Feed then(Source next, int nextFlags, long nextSize) {
      return new Feed(next, nextFlags | (flags & (SORTS | FLATTENS)), nextSize, checkSize, run);
    }

    /** For a source that the lambda can change, and that the JDK would bind only later. */
    Feed whileUnchanged(BooleanSupplier isUnchanged) {
      Runnable check = () -> require(isUnchanged.getAsBoolean());
      Source checked =
          sink -> {
            check.run();
            boolean wantsMore = source.drive(sink);
            check.run();
            return wantsMore;
          };
      return new Feed(checked, flags, size, check, run);
    }

    /**
     * As through the JDK's spliterator. For a stream that may stop, that runs all that one source
     * element leads to before it passes anything on.
     */
    boolean pull(Sink sink, Run outer) {
      require(!outer.mayStop || !has(SORTS | FLATTENS));
      run.mayStop |= outer.mayStop;
      return source.drive(sink);
    }

    boolean has(int flag) {
      return (flags & flag) != 0;
    }

    static Feed ofIndices(int from, int to, int flags, IntFunction<Element> at) {
      return new Feed(
          sink -> {
            for (int index = from; index < to; index++) {
              if (!sink.accept(at.apply(index))) {
                return false;
              }
            }
            return true;
          },
          flags | SIZED,
          Math.max((long) to - from, 0));
    }

    static Feed ofPart(int from, int to, int length, IntFunction<Element> at) {
      if (from < 0 || from > to || to > length) {
        throw new IndexOutOfBoundsException();
      }
      return ofIndices(from, to, 0, at);
    }

    static Feed iterating(Element seed, Predicate<Element> goesOn, UnaryOperator<Element> next) {
      return new Feed(
          sink -> {
            for (Element element = seed; goesOn.test(element); element = next.apply(element)) {
              if (!sink.accept(element)) {
                return false;
              }
            }
            return true;
          },
          0,
          0);
    }

    static Feed generating(Supplier<Element> next) {
      return new Feed(
          sink -> {
            while (true) {
              if (!sink.accept(next.get())) {
                return false;
              }
            }
          },
          0,
          0);
    }

    static Feed joining(Object one, Object other) {
      Feed first = ((Flow) one).take();
      Feed second = ((Flow) other).take();
      first.checkSize.run();
      second.checkSize.run();
      long size = first.size + second.size;
      Run run = new Run();
      return new Feed(
          sink -> first.pull(sink, run) && second.pull(sink, run),
          size < 0 ? 0 : first.flags & second.flags & SIZED,
          size,
          () -> {},
          run);
    }
  }

  private final Feed feed;
  private boolean used;

  Flow(Feed feed) {
    this.feed = feed;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalStateException();
    }
  }

  /** A stream of the same kind. */
  abstract Flow with(Feed next);

  final Feed take() {
    require(!used);
    used = true;
    return feed;
  }

  /** The JDK rejects a null function even if there is no element. */
  final Feed take(Object function) {
    Objects.requireNonNull(function);
    return take();
  }

  final Feed mapped(Object function, int keptFlags, UnaryOperator<Element> step) {
    Feed in = take(function);
    return in.then(
        sink -> in.source.drive(element -> sink.accept(step.apply(element))),
        in.flags & keptFlags,
        in.size);
  }

  final Feed mapped(Object function, UnaryOperator<Element> step) {
    return mapped(function, SIZED, step);
  }

  final Flow peeked(Object function, Consumer<Element> action) {
    return with(
        mapped(
            function,
            ~0,
            element -> {
              action.accept(element);
              return element;
            }));
  }

  final Feed flatMapped(Object function, Function<Element, @Nullable Object> step) {
    Feed in = take(function);
    return in.then(
        sink ->
            in.source.drive(
                element -> {
                  Flow inner = (Flow) step.apply(element);
                  if (inner == null) {
                    return true;
                  } else if (!NativeRuntime.LAZY_FLAT_MAP) {
                    return inner.take().pull(sink, in.run);
                  }
                  Feed feed = inner.take();
                  feed.run.mayStop |= in.run.mayStop;
                  return feed.source.drive(sink);
                }),
        FLATTENS,
        0);
  }

  final Flow filtered(Object function, Predicate<Element> test) {
    Feed in = take(function);
    return with(
        in.then(
            sink -> in.source.drive(element -> !test.test(element) || sink.accept(element)),
            in.flags & ~SIZED,
            0));
  }

  final Flow takenWhile(Object function, Predicate<Element> test) {
    Feed in = take(function).mayStop();
    Source source =
        sink -> {
          boolean[] wantsMore = {true};
          in.source.drive(
              element -> {
                if (!test.test(element)) {
                  return false;
                }
                wantsMore[0] = sink.accept(element);
                return wantsMore[0];
              });
          return wantsMore[0];
        };
    return with(in.then(source, in.flags & ~SIZED, 0));
  }

  final Flow droppedWhile(Object function, Predicate<Element> test) {
    boolean[] drops = {true};
    return filtered(
        function,
        element -> {
          drops[0] = drops[0] && test.test(element);
          return !drops[0];
        });
  }

  /** The JDK boxes primitives for this, and forgets their flags when it unboxes them. */
  final Flow distinctBy(boolean keepsFlags, Function<Element, @Nullable Object> key) {
    Feed in = feed;
    Set<@Nullable Object> seen = new HashSet<>();
    @Nullable Object[] last = {null};
    Predicate<Element> isNew =
        element -> {
          @Nullable Object own = key.apply(element);
          if (!in.has(SORTED)) {
            return seen.add(own);
          }
          // Of sorted elements the JDK compares only neighbours.
          Objects.requireNonNull(own);
          boolean differs = last[0] == null || !own.equals(last[0]);
          last[0] = differs ? own : last[0];
          return differs;
        };
    Feed kept = filtered(key, element -> in.has(DISTINCT) || isNew.test(element)).take();
    return with(kept.then(kept.source, keepsFlags ? kept.flags | DISTINCT : 0, 0));
  }

  /** {@code sort} takes all the elements of a stream, and gives them in order. */
  final Flow sortedBy(boolean naturally, UnaryOperator<Flow> sort) {
    Feed in = take();
    boolean isNeedless = naturally && in.has(SORTED);
    Source source =
        sink -> isNeedless ? in.source.drive(sink) : sort.apply(with(in)).take().source.drive(sink);
    int flags = naturally ? in.flags | SORTED : in.flags & ~SORTED;
    return with(in.then(source, isNeedless ? flags : flags | SORTS, in.size));
  }

  final void each(Object function, Consumer<Element> action) {
    take(function)
        .source
        .drive(
            element -> {
              action.accept(element);
              return true;
            });
  }

  final boolean all(Object function, Predicate<Element> test) {
    return take(function).mayStop().source.drive(test::test);
  }

  final @Nullable Element first() {
    @Nullable Element[] found = {null};
    take()
        .mayStop()
        .source
        .drive(
            element -> {
              found[0] = element;
              return false;
            });
    return found[0];
  }

  final Element folded(Object function, Element identity, BinaryOperator<Element> join) {
    Element[] all = {identity};
    each(function, element -> all[0] = join.apply(all[0], element));
    return all[0];
  }

  final @Nullable Element reduced(Object function, BinaryOperator<Element> join) {
    @Nullable Element[] all = {null};
    each(
        function,
        element -> {
          Element before = all[0];
          all[0] = before == null ? element : join.apply(before, element);
        });
    return all[0];
  }

  interface Put<A> {
    void put(A array, int index, Element element);
  }

  interface Resize<A> {
    A resize(A array, int length);
  }

  /** Gathers the elements in an array that {@code make} makes. */
  final <A> A gathered(IntFunction<A> make, Resize<A> resize, Put<A> put) {
    final class Gathering {
      int room = feed.has(SIZED) ? Math.toIntExact(feed.size) : 8;
      A array = make.apply(room);
      int count;
    }
    Gathering all = new Gathering();
    each(
        put,
        element -> {
          if (!feed.has(SIZED) && all.count == all.room) {
            all.room = Math.multiplyExact(all.room, 2);
            all.array = resize.resize(all.array, all.room);
          }
          put.put(all.array, all.count++, element);
        });
    return feed.has(SIZED) ? all.array : resize.resize(all.array, all.count);
  }

  final Flow limit(long most) {
    if (most < 0) {
      throw new IllegalArgumentException();
    }
    Feed in = take().mayStop();
    Source source =
        sink -> {
          long[] left = {most};
          boolean[] wantsMore = {true};
          require(most > 0 || !in.has(SORTS));
          if (most > 0) {
            in.source.drive(
                element -> {
                  wantsMore[0] = sink.accept(element);
                  return wantsMore[0] && --left[0] > 0;
                });
          }
          return wantsMore[0];
        };
    return with(in.then(source, in.flags, Math.min(in.size, most)));
  }

  final Flow skip(long count) {
    if (count < 0) {
      throw new IllegalArgumentException();
    }
    Feed in = take();
    long[] left = {count};
    return with(
        in.then(
            sink -> in.source.drive(element -> left[0]-- > 0 || sink.accept(element)),
            in.flags,
            Math.max(in.size - count, 0)));
  }

  final long count() {
    if (feed.has(SIZED)) {
      feed.checkSize.run();
      return take().size;
    }
    long[] count = {0};
    each(this, element -> count[0]++);
    return count[0];
  }

  final Flow sequential() {
    return this;
  }

  final Flow parallel() {
    return this;
  }

  final Flow unordered() {
    return this;
  }

  final void close() {
    used = true;
  }
}
