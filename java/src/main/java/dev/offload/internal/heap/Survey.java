package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.util.Arrays;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The objects that some long arrays lead to. native/heap/heap_survey.hpp explains the methods that
 * the library calls, in their order.
 *
 * <p>An <i>entry</i> names a shared object: by its part and position, or if it is negative as one
 * of the <i>known</i> objects, which the library has found by itself.
 */
final class Survey implements Identities.Judge {
  private static final int POSITION_BITS = Integer.numberOfTrailingZeros(Batch.MOST);
  private static final int MOST_PARTS = Integer.MAX_VALUE >> POSITION_BITS;

  /** A misfit in these first batches is what a graph that is still being learnt always has. */
  private static final int FIRST_BATCHES = 64;

  private final Identities identities;
  private final Identities.Judge inAnyShape = new InAnyShape();
  final Findings findings = new Findings();
  final Keeper keeper = new Keeper(this);

  /** Set for a dry run. */
  @Nullable Shadows shadows;

  private final Shape[] shapes;
  private final Target[] targets;
  private final boolean learns;

  private final @Nullable Object[] known;
  private final int[] knownClassIds;
  private long[] knownAddresses;

  // Changed under this object's lock.
  private volatile Part[] parts = new Part[16];
  private int partCount;

  // A batch takes less time than to wake a thread that has waited for a lock.
  private final Queue<Batch> pending = new ConcurrentLinkedQueue<>();
  private final Deque<Surveyor> idle = new ConcurrentLinkedDeque<>();
  private final AtomicInteger visited = new AtomicInteger();

  Survey(int shapes, int targets, int known, long expectedShared, boolean learns) {
    identities = new Identities(known + expectedShared);
    this.shapes = new Shape[shapes];
    this.targets = new Target[targets];
    this.known = new Object[known];
    this.learns = learns;
    knownClassIds = new int[known];
    knownAddresses = new long[known];
    for (int id = 0; id < targets; id++) {
      this.targets[id] = new Target(id);
    }
  }

  Findings findings() {
    return findings;
  }

  int shapeCount() {
    return shapes.length;
  }

  Shape shape(int id) {
    return shapes[id];
  }

  /** For when no more are added, as is the next. */
  int partCount() {
    return partCount;
  }

  Part part(int id) {
    return parts[id];
  }

  private @Nullable Target target(int id) {
    return id < 0 ? null : targets[id];
  }

  void addShape(
      int id,
      Class<?> type,
      int classId,
      int width,
      int leastBytes,
      int longestCopied,
      boolean hasIdentity,
      int elements) {
    shapes[id] =
        new Shape(
            id, type, classId, width, leastBytes, longestCopied, hasIdentity, target(elements));
  }

  /** Lets a kernel load its rows 16 bytes at a time. It precedes {@link #allow}. */
  void alignForWideLoads(int shape) {
    shapes[shape].alignment = Refs.BYTES;
  }

  /** A null name stands for the identity hash. */
  void addMember(
      int shape,
      Class<?> owner,
      @Nullable String name,
      int offset,
      int width,
      int target,
      boolean isRead,
      boolean isWritten) {
    long heapOffset = name == null ? Member.IDENTITY_HASH : RAW.objectFieldOffset(owner, name);
    shapes[shape].add(new Member(heapOffset, offset, width, target(target)), isRead, isWritten);
  }

  /** A negative shape stands for null. */
  void allow(int id, int shape) {
    Target target = targets[id];
    if (shape < 0) {
      target.allowsNull = true;
      return;
    } else if (shapes[shape] == null) {
      return; // Its class has been unloaded.
    }
    target.shapes = Arrays.copyOf(target.shapes, target.shapes.length + 1);
    target.shapes[target.shapes.length - 1] = shapes[shape];
    if (shapes[shape].isArray && shapes[shape].isLeaf()) {
      target.rows = shapes[shape];
    }
    target.alignment = Math.max(target.alignment, shapes[shape].alignment);
  }

  void addKnown(int index, Object object, int classId) {
    known[index] = object;
    knownClassIds[index] = classId;
    identities.enter(Identities.hashOf(object), object, null, this, ~index);
  }

  void forgetKnown() {
    Arrays.fill(known, null);
  }

  int addTable(Object[] array, int shape, int from, int to) {
    Table table = register(new Table(array, shapes[shape], from, to));
    putOffBatches(table);
    return table.id;
  }

  /** For an array that has been met on the way. */
  synchronized int enterTable(Object[] array, Shape shape, int hash) {
    int entry = enter(hash, array, shape, Identities.ABSENT);
    if (entry != Identities.ABSENT) {
      return entry;
    }
    Table table = register(new Table(array, shape, 0, array.length));
    putOffBatches(table);
    return enter(hash, array, shape, entryOf(table, 0));
  }

  private void putOffBatches(Table table) {
    for (Elements batch : table.batches) {
      putOff(register(batch));
    }
  }

  synchronized <P extends Part> P register(P part) {
    if (partCount == MOST_PARTS) {
      throw new OutOfMemoryError("too many objects");
    } else if (partCount == parts.length) {
      parts = Arrays.copyOf(parts, 2 * partCount);
    }
    part.id = partCount;
    parts[partCount++] = part;
    return part;
  }

  void putOff(Batch batch) {
    pending.add(batch);
  }

  int pending() {
    return pending.size();
  }

  boolean isWarm() {
    return Rehearsal.hasEnded();
  }

  void visitNext() {
    if (findings.hasMisfit && (!learns || visited.get() < FIRST_BATCHES)) {
      pending.clear();
    }
    Batch batch = pending.poll();
    if (batch == null) {
      return;
    }
    visited.incrementAndGet();
    Surveyor surveyor = idle.pollLast();
    if (surveyor == null) {
      surveyor = new Surveyor(this, shapes.length);
    }
    surveyor.visit(batch);
    idle.add(surveyor);
  }

  static int entryOf(Part part, int position) {
    return (part.id + 1) << POSITION_BITS | position;
  }

  /** {@link Identities#ABSENT} unless the survey has met the object in that shape. */
  int entryOf(Object object, Shape shape) {
    int hash = Identities.hashOf(object);
    int entry = identities.enter(hash, object, shape, this, Identities.ABSENT);
    boolean fits =
        entry < 0 ? findings.hasMet(~entry, shape) : entry > 0 && holder(entry).shape() == shape;
    return fits ? entry : Identities.ABSENT;
  }

  /** {@link Identities#ABSENT} for a known object too. */
  int entryInAnyShape(Object object) {
    return identities.enter(Identities.hashOf(object), object, null, inAnyShape, Identities.ABSENT);
  }

  private final class InAnyShape implements Identities.Judge {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean serves(int entry, Object object, @Nullable Shape shape) {
      return entry > 0 && holder(entry).object(entry & (Batch.MOST - 1)) == object;
    }
  }

  Shape shapeOf(int entry) {
    return holder(entry).shape();
  }

  void checkPlace(int entry, Object object, Tracer tracer) {
    holder(entry).checkPlace(entry & (Batch.MOST - 1), object, tracer);
  }

  private Shared holder(int entry) {
    return (Shared) parts[(entry >> POSITION_BITS) - 1];
  }

  /** An object without an identity may lie on the card once in each shape. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean serves(int entry, Object object, @Nullable Shape shape) {
    if (entry < 0 || shape == null) {
      return entry < 0 && known[~entry] == object;
    }
    Shared holder = holder(entry);
    return holder.object(entry & (Batch.MOST - 1)) == object
        && (holder.shape() == shape || (holder.shape().hasIdentity && shape.hasIdentity));
  }

  /** As {@link Identities#enter}. */
  int enter(int hash, Object object, Shape shape, int offered) {
    int entry = identities.enter(hash, object, shape, this, offered);
    if (entry < 0) {
      findings.noteMeeting(~entry, shape);
    } else if (entry != offered && holder(entry).shape() != shape) {
      findings.noteConflict(holder(entry).shape(), shape);
    }
    return entry;
  }

  long addressOf(int entry) {
    return entry < 0 ? knownAddresses[~entry] : holder(entry).addressOf(entry & (Batch.MOST - 1));
  }

  int classIdOf(int entry) {
    return entry < 0 ? knownClassIds[~entry] : holder(entry).shape().classId;
  }

  /** Gives four numbers for each part, as HeapSurvey::Part has them. */
  synchronized long[] parts() {
    idle.clear();
    long[] facts = new long[4 * partCount];
    for (int id = 0; id < partCount; id++) {
      Part part = parts[id];
      facts[4 * id] = part.bytes();
      facts[4 * id + 1] = part instanceof Batch batch ? batch.objects : 1;
      facts[4 * id + 2] = part.overhead();
      facts[4 * id + 3] = part instanceof Shared shared ? shared.shape().id : -1;
    }
    return facts;
  }

  void locate(long[] ofParts, long[] ofKnown) {
    for (int id = 0; id < ofParts.length; id++) {
      parts[id].address = ofParts[id];
    }
    knownAddresses = ofKnown;
  }

  /** Returns false if the objects are no longer as they were found. */
  boolean fill(int id, long offset, long bytes, long address) {
    Filler filler = new Filler(this, parts[id], offset, offset + bytes, address);
    parts[id].fill(filler);
    return !filler.failed;
  }

  /**
   * Each run is three longs in native memory: an offset, a length, and the address of the bytes.
   */
  void scatter(int id, long runs, int count, @Nullable Decoder decoder) {
    Shared part = (Shared) parts[id];
    for (int run = 0, hint = -1; run < count; run++, runs += 3 * Long.BYTES) {
      long from = RAW.getLong(null, runs);
      long to = from + RAW.getLong(null, runs + Long.BYTES);
      long origin = RAW.getLong(null, runs + 2 * Long.BYTES) - from;
      hint = part.scatter(this, from, to, origin, decoder, hint);
    }
  }

  /** What takes a kernel's writes to the object. */
  Object targetOf(Object object) {
    return shadows == null ? object : shadows.of(object);
  }

  /** An owner is a part's id, or a known object's entry. */
  long addressOfOwner(int owner) {
    return owner < 0 ? knownAddresses[~owner] : parts[owner].address;
  }

  @Nullable Object objectAt(int owner, long offset, int classId) {
    return owner >= 0 ? parts[owner].objectAt(offset, classId) : offset == 0 ? known[~owner] : null;
  }
}
