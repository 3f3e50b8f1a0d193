package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.MethodComparison.ofSubstitutes;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The tests of what a kernel takes the JDK to do. Most run a substitute on the JVM, and compare it
 * with what it replaces. A substitute with none follows from the JDK's specification alone, or is
 * reached only through one that has.
 */
final class KernelSelfTests extends SelfTest {
  private enum Part {
    LAYOUT("direct access to objects", "Unsafe"),
    RECORDS("a record's equals or hashCode", "ObjectMethods"),
    MAPS("a map", "AbstractMap HashMap TreeMap"),
    IDENTITIES("an identity hash code", "Identities"),
    INTS("an IntStream", "Ints"),
    LONGS("a LongStream", "Longs"),
    DOUBLES("a DoubleStream", "Doubles"),
    REFERENCES("a Stream", "References"),
    COLLECTIONS("a collection's stream", "Sources"),
    SORTS("a sort of objects", "StableSort"),
    STRINGS("a string", "Strings"),
    TEXT("a StringBuilder", "Text"),
    RANDOM_STREAMS("a stream of random numbers", "RandomStreams"),
    ATOMICS("an atomic", "AtomicFlags AtomicInts AtomicLongs AtomicIntArrays AtomicLongArrays"),
    ADDERS("an adder or an accumulator", "Adders"),
    BUFFERS("raw memory", "Memory"),
    SEGMENTS("a memory segment", "Segments Slice"),
    IMAGES("an image", "Images");

    final String feature;

    /** The classes whose code needs it, without their packages. */
    final String classes;

    Part(String feature, String classes) {
      this.feature = feature;
      this.classes = classes;
    }
  }

  private static final List<String> PACKAGES =
      List.of(
          "dev/offload/internal/substitutes/",
          "java/lang/runtime/",
          "java/util/",
          "jdk/internal/misc/");

  private static final Map<String, KernelSelfTests> BY_CLASS = new HashMap<>();

  static {
    for (Part part : Part.values()) {
      KernelSelfTests test = new KernelSelfTests(part);
      for (String name : part.classes.split(" ", -1)) {
        BY_CLASS.put(name, test);
      }
    }
  }

  private final Part part;

  private KernelSelfTests(Part part) {
    super(part.feature.concat(" in a lambda"));
    this.part = part;
  }

  /** native/jvm/new_jdk.cpp asks this before it reads a class's code. Null if it may. */
  static @Nullable String failedFeature(String internalName) {
    int end = internalName.lastIndexOf('/') + 1;
    KernelSelfTests test =
        PACKAGES.contains(internalName.substring(0, end))
            ? BY_CLASS.get(internalName.substring(end))
            : null;
    return test == null || test.passes() ? null : test.part.feature;
  }

  @Override
  protected void run() throws ReflectiveOperationException, UnknownJdkException {
    switch (part) {
      case LAYOUT -> ObjectChecks.ofLayout();
      case RECORDS -> ObjectChecks.ofRecords();
      case MAPS -> ObjectChecks.ofMapViews();
      case IDENTITIES -> ObjectChecks.ofIdentities();
      case INTS -> StandInComparison.INTS.run();
      case LONGS -> StandInComparison.LONGS.run();
      case DOUBLES -> StandInComparison.DOUBLES.run();
      case REFERENCES -> StandInComparison.REFERENCES.run();
      case COLLECTIONS -> StandInComparison.compareCollections();
      case SORTS -> MethodComparison.ofSorts();
      case STRINGS -> MethodComparison.ofStrings();
      case TEXT -> MethodComparison.ofText();
      case RANDOM_STREAMS -> compareRandomStreams();
      case ATOMICS -> compareAtomics();
      case ADDERS -> compareAdders();
      case BUFFERS -> MemoryComparison.ofBuffers();
      case SEGMENTS -> MemoryComparison.ofSegments();
      case IMAGES -> compareImages();
    }
  }

  private static void compareRandomStreams() throws UnknownJdkException {
    Function<Object, Object> next = random -> ((RandomGenerator) random).nextLong();
    ofSubstitutes(RandomStreams.class, () -> new Random(7), next);
    ofSubstitutes(RandomStreams.class, () -> new SplittableRandom(7), next);
  }

  private static void compareAtomics() throws UnknownJdkException {
    ofSubstitutes(AtomicFlags.class, AtomicBoolean::new);
    ofSubstitutes(AtomicInts.class, () -> new AtomicInteger(2));
    ofSubstitutes(AtomicLongs.class, () -> new AtomicLong(2));
    ofSubstitutes(AtomicIntArrays.class, () -> new AtomicIntegerArray(new int[] {3, 2, 0, 1}));
    ofSubstitutes(AtomicLongArrays.class, () -> new AtomicLongArray(new long[] {3, 2, 0, 1}));
  }

  private static void compareAdders() throws UnknownJdkException {
    requireNoFieldsBut(LongAdder.class.getSuperclass(), "base cells cellsBusy");
    ofSubstitutes(Adders.class, LongAdder::new);
    ofSubstitutes(Adders.class, DoubleAdder::new);
    ofSubstitutes(Adders.class, () -> new LongAccumulator((all, term) -> 3 * all - term, 2));
    ofSubstitutes(Adders.class, () -> new DoubleAccumulator((all, term) -> 3 * all - term, 2));
  }

  private static void compareImages() throws ReflectiveOperationException, UnknownJdkException {
    Class<?> images = Class.forName("java.awt.image.BufferedImage");
    Constructor<?> make = images.getConstructor(int.class, int.class, int.class);
    Method get = images.getMethod("getRGB", int.class, int.class);
    Method set = images.getMethod("setRGB", int.class, int.class, int.class);
    for (int type : Images.types()) {
      Object ours = make.newInstance(3, 2, type);
      Object jdks = make.newInstance(3, 2, type);
      set.invoke(ours, 0, 0, get.invoke(ours, 0, 0)); // A grey one now has its tables.
      for (int i = 0; i < 30; i++) {
        int colour = i * 0x9E3779B9;
        Images.setRGB(ours, i % 3, i % 2, colour);
        set.invoke(jdks, i % 3, i % 2, colour);
        require(
            get.invoke(jdks, i % 3, i % 2).equals(Images.getRGB(ours, i % 3, i % 2))
                && Objects.deepEquals(pixelsOf(ours), pixelsOf(jdks)),
            "getRGB or setRGB gives another result");
      }
    }
  }

  private static Object pixelsOf(Object image) {
    return Members.get(Members.get(image, "raster"), "data");
  }
}
