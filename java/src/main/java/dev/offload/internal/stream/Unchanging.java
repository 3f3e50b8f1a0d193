package dev.offload.internal.stream;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Marks the objects that the JDK may hash or compare once a kernel has ended. The JDK would have
 * done so as each came, and a {@code flatMap} may change one after giving it. The compiler refuses
 * a kernel in which that could happen.
 */
final class Unchanging implements Function<@Nullable Object, @Nullable Object> {
  /** The compiler knows this method by its name. */
  static @Nullable Object mark(@Nullable Object object) {
    return object;
  }

  @Override
  public @Nullable Object apply(@Nullable Object element) {
    return mark(element);
  }
}
