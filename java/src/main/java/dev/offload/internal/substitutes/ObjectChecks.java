package dev.offload.internal.substitutes;

import static dev.offload.internal.bridge.Memory.RAW;
import static dev.offload.internal.config.SelfTest.require;
import static dev.offload.internal.substitutes.Intrinsics.arrayBase;

import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Checks what the compiler and the image of the heap take for granted of any object. */
final class ObjectChecks {
  private ObjectChecks() {}

  private record Sample(byte tiny, short small, int number, long large, double real, Integer box) {}

  @SuppressWarnings("ReferenceEquality")
  static void ofLayout() throws ReflectiveOperationException, UnknownJdkException {
    // Such an object may lie inside its holder, where no reference leads to it.
    Method isValue = Members.find(Class.class, "isValue");
    require(isValue == null || !(Boolean) isValue.invoke(Integer.class), "boxes are value objects");

    Object box = 1000;
    Sample sample = new Sample((byte) 1, (short) 2, 3, 4, 5, (Integer) box);
    Sample copy = (Sample) RAW.allocateInstance(Sample.class);
    for (RecordComponent field : Sample.class.getRecordComponents()) {
      long offset = RAW.objectFieldOffset(Sample.class, field.getName());
      if (field.getType().isPrimitive()) {
        RAW.copyValue(
            sample, offset, copy, offset, RAW.arrayIndexScale(field.getType().arrayType()));
      }
    }
    require(
        copy.tiny == 1 && copy.small == 2 && copy.number == 3 && copy.large == 4 && copy.real == 5,
        "fields lie elsewhere");
    long[] longs = new long[2];
    RAW.copyMemory(new int[] {1, 2, 3}, arrayBase(4) + 4, longs, arrayBase(8) + 8, 8);
    require(longs[0] == 0 && longs[1] == (3L << 32 | 2), "elements lie elsewhere");
    // Last, since the JVM would follow whatever it took for a reference.
    long second = RAW.arrayBaseOffset(Object[].class) + RAW.arrayIndexScale(Object[].class);
    require(
        RAW.getReference(sample, RAW.objectFieldOffset(Sample.class, "box")) == box
            && RAW.getReference(new Integer[] {0, sample.box}, second) == box,
        "references lie elsewhere");
  }

  private record Pair(Object first, Object second) {}

  private static final class Witness {
    private final List<Witness> asked;

    Witness(List<Witness> asked) {
      this.asked = asked;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Witness && asked.add(this);
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  /** The language leaves open how a record is hashed, and in what order it is compared. */
  @SuppressWarnings("ReferenceEquality")
  static void ofRecords() throws UnknownJdkException {
    int expected = 0;
    for (Object part : List.of((byte) 1, (short) 2, 3, -4L, 0.1, 6)) {
      expected = 31 * expected + part.hashCode();
    }
    require(
        new Sample((byte) 1, (short) 2, 3, -4, 0.1, 6).hashCode() == expected,
        "hashCode gives another result");
    List<Witness> asked = new ArrayList<>();
    Pair pair = new Pair(new Witness(asked), new Witness(asked));
    require(
        pair.equals(new Pair(new Witness(asked), new Witness(asked)))
            && asked.get(0) == pair.second,
        "equals takes the components in another order");
  }

  static void ofIdentities() throws UnknownJdkException {
    for (Object object : List.of(new Object(), TimeUnit.DAYS)) {
      require(object.hashCode() == Identities.hashCode(object), "hashCode gives another result");
    }
  }

  /** The compiler takes a field with such a name for a cached view, and does not write it. */
  static void ofMapViews() throws UnknownJdkException {
    Set<String> views = Set.of("keySet", "values", "entrySet", "navigableKeySet");
    for (Class<?> map : List.of(AbstractMap.class, HashMap.class, TreeMap.class)) {
      for (Field field : map.getDeclaredFields()) {
        String name = field.getName();
        boolean isTaken = name.endsWith("Set") || name.equals("values");
        require(
            !isTaken || (views.contains(name) && Iterable.class.isAssignableFrom(field.getType())),
            map.getName() + " has a new field, " + name);
      }
    }
  }
}
