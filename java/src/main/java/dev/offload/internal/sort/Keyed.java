package dev.offload.internal.sort;

import java.util.Comparator;

/** What the self-tests sort. Each equals only itself, so that ties can be told apart. */
final class Keyed implements Comparable<Keyed> {
  final int key;

  Keyed(int key) {
    this.key = key;
  }

  @Override
  public int compareTo(Keyed other) {
    return Integer.compare(key, other.key);
  }

  static class Descending implements Comparator<Keyed> {
    @Override
    public final int compare(Keyed one, Keyed other) {
      return other.compareTo(one);
    }
  }
}
