package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import dev.offload.internal.memory.JavaHeap;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Turns the references that a kernel gives or stores into objects. Nothing that the program can
 * reach changes before {@link #store}. Any number of threads may use it.
 */
final class Results {
  /** Each made object starts at a multiple of {@link Refs#BYTES}. A page has so many of those. */
  private static final int PAGE = 1024;

  private static final long BYTES_THAT_ALWAYS_FIT = 1 << 20;

  final Survey survey;

  /** The image's parts and known objects, in the order of their addresses. */
  private final int[] owners;

  private final long[] ownerAddresses;

  // The objects that the kernel has made: on the card, in host memory, and their size.
  final long madeAddress;
  final long madeOrigin;
  final long madeBytes;

  private final @Nullable Shape[] byClassId;
  private final AtomicReferenceArray<@Nullable AtomicReferenceArray<@Nullable Object>> made;
  private final Queue<List<Decoder.Store>> stores = new ConcurrentLinkedQueue<>();
  private Object[] storeBatches = {};

  Results(
      Survey survey,
      int[] owners,
      int classIds,
      long madeAddress,
      long madeOrigin,
      long madeBytes) {
    checkHeap(madeBytes);
    this.survey = survey;
    this.owners = owners;
    this.madeAddress = madeAddress;
    this.madeOrigin = madeOrigin;
    this.madeBytes = madeBytes;
    ownerAddresses = new long[owners.length];
    for (int index = 0; index < owners.length; index++) {
      ownerAddresses[index] = survey.addressOfOwner(owners[index]);
    }
    byClassId = new Shape[classIds];
    made = new AtomicReferenceArray<>(Math.toIntExact(madeBytes / Refs.BYTES / PAGE + 1));
  }

  /** The JVM might keep none of them, and a full heap would strike other threads too. */
  private static void checkHeap(long madeBytes) {
    long spare = JavaHeap.freeBytes() - Runtime.getRuntime().maxMemory() / 8;
    if (madeBytes > BYTES_THAT_ALWAYS_FIT && madeBytes > spare / 2) {
      throw new OutOfMemoryError("the results would nearly fill the heap");
    }
  }

  void addClass(int classId, Class<?> type, int width) {
    byClassId[classId] = new Shape(0, type, classId, width, 0, 0, true, null);
  }

  void addMember(int classId, Class<?> owner, String name, int offset, int width) {
    Member member = new Member(RAW.objectFieldOffset(owner, name), offset, width, null);
    shapeOf(classId).add(member, true, false);
  }

  Shape shapeOf(int classId) {
    Shape shape = byClassId[classId];
    if (shape == null) {
      throw new IllegalStateException("a kernel has made an object of an unknown class");
    }
    return shape;
  }

  /** Returns the place of the address's owner, which is likely to be {@code guess}. */
  int ownerAt(long address, int guess) {
    if (ownerAddresses[guess] <= address
        && (guess + 1 == owners.length || address < ownerAddresses[guess + 1])) {
      return guess;
    }
    int found = Arrays.binarySearch(ownerAddresses, address);
    return found >= 0 ? found : ~found - 1;
  }

  Object onHeap(int place, long address, int classId) {
    Object object = survey.objectAt(owners[place], address - ownerAddresses[place], classId);
    if (object == null) {
      throw new ConcurrentModificationException();
    }
    return object;
  }

  /** The page that has the object at this offset, at {@link #placeInPage}. */
  AtomicReferenceArray<@Nullable Object> pageOf(long offset) {
    int index = (int) (offset / Refs.BYTES / PAGE);
    AtomicReferenceArray<@Nullable Object> page;
    while ((page = made.get(index)) == null) {
      made.compareAndSet(index, null, new AtomicReferenceArray<>(PAGE));
    }
    return page;
  }

  static int placeInPage(long offset) {
    return (int) (offset / Refs.BYTES) & (PAGE - 1);
  }

  // The native library calls the rest. Each address is of references in host memory.

  void decodeInto(Object[] array, long offset, long bytes, long address) {
    Object[] values = new Decoder(this).decode(address, (int) (bytes / Refs.BYTES));
    System.arraycopy(values, 0, array, (int) (offset / Refs.BYTES), values.length);
  }

  void deferRuns(int part, long runs, int count) {
    Decoder decoder = new Decoder(this);
    survey.scatter(part, runs, count, decoder);
    stores.add(decoder.stores);
  }

  void deferElements(Object[] array, long offset, long bytes, long address) {
    Decoder decoder = new Decoder(this);
    decoder.deferElements(array, offset, bytes, address);
    stores.add(decoder.stores);
  }

  void deferField(Object holder, Class<?> owner, String name, long address) {
    Decoder decoder = new Decoder(this);
    decoder.deferField(holder, RAW.objectFieldOffset(owner, name), address);
    stores.add(decoder.stores);
  }

  /** Follows all else that allocates. Returns how many batches of stores there are. */
  int seal() {
    storeBatches = stores.toArray();
    return storeBatches.length;
  }

  /** Allocates nothing, and may be repeated. */
  @SuppressWarnings("ForEachIterable")
  void store(int batch) {
    List<?> all = (List<?>) storeBatches[batch];
    for (int index = 0; index < all.size(); index++) {
      ((Decoder.Store) all.get(index)).run();
    }
  }
}
