package dev.offload;

/** Controls the faults of the test library, which {@code gpu.library} must name. */
final class TestDevice {
  private TestDevice() {}

  /** Fails the device operation with this number, counted from 1 and from now; 0 fails none. */
  static native void failAt(int operation, boolean fatal);

  /** Fails the transfer from the device with this number, counted in the same way. */
  static native void failAtDownload(int download);

  /** Fails that operation and all later ones, as a fatal fault does, but the device is not lost. */
  static native void failFrom(int operation);

  static native boolean faultFired();

  /** Makes all later attempts to pin host memory fail, or work again. */
  static native void refusePinning(boolean refused);

  /** From now on, a long of this value reaches the device with its lowest bit flipped. */
  static native void corruptUploadsOf(long value);

  /** Leaves the process only this many more bytes of the device, as another process would. */
  static native void leaveOnly(long bytes);

  /** Returns the bytes sent to the device since the last time of asking. */
  static native long takeBytesUp();

  static native long takeBytesDown();
}
