package dev.offload.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The arrays that a sweep's arguments ask for: {@code [TYPE...] [DISTRIBUTION...] SIZE...}. */
record Cases(List<KeyType> types, List<Distribution> distributions, List<Integer> sizes) {
  interface Action {
    void run(KeyType type, Distribution distribution, int size);
  }

  static Cases parse(List<String> arguments) {
    List<String> words = new ArrayList<>(arguments);
    List<KeyType> types = take(KeyType.values(), words);
    List<Distribution> distributions = take(Distribution.values(), words);
    return new Cases(
        types, distributions, words.stream().map(size -> (int) Double.parseDouble(size)).toList());
  }

  /** Removes the names of constants from the words, and returns those constants or else all. */
  private static <E extends Enum<E>> List<E> take(E[] all, List<String> words) {
    List<E> named = Stream.of(all).filter(value -> words.contains(value.name())).toList();
    named.forEach(value -> words.remove(value.name()));
    return named.isEmpty() ? List.of(all) : named;
  }

  void forEach(Action action) {
    for (int size : sizes) {
      for (KeyType type : types) {
        for (Distribution distribution : distributions) {
          action.run(type, distribution, size);
        }
      }
    }
  }
}
