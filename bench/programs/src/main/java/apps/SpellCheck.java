package apps;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import timing.Job;

/** Text: for each misspelt word, the least Levenshtein distance to any dictionary word. */
final class SpellCheck implements Job<String> {
  private final List<String> dictionary;
  private final List<String> typos;

  SpellCheck(double scale) {
    var rnd = new SplittableRandom(9);
    dictionary = Stream.generate(() -> word(rnd)).limit(scale == 0 ? 2000 : 200_000).toList();
    typos = Stream.generate(() -> word(rnd)).limit(Scale.size(scale, 3, 200)).toList();
  }

  static String word(SplittableRandom rnd) {
    var sb = new StringBuilder();
    for (int i = rnd.nextInt(5, 16); i > 0; i--) {
      sb.append((char) ('a' + rnd.nextInt(26)));
    }
    return sb.toString();
  }

  static int levenshtein(String a, String b) {
    int[] previous = new int[b.length() + 1];
    int[] current = new int[b.length() + 1];
    for (int j = 0; j <= b.length(); j++) {
      previous[j] = j;
    }
    for (int i = 1; i <= a.length(); i++) {
      current[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int cost = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
        current[j] = Math.min(Math.min(current[j - 1], previous[j]) + 1, previous[j - 1] + cost);
      }
      int[] t = previous;
      previous = current;
      current = t;
    }
    return previous[b.length()];
  }

  @Override
  public String run() {
    long hash = 0;
    for (String typo : typos) {
      hash =
          hash * 31
              + dictionary.parallelStream().mapToInt(w -> levenshtein(typo, w)).min().orElseThrow();
    }
    return Long.toString(hash);
  }
}
