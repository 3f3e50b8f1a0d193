package dev.offload.internal.bridge;

/** How a call stands that is run in shards, and the shard that the native library then orders. */
public final class Progress {
  /** The call's elements, those that nobody has begun, and the longest range that is on offer. */
  public long count;

  public long left;
  public long longest;

  /** That range is the rest of what one of the JVM's workers is running. */
  public boolean longestHasWorker;

  /** A search or a limit, which stops once it has enough. */
  public boolean mayEndEarly;

  /** None, while the GPU has the call to itself. */
  public int workers;

  /** What the workers together have lately taken. Zero until they have finished an element. */
  public double nanosPerElement;

  public long elapsedNanos;
  public int gpus = 1;

  /** Zero if nothing is worth taking now. */
  public long shardLength;

  /** For this long a worker with nothing else to do waits, before it takes the shard back. */
  public double graceNanos;

  public int gpusWanted;
}
