package dev.offload.internal.sort;

import java.util.Arrays;

/**
 * Finds the indices of a <i>range</i> in a permutation. A range is some neighbouring leaves, which
 * divide the indices among them.
 */
final class RangeRanks {
  /** So the table takes one byte for each index. */
  private static final int POSITIONS_FOR_EACH_COUNT = 4;

  private final int[] order;

  /** Each leaf's first index, and then the end of the last. */
  private final int[] bounds;

  private final int block;

  /** How many of the indices before each block lie before each bound. */
  private final int[][] before;

  RangeRanks(int[] order, int[] bounds) {
    this.order = order;
    this.bounds = bounds;
    block = POSITIONS_FOR_EACH_COUNT * bounds.length;
    before = new int[order.length / block + 1][bounds.length];
    int shortest = Integer.MAX_VALUE;
    for (int leaf = 1; leaf < bounds.length; leaf++) {
      shortest = Math.min(shortest, bounds[leaf] - bounds[leaf - 1]);
    }
    count(Integer.numberOfTrailingZeros(Integer.highestOneBit(shortest)));
  }

  /** No cell of 2^{@code shift} indices has more than one bound in it. */
  private void count(int shift) {
    int[] nextBound = new int[(order.length >> shift) + 1];
    for (int cell = 0, bound = 1; cell < nextBound.length; cell++) {
      bound += bound + 1 < bounds.length && bounds[bound] <= cell << shift ? 1 : 0;
      nextBound[cell] = bound;
    }
    int[] inLeafBefore = new int[bounds.length];
    for (int row = 1; row < before.length; row++) {
      countBlock((row - 1) * block, shift, nextBound, inLeafBefore);
      for (int bound = 1; bound < bounds.length; bound++) {
        before[row][bound] = before[row][bound - 1] + inLeafBefore[bound];
      }
    }
  }

  private void countBlock(int start, int shift, int[] nextBound, int[] inLeafBefore) {
    for (int position = start; position < start + block; position++) {
      int bound = nextBound[order[position] >> shift];
      inLeafBefore[bound + ((bounds[bound] - 1 - order[position]) >>> (Integer.SIZE - 1))]++;
    }
  }

  /** Its indices go from one bound up to another. */
  final class Range {
    private final int low;
    private final int high;

    Range(int from, int to) {
      low = Arrays.binarySearch(bounds, from);
      high = Arrays.binarySearch(bounds, to);
    }

    /** How many of its indices stand before the position. */
    int rank(int position) {
      int rank = beforeBlock(position / block);
      for (int at = position - position % block; at < position; at++) {
        rank += holds(at) ? 1 : 0;
      }
      return rank;
    }

    /** The position of its index that has so many others before it. */
    int select(int rank) {
      int row = 0;
      for (int end = before.length; end - row > 1; ) {
        int middle = (row + end) >>> 1;
        if (beforeBlock(middle) <= rank) {
          row = middle;
        } else {
          end = middle;
        }
      }
      int position = row * block;
      for (int seen = beforeBlock(row); seen <= rank; position++) {
        seen += holds(position) ? 1 : 0;
      }
      return position - 1;
    }

    private int beforeBlock(int row) {
      return before[row][high] - before[row][low];
    }

    private boolean holds(int position) {
      return Integer.compareUnsigned(order[position] - bounds[low], bounds[high] - bounds[low]) < 0;
    }
  }
}
