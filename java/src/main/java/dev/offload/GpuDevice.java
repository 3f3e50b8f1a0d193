package dev.offload;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonReader;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.NativeDevices;
import dev.offload.internal.bridge.NativeRuntime;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Settings;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A CUDA device that this process can see. */
public final class GpuDevice {
  private final Map<String, @Nullable Object> properties;
  private final Object measuring = new Object();

  /** By the ordinal of the element type; null until they are asked for. */
  private int @Nullable [] thresholds;

  private GpuDevice(JsonReader json) throws IOException {
    Map<String, @Nullable Object> read = new LinkedHashMap<>();
    for (json.beginObject(); json.hasNext(); ) {
      read.put(json.nextName(), readValue(json));
    }
    json.endObject();
    properties = Collections.unmodifiableMap(read);
  }

  /** Takes what {@link NativeDevices#facts()} returns. */
  static List<GpuDevice> readAll(String text) {
    try (JsonReader json = new JsonReader(new StringReader(text))) {
      List<GpuDevice> devices = new ArrayList<>();
      for (json.beginArray(); json.hasNext(); ) {
        devices.add(new GpuDevice(json));
      }
      return List.copyOf(devices);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable Object readValue(JsonReader json) throws IOException {
    return switch (json.peek()) {
      case STRING -> json.nextString();
      case NUMBER -> json.nextLong();
      case BOOLEAN -> json.nextBoolean();
      case BEGIN_ARRAY -> {
        List<Long> numbers = new ArrayList<>();
        for (json.beginArray(); json.hasNext(); ) {
          numbers.add(json.nextLong());
        }
        json.endArray();
        yield List.copyOf(numbers);
      }
      default -> {
        json.nextNull();
        yield null;
      }
    };
  }

  /** Returns the position among the devices that {@code CUDA_VISIBLE_DEVICES} leaves visible. */
  public int index() {
    return known("index", Long.class).intValue();
  }

  /** Returns the product name, such as {@code NVIDIA H200}. */
  public String name() {
    return known("name", String.class);
  }

  /** Returns the architecture's version, such as {@code 9.0}. */
  public String computeCapability() {
    return known("compute_capability", String.class);
  }

  /** Returns the number of streaming multiprocessors. */
  public int multiprocessors() {
    return known("multiprocessors", Long.class).intValue();
  }

  /** Returns the number of CUDA cores, or nothing for a chip that Offload does not know. */
  public OptionalInt cores() {
    return properties.get("cores") instanceof Long cores
        ? OptionalInt.of(cores.intValue())
        : OptionalInt.empty();
  }

  /** Returns the total memory, used or not. */
  public long memoryBytes() {
    return known("memory_bytes", Long.class);
  }

  /**
   * Returns the cause and the cure if this build cannot use the card, as when it or its driver is
   * too old, or if {@code gpu.devices} leaves it out. Trouble that only starting the card would
   * show is not known here.
   */
  public Optional<String> problem() {
    return Optional.ofNullable((String) properties.get("problem"))
        .or(() -> Optional.ofNullable(NativeRuntime.whyLeftOut(index())));
  }

  /**
   * Returns all that {@code offload devices --json} gives for the card but the thresholds, with the
   * same keys in the same order. A value is a {@code String}, a {@code Long}, a {@code Boolean}, a
   * {@code List<Long>}, or null where it is not known. The map is unmodifiable.
   */
  public Map<String, @Nullable Object> properties() {
    return properties;
  }

  /**
   * Returns about how many random elements it takes for this card to beat this JVM's {@code
   * Arrays.sort}; or nothing if it never does, if it cannot be used, or under {@code gpu.disable}.
   * The first call on this object starts the card and measures it, even without {@code gpu.enable}.
   *
   * @param elementType {@code int.class}, {@code double.class} and so on
   * @throws IllegalArgumentException if {@link GpuArrays} cannot sort that type
   */
  public OptionalInt sortThreshold(Class<?> elementType) {
    ElementType type = ElementType.of(elementType);
    boolean usable = problem().isEmpty() && !Settings.CURRENT.disabled(Feature.SORT);
    return NativeRuntime.unlessNever(usable ? thresholds()[type.ordinal()] : NativeRuntime.NEVER);
  }

  private int[] thresholds() {
    synchronized (measuring) {
      if (thresholds == null) {
        byte[] descriptors = new byte[ElementType.values().length];
        for (ElementType type : ElementType.values()) {
          descriptors[type.ordinal()] = (byte) type.descriptor;
        }
        thresholds =
            NativeDevices.measureThresholds(index(), NativeRuntime.VECTORISED_JDK, descriptors);
      }
      return thresholds;
    }
  }

  private <T> T known(String key, Class<T> type) {
    return type.cast(requireNonNull(properties.get(key)));
  }

  @Override
  public String toString() {
    return "%d: %s (compute capability %s, %d multiprocessors, %d MiB)"
            .formatted(index(), name(), computeCapability(), multiprocessors(), memoryBytes() >> 20)
        + problem().map(cause -> ", which cannot be used: " + cause).orElse("");
  }
}
