package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.identityHash;

import org.jspecify.annotations.Nullable;

/** For the native methods that give an object's identity hash code. */
final class Identities {
  private Identities() {}

  public static int hashCode(Object object) {
    return identityHash(object);
  }

  public static int identityHashCode(@Nullable Object object) {
    return object == null ? 0 : identityHash(object);
  }
}
