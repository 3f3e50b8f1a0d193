package dev.offload.fuzz;

import dev.offload.Gpu;
import dev.offload.GpuMXBean;

/** Calls for the GPU, and bytes on their way to it and back. */
record Traffic(long calls, long bytesUp, long bytesDown) {
  static Traffic ofProcess() {
    GpuMXBean metrics = Gpu.metrics();
    return new Traffic(
        metrics.getGpuCalls(), metrics.getBytesUploaded(), metrics.getBytesDownloaded());
  }

  Traffic since(Traffic earlier) {
    return new Traffic(
        calls - earlier.calls, bytesUp - earlier.bytesUp, bytesDown - earlier.bytesDown);
  }
}
