package dev.offload.internal.memory;

import dev.offload.DeviceArray;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeArrays;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Settings;
import dev.offload.internal.report.Errand;
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The memory of one {@link DeviceArray} on the card. It is freed once its owner is unreachable. */
public final class DeviceMemory extends PhantomReference<ArrayCopies> {
  private static final Set<DeviceMemory> LIVE = ConcurrentHashMap.newKeySet();

  /** The native library gives up on a GPU after this many faults in a row. */
  private static final int ATTEMPTS = 3;

  /** Collections that free nothing may take about this fraction of the time. */
  private static final int FRUITLESS_SHARE = 20;

  /** A buffer that cannot be copied in place crosses the heap in parts of this size. */
  private static final int STAGED_BYTES = 4 << 20;

  // Guarded by the class's lock.
  private static long nextCollection = System.nanoTime();

  /** Of the native ResidentArray. */
  final long address;

  private final ElementType type;
  private final Cleaner.Cleanable cleanable;

  private DeviceMemory(ArrayCopies owner, long address) {
    super(owner, null);
    this.address = address;
    this.type = owner.type;
    this.cleanable = SharedCleaner.INSTANCE.register(owner, this::freeNow);
  }

  public static boolean anyLive() {
    return !LIVE.isEmpty();
  }

  /** Returns null if the array must live on the heap. The owner must stay reachable meanwhile. */
  static @Nullable DeviceMemory allocate(ArrayCopies owner, boolean zeroed) {
    if (!Settings.CURRENT.anyFeatureOn() || !Engine.load() || Engine.problem() != null) {
      return null;
    }
    long bytes = (long) owner.length * owner.type.bytes;
    Call call = new Call();
    long address = NativeArrays.allocate(bytes, zeroed, call);
    if (address == 0
        && Engine.trouble(call).reason() == Reason.DEVICE_MEMORY
        && reclaimIfDue(bytes)) {
      address = NativeArrays.allocate(bytes, zeroed, call);
    }
    if (address == 0) {
      Problem why = Engine.trouble(call);
      if (Settings.CURRENT.verbose) {
        Log.info(owner + " lives on the heap (" + why.reason().code() + "): " + why.detail());
      }
      return null;
    }
    return adopt(owner, address);
  }

  static DeviceMemory adopt(ArrayCopies owner, long address) {
    DeviceMemory memory = new DeviceMemory(owner, address);
    LIVE.add(memory);
    return memory;
  }

  /** A program that really needs more than there is must not pay a collection for each array. */
  private static synchronized boolean reclaimIfDue(long wantedBytes) {
    long cap = Settings.CURRENT.memory;
    long start = System.nanoTime();
    if ((cap >= 0 && wantedBytes > cap) || start - nextCollection < 0) {
      return false;
    }
    if (anyLive() && !reclaim()) {
      nextCollection = start + FRUITLESS_SHARE * (System.nanoTime() - start);
    }
    return true; // Even so, since the Cleaner may have come first.
  }

  /**
   * Frees forgotten arrays, which put no pressure on the heap and so may never be collected.
   * Returns whether there were any.
   */
  public static boolean reclaim() {
    int before = LIVE.size();
    if (before > 0) {
      System.gc();
      for (DeviceMemory memory : LIVE) {
        if (memory.refersTo(null)) {
          memory.freeNow();
        }
      }
    }
    return LIVE.size() < before;
  }

  boolean usable() {
    return NativeArrays.usable(address);
  }

  /**
   * The host's side is an array or a buffer. Returns null on success. The owner must stay reachable
   * meanwhile.
   */
  @Nullable Problem copy(boolean toDevice, int index, Object host, int hostIndex, int count) {
    return host instanceof Buffer buffer
        ? copyBuffer(toDevice, index, buffer, hostIndex, count)
        : transfer(toDevice, index, host, hostIndex, count);
  }

  private @Nullable Problem copyBuffer(
      boolean toDevice, int index, Buffer buffer, int bufferIndex, int count) {
    if (!toDevice && buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    } else if (buffer.hasArray()) {
      int start = buffer.arrayOffset() + bufferIndex;
      return transfer(toDevice, index, buffer.array(), start, count);
    } else if (canCopyInPlace(buffer, bufferIndex, count)
        && transfer(toDevice, index, buffer, bufferIndex, count) == null) {
      return null;
    }
    // This also meets whatever is wrong with the buffer's memory, and throws Java's own error.
    int most = Math.min(count, STAGED_BYTES / type.bytes);
    Object staged = type.newArray(most);
    for (int done = 0, part; done < count; done += part) {
      part = Math.min(most, count - done);
      if (toDevice) {
        Buffers.copy(buffer, bufferIndex + done, staged, 0, part);
      }
      Problem trouble = transfer(toDevice, index + done, staged, 0, part);
      if (trouble != null) {
        return trouble;
      } else if (!toDevice) {
        Buffers.copy(staged, 0, buffer, bufferIndex + done, part);
      }
    }
    return null;
  }

  private static boolean canCopyInPlace(Buffer buffer, int index, int count) {
    if (count == 0) {
      return false; // It may have no address.
    }
    Buffers.get(buffer, index); // Throws if the memory's arena is closed or confined.
    return buffer.isDirect() && Buffers.order(buffer) == ByteOrder.nativeOrder();
  }

  private @Nullable Problem transfer(
      boolean toDevice, int index, Object host, int hostIndex, int count) {
    try (Errand errand = new Errand(toDevice ? "upload" : "download", count)) {
      for (int attempt = 1; ; attempt++) {
        boolean copied =
            NativeArrays.copy(
                toDevice, address, index, type.descriptor, host, hostIndex, count, errand.call);
        Problem trouble = copied ? null : Engine.trouble(errand.call);
        if (trouble == null || trouble.reason() != Reason.DEVICE_FAULT || attempt == ATTEMPTS) {
          errand.end(trouble);
          return trouble;
        }
      }
    }
  }

  void free() {
    cleanable.clean();
  }

  /** Leaves {@link #LIVE} last, so that {@link #reclaim} waits for a Cleaner that is at work. */
  private synchronized void freeNow() {
    if (LIVE.contains(this)) {
      NativeArrays.free(address);
      LIVE.remove(this);
    }
  }
}
