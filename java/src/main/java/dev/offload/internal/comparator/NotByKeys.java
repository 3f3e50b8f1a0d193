package dev.offload.internal.comparator;

/** The comparator's order is not known to be that of primitive keys. The message says why. */
public final class NotByKeys extends RuntimeException {
  private static final long serialVersionUID = 1;

  public NotByKeys(String why) {
    super(why, null, false, false);
  }
}
