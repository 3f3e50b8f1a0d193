package dev.offload.internal.bridge;

/** Lets tests of other packages do what the native library does. */
public final class Loans {
  private Loans() {}

  public static boolean keep(LentPipeline loan) {
    return loan.keep();
  }
}
