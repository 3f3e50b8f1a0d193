package dev.offload.internal.heap;

import dev.offload.internal.memory.JavaHeap;
import java.lang.ref.SoftReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the native library asks of a survey whose parts stay on the card, or that shares a call with
 * such a one. native/heap/heap_survey.hpp explains the methods.
 */
final class Keeper {
  /**
   * A survey refers to classes, and so through their static fields perhaps to its own objects. So
   * the one of them whose loader is the youngest holds it, and the library only refers to it
   * weakly. It is held softly, since the program has the first claim to the heap.
   */
  private static final ClassValue<Set<SoftReference<Survey>>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Set<SoftReference<Survey>> computeValue(Class<?> type) {
          return ConcurrentHashMap.newKeySet();
        }
      };

  /** A weak reference, an address, and its slots in the survey's tables. */
  private static final int BYTES_FOR_EACH_SHARED = 144;

  private final Survey survey;

  Keeper(Survey survey) {
    this.survey = survey;
  }

  /**
   * Returns what holds the survey until it is cleared, or null if the heap has no room to spare for
   * its references.
   */
  @Nullable SoftReference<Survey> retain() {
    survey.forgetKnown();
    if (sharedObjects() >= JavaHeap.freeBytes() / 4 / BYTES_FOR_EACH_SHARED) {
      return null;
    }
    Set<SoftReference<Survey>> all = BY_CLASS.get(youngestClass());
    all.removeIf(held -> held.refersTo(null));
    SoftReference<Survey> hold = new SoftReference<>(survey);
    all.add(hold);
    return hold;
  }

  private Class<?> youngestClass() {
    Class<?> youngest = Keeper.class;
    for (int id = 0; id < survey.shapeCount(); id++) {
      Shape shape = survey.shape(id);
      if (shape != null && depthOf(shape.type) > depthOf(youngest)) {
        youngest = shape.type;
      }
    }
    return youngest;
  }

  /** A loader of the program's own may have no parent. */
  private static int depthOf(Class<?> type) {
    int depth = 0;
    for (ClassLoader loader = type.getClassLoader(); loader != null; loader = loader.getParent()) {
      depth += isBuiltIn(loader) ? 1 : 3;
    }
    return depth;
  }

  private static boolean isBuiltIn(ClassLoader loader) {
    return loader == ClassLoader.getSystemClassLoader()
        || loader == ClassLoader.getPlatformClassLoader();
  }

  void letGo(int part, boolean isWatched) {
    if (survey.part(part) instanceof Shared shared) {
      shared.letGo(isWatched ? new Addresses() : null);
    }
  }

  long[] placeTable() {
    return ((Table) survey.part(0)).place();
  }

  long @Nullable [] trace(int part, long offset, long bytes) {
    Tracer tracer = new Tracer(survey, offset, offset + bytes);
    survey.part(part).trace(tracer);
    return tracer.runs();
  }

  /** Negative if the object is none of the shared ones. */
  long find(Object object) {
    int entry = survey.entryInAnyShape(object);
    return entry == Identities.ABSENT ? -1 : survey.addressOf(entry);
  }

  boolean overlaps(Keeper other) {
    if (!hasIdentities() && !other.hasIdentities()) {
      return false;
    }
    return sharedObjects() < other.sharedObjects() ? meets(other.survey) : other.meets(survey);
  }

  private boolean hasIdentities() {
    boolean has = false;
    for (int id = 0; !has && id < survey.partCount(); id++) {
      has = survey.part(id) instanceof Shared shared && shared.shape().hasIdentity;
    }
    return has;
  }

  private long sharedObjects() {
    long count = 0;
    for (int id = 0; id < survey.partCount(); id++) {
      count += survey.part(id) instanceof Shared shared ? shared.members() : 0;
    }
    return count;
  }

  private boolean meets(Survey other) {
    for (int id = 0; id < survey.partCount(); id++) {
      if (survey.part(id) instanceof Shared shared && meets(shared, other)) {
        return true;
      }
    }
    return false;
  }

  private static boolean meets(Shared shared, Survey other) {
    for (int position = 0; position < shared.members(); position++) {
      Object object = shared.object(position);
      int entry = object == null ? Identities.ABSENT : other.entryInAnyShape(object);
      if (entry != Identities.ABSENT
          && (shared.shape().hasIdentity || other.shapeOf(entry).hasIdentity)) {
        return true;
      }
    }
    return false;
  }

  int addGuest(Keeper kept) {
    return survey.register(new Guest(kept.survey)).id;
  }
}
