package dev.offload;

/** Controls the faults of the test library, which {@code gpu.library} must name. */
final class TestDevice {
  private TestDevice() {}

  /** Fails the device operation with this number, counted from 1 and from now; 0 fails none. */
  static native void failAt(int operation, boolean fatal);

  /** Fails the transfer from the device with this number, counted in the same way. */
  static native void failAtDownload(int download);

  static native boolean faultFired();
}
