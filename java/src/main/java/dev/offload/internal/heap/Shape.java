package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How some objects of one class lie on the card. native/heap/shapes.hpp explains the fields. */
final class Shape {
  private static final Member[] NONE = {};

  /** For so few, a bulk copy takes longer to start. */
  private static final int MOST_BYTES_BY_WORDS = 32;

  final int id;
  final Class<?> type;
  final int classId;
  final boolean isArray;
  final long arrayBase;

  /** Of the record, or of each element. */
  final int width;

  final int leastBytes;
  final int longestCopied;
  final boolean hasIdentity;
  final @Nullable Target elements;

  int alignment;
  Member[] primitives = NONE;
  Member[] references = NONE;
  Member[] written = NONE;

  /** Of the last field that is read, in an object on the heap. */
  long endOnHeap;

  Shape(
      int id,
      Class<?> type,
      int classId,
      int width,
      int leastBytes,
      int longestCopied,
      boolean hasIdentity,
      @Nullable Target elements) {
    this.id = id;
    this.type = type;
    this.classId = classId;
    this.width = width;
    this.leastBytes = leastBytes;
    this.longestCopied = longestCopied;
    this.hasIdentity = hasIdentity;
    this.elements = elements;
    isArray = type.isArray();
    arrayBase = isArray ? RAW.arrayBaseOffset(type) : 0;
    alignment = holdsReferences() ? Refs.BYTES : Long.BYTES;
  }

  void add(Member member, boolean isRead, boolean isWritten) {
    if (isRead && member.isReference()) {
      references = with(references, member);
    } else if (isRead) {
      primitives = with(primitives, member);
    }
    if (isRead && member.heapOffset() != Member.IDENTITY_HASH) {
      int bytes = member.isReference() ? Refs.HEAP_BYTES : member.width();
      endOnHeap = Math.max(endOnHeap, member.heapOffset() + bytes);
    }
    if (isWritten) {
      written = with(written, member);
    }
    alignment = Math.max(alignment, member.width());
  }

  private static Member[] with(Member[] members, Member more) {
    Member[] all = Arrays.copyOf(members, members.length + 1);
    all[members.length] = more;
    return all;
  }

  boolean holdsReferences() {
    return isArray && !type.getComponentType().isPrimitive();
  }

  /** Whether all that a kernel reads of such an object are its own bytes. */
  boolean isLeaf() {
    return references.length == 0 && !holdsReferences() && !hasIdentityHash();
  }

  boolean hasIdentityHash() {
    boolean has = false;
    for (Member member : primitives) {
      has |= member.heapOffset() == Member.IDENTITY_HASH;
    }
    return has;
  }

  /** For an array of primitives. It may write up to the next multiple of eight bytes. */
  void copyElements(Object array, int length, long address) {
    long bytes = (long) length * width;
    if (bytes > MOST_BYTES_BY_WORDS || arrayBase % Long.BYTES != 0) {
      RAW.copyMemory(array, arrayBase, null, address, bytes);
      return;
    }
    // An object on the heap ends at such a multiple too.
    for (int at = 0; at < bytes; at += Long.BYTES) {
      RAW.putLong(null, address + at, RAW.getLong(array, arrayBase + at));
    }
  }

  int lengthOf(Object object) {
    return isArray ? Array.getLength(object) : 0;
  }

  /** Without what the object refers to. */
  long bytes(int length) {
    return Math.max(isArray ? (long) width * length : width, leastBytes);
  }
}
