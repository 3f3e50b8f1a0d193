package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.function.BooleanSupplier;

/**
 * What a child JVM should keep on the card. Under {@code _JAVA_OPTIONS=-Dgpu.keep=off} the same
 * tests check that nothing is kept.
 */
record Keeping(Heap heap, boolean kernelWatchesPages) implements Serializable {
  /** Exits with 0 if the kernel can watch pages, or runs a command for which it cannot. */
  static final String PAGE_WATCH = ChildJvm.BUILD.resolve("bin/offload-page-watch").toString();

  /** A back-off, a collection or a busy host may each spoil a few. */
  private static final int MOST_TRIES = 100;

  enum Heap {
    SERIAL("-XX:+UseSerialGC"),
    PARALLEL("-XX:+UseParallelGC"),
    G1("-XX:+UseG1GC"),
    SHENANDOAH("-XX:+UseShenandoahGC"),
    Z("-XX:+UseZGC"),
    WIDE_REFERENCES("-XX:+UseG1GC -XX:-UseCompressedOops"),
    COMPACT_HEADERS("-XX:+UseParallelGC -XX:+UseCompactObjectHeaders");

    private final String options;

    Heap(String options) {
      this.options = options;
    }

    boolean isAvailable() {
      return switch (this) {
        case SHENANDOAH -> hasOption("ShenandoahGCMode");
        case COMPACT_HEADERS -> Runtime.version().feature() >= 25;
        // A sanitizer takes the addresses of ZGC's heap.
        case Z -> !System.getenv().getOrDefault("OFFLOAD_TEST_WRAPPER", "").contains("san.so");
        default -> true;
      };
    }

    private static boolean hasOption(String name) {
      try {
        return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption(name)
            != null;
      } catch (IllegalArgumentException e) {
        return false;
      }
    }
  }

  enum Kind {
    ARRAY,
    GRAPH,
    BUFFER,
    MAPPING,
    RESULT,
    RESULT_BESIDE_THREADS
  }

  static Keeping on(Heap heap) throws IOException, InterruptedException {
    assumeTrue(heap.isAvailable(), "this JVM cannot have that heap");
    return new Keeping(heap, new ProcessBuilder(PAGE_WATCH).start().waitFor() == 0);
  }

  ChildJvm jvm(Backend backend, String... options) {
    return backend
        .jvmWithFaults(AgentFixture.AGENT, "-Dgpu.enforce=all", "-Xmx192m")
        .with(heap.options.split(" "))
        .with(options);
  }

  private static String mode() {
    return System.getProperty("gpu.keep", "all");
  }

  boolean keeps(Kind kind) {
    boolean inputs = kernelWatchesPages && mode().matches("all|inputs");
    return switch (kind) {
      case ARRAY -> inputs && heap != Heap.Z;
      case GRAPH -> inputs && heap != Heap.Z && heap != Heap.SHENANDOAH;
      case BUFFER -> inputs;
      case MAPPING -> false;
      case RESULT -> mode().matches("all|results");
      case RESULT_BESIDE_THREADS -> keeps(Kind.RESULT) && Runtime.version().feature() >= 20;
    };
  }

  /** Repeats work until it says that its data stayed on the card, if data of its kind should. */
  void assertStays(Kind kind, String what, BooleanSupplier work) {
    boolean stayed = work.getAsBoolean();
    for (int tries = 1; keeps(kind) && !stayed && tries < MOST_TRIES; tries++) {
      stayed = work.getAsBoolean();
    }
    assertEquals(keeps(kind), stayed, () -> "whether it stayed on the card: " + what);
  }
}
