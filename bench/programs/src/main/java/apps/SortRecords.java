package apps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import timing.Job;

/** Back office: sorting trade records by comparators, the three usual ways. */
final class SortRecords implements Job<String> {
  record Trade(long timestamp, int account, double price, int id) {}

  private final List<Trade> trades = new ArrayList<>();

  SortRecords(double scale) {
    var rnd = new SplittableRandom(10);
    for (int i = 0, n = Scale.size(scale, 5000, 2_000_000); i < n; i++) {
      trades.add(
          new Trade(
              rnd.nextLong(1L << 40), rnd.nextInt(10_000), rnd.nextInt(1_000_000) / 100.0, i));
    }
  }

  static long hash(List<Trade> list) {
    long h = 0;
    for (int i = 0; i < list.size(); i += 7) {
      h = h * 31 + list.get(i).id();
    }
    return h;
  }

  @Override
  public String run() {
    List<Trade> byTime = new ArrayList<>(trades);
    byTime.sort(Comparator.comparingLong(Trade::timestamp));
    List<Trade> byAccount =
        trades.parallelStream()
            .sorted(Comparator.comparing(Trade::account).thenComparing(Trade::timestamp))
            .toList();
    Trade[] byPrice = trades.toArray(Trade[]::new);
    Arrays.parallelSort(byPrice, Comparator.comparingDouble(Trade::price).reversed());
    return Long.toString(hash(byTime) ^ hash(byAccount) ^ hash(Arrays.asList(byPrice)));
  }
}
