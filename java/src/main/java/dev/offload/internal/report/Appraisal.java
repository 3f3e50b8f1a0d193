package dev.offload.internal.report;

import org.jspecify.annotations.Nullable;

/** What a GPU could do with a call. native/profile/records.hpp explains the fields. */
public record Appraisal(
    @Nullable String whyUnknown,
    @Nullable String obstacle,
    @Nullable String caveat,
    @Nullable String leftToJdk,
    @Nullable String remark,
    long bytesUp,
    long bytesDown,
    long threads) {

  public static Appraisal ofUnknown(String why) {
    return new Appraisal(why, null, null, null, null, 0, 0, 0);
  }

  public static Appraisal ofObstacle(String obstacle) {
    return new Appraisal(null, obstacle, null, null, null, 0, 0, 0);
  }

  public static Appraisal ofSort(long bytesUp, long bytesDown) {
    return new Appraisal(null, null, null, null, null, bytesUp, bytesDown, 0);
  }
}
