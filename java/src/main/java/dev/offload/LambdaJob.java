package dev.offload;

import org.jspecify.annotations.Nullable;

/** A {@link Pipeline}, with what {@link LambdaRouter} needs to know of it. */
abstract class LambdaJob extends Pipeline {
  final Feature feature;
  Operation operation;

  /** The last function that the user wrote, whose class stands for the call site. */
  @Nullable Object userFunction;

  /** Why no kernel can do the job, if that is plain without translating it. */
  @Nullable String refusal;

  boolean ranOnGpu;

  /** What the application must get in place of a result. */
  @Nullable Throwable failure;

  LambdaJob(Feature feature, Operation operation, @Nullable Object userFunction) {
    this.feature = feature;
    this.operation = operation;
    this.userFunction = userFunction;
  }

  abstract void runOnJvm();

  /** Gives a number the form of {@link #value}. */
  static long encode(Number number) {
    return number instanceof Double || number instanceof Float
        ? Double.doubleToRawLongBits(number.doubleValue())
        : number.longValue();
  }

  /** Undoes {@link #encode}, for the type with this descriptor. */
  static Number decode(char type, long encoded) {
    return switch (type) {
      case 'I' -> Integer.valueOf((int) encoded);
      case 'J' -> Long.valueOf(encoded);
      case 'F' -> Float.valueOf((float) Double.longBitsToDouble(encoded));
      default -> Double.valueOf(Double.longBitsToDouble(encoded));
    };
  }
}
