package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Shared objects of one shape, which one thread has been the first to meet, and their trees. */
final class Bodies extends Batch implements Shared {
  private static final int FIRST_ROOM = 16;

  /** A reference and a start, in arrays that double. */
  private static final int BYTES_FOR_EACH = 24;

  private final Shape shape;

  /** Other threads look at those that have been entered among the identities. */
  private volatile Object[] members = new Object[FIRST_ROOM];

  private long[] starts = new long[FIRST_ROOM + 1];
  private int added;

  // These take the members' place after letGo.
  private WeakReference<?> @Nullable [] weakMembers;
  private long[] heapAddresses = {};

  Bodies(Shape shape) {
    this.shape = shape;
  }

  boolean isFull() {
    return added == MOST;
  }

  boolean isSurveyed() {
    return count == added;
  }

  /** Puts the object where the next one goes, and returns that position. */
  int offer(Object object) {
    Object[] all = members;
    if (added == all.length) {
      members = all = Arrays.copyOf(all, 2 * added);
      starts = Arrays.copyOf(starts, 2 * added + 1);
    }
    all[added] = object;
    return added;
  }

  void keepOffered() {
    added++;
  }

  @Override
  void survey(Surveyor surveyor) {
    while (count < added) {
      long end = walk(count, surveyor); // It may add more, and replace the arrays.
      starts[++count] = end;
    }
  }

  @Override
  long walk(int position, TreeWalk walk) {
    Object object = object(position);
    if (object == null) {
      return -1;
    }
    long end = walk.walk(object, shape, shape.lengthOf(object), starts[position]);
    return TreeWalk.align(end, shape.alignment);
  }

  @Override
  long startOf(int position) {
    return starts[position];
  }

  @Override
  void fill(Filler filler) {
    for (int at = positionAt(filler.from); at < count && starts[at] < filler.to; at++) {
      filler.require(walk(at, filler) == starts[at + 1]);
    }
  }

  @Override
  void trace(Tracer tracer) {
    for (int at = positionAt(tracer.from); at < count && starts[at] < tracer.to; at++) {
      Object object = object(at);
      if (object == null) {
        tracer.require(false);
        return;
      }
      checkPlace(at, object, tracer);
      if (shape.isArray && !shape.holdsReferences()) {
        long start = Math.max(tracer.from - starts[at], 0);
        long end = Math.min(tracer.to - starts[at], shape.bytes(shape.lengthOf(object)));
        tracer.note(heapAddresses[at] + shape.arrayBase + start, Math.max(end - start, 0));
      } else {
        tracer.trace(object, shape);
      }
    }
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public int members() {
    return added;
  }

  @Override
  public @Nullable Object object(int position) {
    return weakMembers == null ? members[position] : weakMembers[position].get();
  }

  @Override
  public void letGo(@Nullable Addresses addresses) {
    WeakReference<?>[] weak = new WeakReference<?>[added];
    heapAddresses = new long[addresses == null ? 0 : added];
    for (int position = 0; position < added; position++) {
      weak[position] = new WeakReference<>(members[position]);
      if (addresses != null) {
        heapAddresses[position] = addresses.of(members[position]);
      }
    }
    weakMembers = weak;
    members = new Object[0];
  }

  @Override
  public void checkPlace(int position, Object object, Tracer tracer) {
    long now = tracer.addressOf(object);
    if (now != heapAddresses[position]) {
      heapAddresses[position] = now;
      tracer.noteMoved(addressOf(position), address + starts[position + 1]);
    }
  }

  @Override
  public long addressOf(int position) {
    return address + starts[position];
  }

  @Override
  public int scatter(
      Survey survey, long from, long to, long origin, @Nullable Decoder decoder, int hint) {
    int position = hint < 0 ? positionAt(from) : hint;
    while (starts[position + 1] <= from) {
      position++;
    }
    for (int at = position; at < count && starts[at] < to; at++) {
      long start = starts[at];
      Object object = object(at);
      if (object != null && decoder == null) {
        object = survey.targetOf(object); // A decoder finds its own.
      }
      if (object != null && shape.isArray) {
        scatterElements(object, from - start, to - start, origin + start, decoder);
      } else if (object != null) {
        scatterFields(object, from - start, to - start, origin + start, decoder);
      }
    }
    return position;
  }

  private void scatterElements(
      Object array, long from, long to, long origin, @Nullable Decoder decoder) {
    long start = Math.max(from, 0);
    long bytes = Math.min(to, (long) shape.lengthOf(array) * shape.width) - start;
    if (bytes <= 0 || shape.holdsReferences() != (decoder != null)) {
      return;
    } else if (decoder != null) {
      decoder.deferElements((Object[]) array, start, bytes, origin + start);
    } else if (bytes == shape.width) {
      RAW.copyValue(null, origin + start, array, shape.arrayBase + start, shape.width);
    } else {
      RAW.copyMemory(null, origin + start, array, shape.arrayBase + start, bytes);
    }
  }

  private void scatterFields(
      Object object, long from, long to, long origin, @Nullable Decoder decoder) {
    for (Member member : shape.written) {
      int offset = member.offset();
      if (offset < from || offset >= to || member.isReference() != (decoder != null)) {
        continue;
      }
      if (decoder != null) {
        decoder.deferField(object, member.heapOffset(), origin + offset);
      } else {
        RAW.copyValue(null, origin + offset, object, member.heapOffset(), member.width());
      }
    }
  }

  @Override
  long overhead() {
    return (long) added * BYTES_FOR_EACH;
  }
}
