package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/** What the native library is told of one offer, and how it says to go on. */
public final class Routing {
  /** The native library has the same values in the same order. */
  public enum Course {
    JVM,
    /** The JVM starts at once, and the GPU may join it. After a shard: it asks for advice again. */
    SHARED,
    /** The GPU, one shard after another. After a shard: it tries shorter ones. */
    IN_SHARDS,
    GPU
  }

  private static final Course[] COURSES = Course.values();

  public boolean enforced;

  /** How long the JVM should take. No time is spent on a call that this shows to be in vain. */
  public double expectedNanos = Double.POSITIVE_INFINITY;

  /** What the JVM has spent on the site's earlier calls. */
  public long spentNanos;

  /** What it has taken to copy a collection into an array, for the sake of this offer. */
  public long copyingNanos;

  public boolean mayUseDeviceArrays;

  /** The JVM could not run what shards leave over. */
  public boolean isAllOrNothing;

  /** The caller keeps other threads from some array, so no class's initialiser may be run. */
  public boolean holdsArrays;

  /** For a dry run: the {@code Shadows} that take the kernel's writes. */
  public @Nullable Object shadows;

  /** The thread's, if the call's results might stay on the card; else 0. And the heap's room. */
  public long deferral;

  public long freeHeap;

  /** The call has left results with that deferral. */
  public boolean isLogged;

  /** The site wants to know whether a look-ahead from this call would reach another. */
  public boolean wantsLookAhead;

  /** Which of the site's kernels fits the call, if the native library has looked; else 0. */
  public int variant;

  /** For this much of the JVM's time, calls of about this size would get the same decision. */
  public double standsForNanos;

  int nativeCourse;

  public Course course() {
    return COURSES[nativeCourse];
  }
}
