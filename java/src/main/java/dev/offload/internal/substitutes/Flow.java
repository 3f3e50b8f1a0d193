package dev.offload.internal.substitutes;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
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

  interface Sink {
    /** Returns whether it wants more. */
    boolean accept(Element element);
  }

  interface Source {
    /** Returns whether the sink would take more. */
    boolean drive(Sink sink);
  }

  /** Whatever goes into a stream. */
  record Feed(Source source, int flags, long size) {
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
      long size = first.size + second.size;
      return new Feed(
          sink -> first.source.drive(sink) && second.source.drive(sink),
          size < 0 ? 0 : first.flags & second.flags & SIZED,
          size);
    }
  }

  private final Feed feed;
  private boolean used;

  Flow(Feed feed) {
    this.feed = feed;
  }

  /** A stream of the same kind. */
  abstract Flow with(Feed next);

  final Feed take() {
    if (used) {
      throw new IllegalStateException();
    }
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
    return new Feed(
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
    return new Feed(
        sink ->
            in.source.drive(
                element -> {
                  Flow inner = (Flow) step.apply(element);
                  return inner == null || inner.take().source.drive(sink);
                }),
        0,
        0);
  }

  final Flow filtered(Object function, Predicate<Element> test) {
    Feed in = take(function);
    return with(
        new Feed(
            sink -> in.source.drive(element -> !test.test(element) || sink.accept(element)),
            in.flags & ~SIZED,
            0));
  }

  final Flow takenWhile(Object function, Predicate<Element> test) {
    Feed in = take(function);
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
    return with(new Feed(source, in.flags & ~SIZED, 0));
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

  final Flow distinctBy(Function<Element, @Nullable Object> key) {
    Feed in = feed;
    if (in.has(DISTINCT)) {
      return with(take());
    }
    Set<@Nullable Object> seen = new HashSet<>();
    // Of sorted elements the JDK compares only neighbours.
    Feed kept =
        filtered(
                key,
                element -> {
                  @Nullable Object own = key.apply(element);
                  if (in.has(SORTED) && !seen.contains(own)) {
                    seen.clear();
                  }
                  return seen.add(own);
                })
            .take();
    return with(new Feed(kept.source, kept.flags | DISTINCT, 0));
  }

  /** {@code sort} takes all the elements of a stream, and gives them in order. */
  final Flow sortedBy(boolean naturally, UnaryOperator<Flow> sort) {
    Feed in = take();
    Source source =
        sink ->
            (naturally && in.has(SORTED))
                ? in.source.drive(sink)
                : sort.apply(with(in)).take().source.drive(sink);
    return with(new Feed(source, naturally ? in.flags | SORTED : in.flags & ~SORTED, in.size));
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
    return take(function).source.drive(test::test);
  }

  final @Nullable Element first() {
    @Nullable Element[] found = {null};
    take()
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
    Feed in = take();
    Source source =
        sink -> {
          long[] left = {most};
          boolean[] wantsMore = {true};
          if (most > 0) {
            in.source.drive(
                element -> {
                  wantsMore[0] = sink.accept(element);
                  return wantsMore[0] && --left[0] > 0;
                });
          }
          return wantsMore[0];
        };
    return with(new Feed(source, in.flags, Math.min(in.size, most)));
  }

  final Flow skip(long count) {
    if (count < 0) {
      throw new IllegalArgumentException();
    }
    Feed in = take();
    long[] left = {count};
    return with(
        new Feed(
            sink -> in.source.drive(element -> left[0]-- > 0 || sink.accept(element)),
            in.flags,
            Math.max(in.size - count, 0)));
  }

  final long count() {
    if (feed.has(SIZED)) {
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
