package dev.offload.internal.config;

/**
 * Generated from native/plan/tuning.hpp, which explains each number; do not edit. A sort that is
 * smaller than its {@code LEAST_COLD} count would not repay the GPU's start.
 */
public final class Tuning {
  public static final int SMALLEST_CANDIDATE = 1000;
  public static final int KEYS_WORTH_STARTING = 65536;
  public static final long WARM_UP_GRACE_NANOS = 100000000L;
  public static final long LEAST_COLD_SCALAR_SORT = 7000000L;
  public static final long LEAST_COLD_VECTORISED_SORT = 40000000L;
  public static final long LEAST_COLD_COUNTING_SORT = 2147483647L;
  public static final long LEAST_COLD_ARGSORT = 7000000L;
  public static final long LEAST_COLD_SELECTION = 500000000L;
  public static final int COLD_FACTOR_FOR_SEGMENTS = 4;
  public static final int COLD_FACTOR_FOR_REPEATS = 10;
  public static final int LARGEST_IN_STREAK = 262144;
  public static final int STREAK_LENGTH = 8;
  public static final int LEAST_TO_LEAVE_THE_MIRROR = 8192;
  public static final int LEAST_TOP_K_TO_LEAVE_THE_MIRROR = 65536;
  public static final int SMALLEST_PART_TO_SEND = 64;
  public static final int LEAST_OBJECTS_BY_KEYS = 16384;
  public static final long WORTH_PROVING_NANOS = 100000000L;
  public static final int OBJECTS_WORTH_PROVING = 524288;
  public static final int NEIGHBOURS_FOR_EACH_BREAK = 32;
  public static final int LOSSES_FORGIVEN = 2;
  public static final int KEYS_TAKEN_ALONE = 524288;
  public static final int LARGEST_PART_TO_SELECT = 16;
  public static final int ELEMENTS_FOR_EACH_WANTED = 256;
  public static final int MOST_SHORTLISTED = 1024;
  public static final double SLOWEST_SHORTLISTED_NANOS = 500;
  public static final int SORT_RETRY_FACTOR = 40;
  public static final long QUICK_NANOS = 100000L;
  public static final long WORTH_TRANSLATING_NANOS = 2000000L;
  public static final long WORTH_LOADING_NANOS = 200000000L;
  public static final long REPAYS_START_NANOS = 700000000L;
  public static final int SHORT_CALL_DIVISOR = 4;
  public static final int REPEAT_DIVISOR = 4;
  public static final long SHORTEST_REPEAT_NANOS = 10000000L;
  public static final long LONGEST_REPEAT_NANOS = 100000000L;
  public static final int OBJECTS_IN_BATCH = 2048;
  public static final int LEAST_SURVEYED_APART = 256;
  public static final double NANOS_PER_FINISHED_ELEMENT = 200;
  public static final int COLD_TAILS = 2;
  public static final int HEAP_BYTES_PER_RESULT = 64;
  public static final int BACK_OFF_AFTER_REFUSAL = 100;
  public static final long WORTH_SHARING_NANOS = 10000000L;
  public static final long COLD_START_NANOS = 25000000L;
  public static final long CLAIM_NANOS = 1000000L;
  public static final int PARTS_AFTER_SETBACK = 8;
  public static final long POLL_FOR_READINESS_NANOS = 2000000L;
  public static final long WAIT_FOR_NEXT_CALL_NANOS = 5000000000L;
  public static final int FEWEST_ROWS = 32;
  public static final long ROWS_WORTH_CONSIDERING_NANOS = 100000000L;
  public static final double SITE_TIME_DECAY = 0.75;

  private Tuning() {}
}
