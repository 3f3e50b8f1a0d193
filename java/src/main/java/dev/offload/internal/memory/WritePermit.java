package dev.offload.internal.memory;

import dev.offload.internal.bridge.NativeArrays;
import java.lang.invoke.VarHandle;

/**
 * Lets threads store into a mirror with no lock, until a GPU call takes the array. A thread stores
 * first, and asks {@link #wasInTime} afterwards. So either the call's upload sees the store, or the
 * thread sees the revocation, and stores again under a new permit.
 */
public final class WritePermit {
  public final Object elements;

  /** Without memory on a card there is no upload to race with. */
  private final boolean contested;

  /** The revoking thread then pays for the fence, and not every store. */
  private final boolean fencedFromOutside;

  private volatile boolean revoked;

  WritePermit(Object elements, boolean contested) {
    this.elements = elements;
    this.contested = contested;
    this.fencedFromOutside = contested && Linux.CAN_FENCE_ALL_THREADS;
  }

  boolean isRevoked() {
    return contested && revoked;
  }

  public boolean wasInTime() {
    if (fencedFromOutside) {
      VarHandle.releaseFence(); // No instruction on x86, but the JIT moves no access across it.
    } else if (contested) {
      VarHandle.fullFence();
    }
    return !isRevoked();
  }

  void revoke() {
    revoked = true;
    if (fencedFromOutside) {
      NativeArrays.fenceAllThreads();
    }
  }

  /** Asked only once the native library is loaded. */
  private static final class Linux {
    static final boolean CAN_FENCE_ALL_THREADS = NativeArrays.canFenceAllThreads();
  }
}
