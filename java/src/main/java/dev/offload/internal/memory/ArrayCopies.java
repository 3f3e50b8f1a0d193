package dev.offload.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.offload.DeviceArray;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Problem;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.Comparator;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a {@link DeviceArray}, on the card and in a mirror on the heap, and which of the
 * two is current.
 *
 * <p>Transfers move the whole array, though other threads may own parts of it. That is safe since
 * every finished {@code set} has gone up before a call can write on the card, and none finishes
 * until that call's results have come down. So a transfer gives those parts the values they had.
 */
public final class ArrayCopies {
  /** From {@link #tryAcquire}. */
  private static final long BUSY = -1;

  private static final AtomicLong MADE = new AtomicLong();

  public final ElementType type;
  public final int length;
  private final long rank = MADE.getAndIncrement();

  // Written under the lock. get and set read them without it, so that they cost no more than a
  // field: a thread that sees the mirror sees its elements, as it reaches them through the field.
  /** The mirror, while it is current. A thread that misses the change still finds its own there. */
  private @Nullable Object readable;

  private @Nullable WritePermit permit;

  /** Held through a transfer, and through a call that writes on the card. Taken before the lock. */
  private final ReentrantLock contents = new ReentrantLock(true);

  // The rest is guarded by the lock.
  private final Object lock = new Object();
  private @Nullable DeviceMemory memory;
  private @Nullable Object mirror;
  private boolean mirrorIsNewer;
  private int borrowers;
  private int callsInFlight;
  private boolean closed;

  private ArrayCopies(
      ElementType type, int length, Function<ArrayCopies, @Nullable DeviceMemory> allocator) {
    if (length < 0) {
      throw new NegativeArraySizeException(Integer.toString(length));
    }
    this.type = type;
    this.length = length;
    try {
      memory = allocator.apply(this);
    } finally {
      Reference.reachabilityFence(this);
    }
    if (memory == null) {
      readable = mirror();
    }
  }

  public static ArrayCopies zeros(ElementType type, int length) {
    return new ArrayCopies(type, length, owner -> DeviceMemory.allocate(owner, true));
  }

  public static ArrayCopies copyOf(Object array) {
    int length = Array.getLength(array);
    ArrayCopies copy =
        new ArrayCopies(
            ElementType.ofArray(array), length, owner -> DeviceMemory.allocate(owner, false));
    copy.write(array, 0, 0, length);
    return copy;
  }

  /** Takes over the native ResidentArray that a kernel has filled. */
  public static ArrayCopies adopt(ElementType type, int length, long address) {
    return new ArrayCopies(type, length, owner -> DeviceMemory.adopt(owner, address));
  }

  /** A call waits for its arrays in this order, so that no two calls wait for each other. */
  public static Comparator<ArrayCopies> waitingOrder() {
    return Comparator.comparingLong(array -> array.rank);
  }

  @Override
  public String toString() {
    String name = type.name();
    String rest = name.substring(1).toLowerCase(Locale.ROOT);
    return "DeviceArray.Of" + name.charAt(0) + rest + "[" + length + "]";
  }

  public boolean isOnDevice() {
    synchronized (lock) {
      return usableMemory() != null;
    }
  }

  /** Whether the JVM could read the elements with no transfer. */
  public boolean isMirrored() {
    return readable != null;
  }

  public void close() {
    synchronized (lock) {
      closed = true;
      revokePermit();
      readable = mirror = null;
      freeIfDue();
    }
  }

  public void checkOpen() {
    synchronized (lock) {
      if (closed) {
        throw new IllegalStateException(this + " is closed");
      }
    }
  }

  /**
   * Makes the device's copy current, and keeps it until this thread calls {@link #release}. A call
   * that writes keeps other writers and all transfers waiting. Returns the address of the native
   * ResidentArray; or 0, and holds nothing, if the array cannot be used on the GPU now.
   */
  @SuppressWarnings("LockNotBeforeTry") // A writer keeps it until it is released.
  public long acquire(boolean writes) {
    boolean keepsContents = false;
    contents.lock();
    try {
      synchronized (lock) {
        DeviceMemory device = usableMemory();
        if (device == null || borrowers > 0) {
          return 0;
        }
        revokePermit();
        if (mirrorIsNewer && copy(true, 0, mirror(), 0, length) != null) {
          return 0;
        }
        mirrorIsNewer = false;
        callsInFlight++;
        keepsContents = writes;
        return device.address;
      }
    } finally {
      if (!keepsContents) {
        contents.unlock();
      }
    }
  }

  /**
   * The same, but returns {@link #BUSY} rather than wait. A virtual thread that waited in native
   * code would keep its carrier from the thread that it waits for.
   */
  public long tryAcquire(boolean writes) {
    boolean mayTry = contents.isHeldByCurrentThread() || !contents.hasQueuedThreads();
    if (!mayTry || !contents.tryLock()) {
      return BUSY;
    }
    try {
      return acquire(writes);
    } finally {
      contents.unlock();
    }
  }

  /** Runs the action while no other thread can make the array busy. */
  public boolean alone(BooleanSupplier action) {
    contents.lock();
    try {
      return action.getAsBoolean();
    } finally {
      contents.unlock();
    }
  }

  /**
   * The call's work on the device must have ended. If it has not succeeded, a current mirror undoes
   * its writes.
   */
  public void release(boolean writes, boolean succeeded) {
    synchronized (lock) {
      if (writes && succeeded) {
        readable = null;
      } else if (writes) {
        mirrorIsNewer = readable != null;
      }
      if (writes) {
        contents.unlock();
      }
      callsInFlight--;
      freeIfDue();
    }
  }

  public Object forReading() {
    Object elements = readable;
    return elements != null ? elements : fetchForReading();
  }

  public WritePermit forWriting() {
    WritePermit current = permit;
    return current != null && !current.isRevoked() ? current : fetchForWriting(false);
  }

  /** Returns the mirror, to be written at will. No call gets the array until {@link #giveBack}. */
  public Object borrowMirror() {
    return fetchForWriting(true).elements;
  }

  /** Borrows the mirror for one action. */
  public void withMirror(Consumer<Object> action) {
    Object elements = borrowMirror();
    try {
      action.accept(elements);
    } finally {
      giveBack();
    }
  }

  public void giveBack() {
    synchronized (lock) {
      borrowers--;
    }
  }

  private Object fetchForReading() {
    contents.lock();
    try {
      synchronized (lock) {
        return fetch();
      }
    } finally {
      contents.unlock();
    }
  }

  private WritePermit fetchForWriting(boolean borrows) {
    contents.lock();
    try {
      synchronized (lock) {
        Object elements = fetch();
        mirrorIsNewer = true;
        if (permit == null) {
          permit = new WritePermit(elements, memory != null);
        }
        borrowers += borrows ? 1 : 0;
        return permit;
      }
    } finally {
      contents.unlock();
    }
  }

  /** The target is an array or a buffer of this type, as is the source of {@link #write}. */
  public void read(int index, Object target, int targetIndex, int count) {
    contents.lock();
    try {
      synchronized (lock) {
        checkOpen();
        if (readable != null) {
          Buffers.copy(readable, index, target, targetIndex, count);
        } else {
          download(index, target, targetIndex, count);
        }
      }
    } finally {
      contents.unlock();
    }
  }

  public void write(Object source, int sourceIndex, int index, int count) {
    contents.lock();
    try {
      synchronized (lock) {
        checkOpen();
        try {
          if (!writeOnDevice(source, sourceIndex, index, count)) {
            Buffers.copy(source, sourceIndex, count == length ? mirror() : fetch(), index, count);
            publishMirror();
            mirrorIsNewer = true;
          }
        } catch (Throwable e) {
          // A buffer may fail halfway, and the two copies must not then disagree.
          mirrorIsNewer = readable != null;
          throw e;
        }
      }
    } finally {
      contents.unlock();
    }
  }

  private boolean writeOnDevice(Object source, int sourceIndex, int index, int count) {
    boolean replacesAll = count == length && borrowers == 0;
    if (usableMemory() == null
        || (mirrorIsNewer && !replacesAll)
        || copy(true, index, source, sourceIndex, count) != null) {
      return false;
    }
    if (replacesAll) {
      revokePermit();
      readable = null;
      mirrorIsNewer = false;
    } else if (readable != null) {
      Buffers.copy(source, sourceIndex, readable, index, count);
    }
    return true;
  }

  private Object fetch() {
    checkOpen();
    if (readable == null) {
      download(0, mirror(), 0, length);
      publishMirror();
    }
    return mirror();
  }

  private void publishMirror() {
    VarHandle.releaseFence();
    readable = mirror();
  }

  private void revokePermit() {
    if (permit != null) {
      permit.revoke();
      permit = null;
    }
  }

  /** Returns null on success. */
  private @Nullable Problem copy(
      boolean toDevice, int index, Object heap, int heapIndex, int count) {
    try {
      return requireNonNull(memory).copy(toDevice, index, heap, heapIndex, count);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void download(int index, Object target, int targetIndex, int count) {
    Problem trouble = copy(false, index, target, targetIndex, count);
    if (trouble != null) {
      throw new IllegalStateException(
          "%s is only on the GPU, and cannot be read (%s): %s"
              .formatted(this, trouble.reason().code(), trouble.detail()));
    }
  }

  private Object mirror() {
    if (mirror == null) {
      mirror = type.newArray(length);
    }
    return mirror;
  }

  private @Nullable DeviceMemory usableMemory() {
    try {
      return !closed && memory != null && memory.usable() ? memory : null;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private void freeIfDue() {
    if (closed && callsInFlight == 0 && memory != null) {
      memory.free();
      memory = null;
    }
  }
}
