package dev.offload.internal.heap;

import dev.offload.internal.config.Tuning;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Measures trees and finds shared objects, for one thread at a time. */
final class Surveyor extends TreeWalk {
  private static final int REMEMBERED = 1024;

  // For the batch of elements that is being measured.
  final int[] ends = new int[Batch.MOST];
  final long[] notes = new long[Batch.MOST];

  /** On the element that was followed last. */
  long note;

  private final Survey survey;

  /** By shape, the batch to which it adds. */
  private final @Nullable Bodies[] open;

  private final Deque<Bodies> unmeasured = new ArrayDeque<>();
  private @Nullable Batch current;
  private long objects;

  // So that threads do not queue for an object that all elements refer to.
  private final @Nullable Object[] metObjects = new Object[REMEMBERED];
  private final @Nullable Shape[] metShapes = new Shape[REMEMBERED];
  private final int[] metEntries = new int[REMEMBERED];

  Surveyor(Survey survey, int shapes) {
    this.survey = survey;
    open = new Bodies[shapes];
  }

  /** Also measures the objects that it leads to, while they are few and in the cache. */
  void visit(Batch first) {
    for (Batch batch = first; batch != null; batch = unmeasured.poll()) {
      current = batch;
      objects = 0;
      batch.survey(this);
      batch.objects += objects;
    }
  }

  @Override
  void meetBody(Object object, Shape shape, int length, long offset) {
    objects++;
  }

  @Override
  void meetNull(long slot) {
    if (slot == IN_TABLE) {
      note = 0;
    }
  }

  @Override
  void meetCopy(long slot, Shape shape, int length, long offset) {
    if (slot == IN_TABLE) {
      note = Refs.tail(shape.classId, length);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  void meetShared(long slot, Object object, Shape shape, int length) {
    int hash = Identities.hashOf(object);
    int at = hash & (REMEMBERED - 1);
    if (metObjects[at] != object || metShapes[at] != shape) {
      metEntries[at] = enter(object, shape, length, hash);
      metObjects[at] = object;
      metShapes[at] = shape;
    }
    if (slot == IN_TABLE) {
      note = Elements.noteOfShared(metEntries[at], length);
    }
  }

  private int enter(Object object, Shape shape, int length, int hash) {
    if (length >= Tuning.LEAST_SURVEYED_APART && shape.holdsReferences()) {
      return survey.enterTable((Object[]) object, shape, hash);
    }
    Bodies batch = open[shape.id];
    if (batch != null && batch.isFull() && unmeasured.remove(batch)) {
      survey.putOff(batch); // For any thread.
    }
    if (batch == null || batch.isFull()) {
      batch = open[shape.id] = survey.register(new Bodies(shape));
    }
    int offered = Survey.entryOf(batch, batch.offer(object));
    int entry = survey.enter(hash, object, shape, offered);
    if (entry == offered) {
      if (batch.isSurveyed() && batch != current) {
        unmeasured.add(batch);
      }
      batch.keepOffered();
    }
    return entry;
  }

  @Override
  void meetMisfit(Target target, @Nullable Object object) {
    survey.findings.noteMisfit(target, object);
  }
}
