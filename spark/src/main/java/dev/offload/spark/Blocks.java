package dev.offload.spark;

import java.util.Iterator;

/**
 * Reads the keys of a partition's blocks, and any values, into new blocks. It is done with a block
 * before it asks for the next, since the source may fill the same array again.
 */
final class Blocks<B> {
  private final BlockType<B> type;
  private final Iterator<B> blocks;
  private B block;
  private int read;

  Blocks(BlockType<B> type, Iterator<B> blocks) {
    this.type = type;
    this.blocks = blocks;
    block = type.newBlock(0);
  }

  boolean hasKeys() {
    while (unread() == 0 && blocks.hasNext()) {
      block = blocks.next();
      read = 0;
    }
    return unread() > 0;
  }

  private int unread() {
    return type.lengthOf(block) - read;
  }

  /** Returns the next keys: {@code most} of them, or all that are left. */
  B take(int most) {
    B keys = type.newBlock(0);
    int count = 0;
    while (count < most && hasKeys()) {
      int more = Math.min(unread(), most - count);
      if (count + more > type.lengthOf(keys)) {
        keys = resized(keys, count, (int) Math.min(most, Math.max(count + more, 8L * count)));
      }
      type.copy(block, read, keys, count, more);
      read += more;
      count += more;
    }
    return count == type.lengthOf(keys) ? keys : resized(keys, count, count);
  }

  private B resized(B keys, int count, int length) {
    B copy = type.newBlock(length);
    type.copy(keys, 0, copy, 0, count);
    return copy;
  }
}
