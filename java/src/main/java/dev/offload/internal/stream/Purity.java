package dev.offload.internal.stream;

import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import java.lang.ref.Reference;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Has the compiler prove that a comparator has no side effects. It needs no GPU. */
public final class Purity {
  private Purity() {}

  /** Returns null if that is proved for these elements, and otherwise why it is not. */
  public static @Nullable String obstacle(
      Object[] elements, int from, int to, Comparator<?> comparator) {
    if (!Engine.load()) {
      return "the native library is missing";
    }
    Pipeline pipeline =
        new Pipeline(elements, 'L', from, to - from, null, false)
            .then(Step.COMPARE, 'L', comparator);
    Site site = Site.of(comparator);
    try {
      return NativeLambdas.obstacleToPurity(site.handle(), pipeline);
    } finally {
      Reference.reachabilityFence(site);
    }
  }
}
