package dev.offload;

/** The direction of a sort. In either one, a stable sort leaves equal keys as they stood. */
public enum Order {
  /** The order of {@code Arrays.sort}: {@code -0.0} before {@code 0.0}, and NaNs last. */
  ASCENDING,
  /** The exact reverse, so NaNs come first. */
  DESCENDING
}
