package apps;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import timing.Job;

/** Business reporting: four queries over a List of order rows. */
final class Analytics implements Job<String> {
  enum Region {
    AMER,
    EMEA,
    APAC,
    LATAM
  }

  record Order(
      long id,
      int customer,
      Region region,
      String category,
      LocalDate date,
      int quantity,
      long priceCents,
      double discount) {
    double revenue() {
      return quantity * priceCents * (1 - discount) / 100;
    }
  }

  private final List<Order> orders = new ArrayList<>();

  Analytics(double scale) {
    var rnd = new SplittableRandom(8);
    String[] categories = {"books", "games", "garden", "tools", "toys", "food", "music"};
    List<LocalDate> days = LocalDate.of(2022, 1, 1).datesUntil(LocalDate.of(2025, 1, 1)).toList();
    Region[] regions = Region.values();
    for (int i = 0, n = Scale.size(scale, 5000, 40_000_000); i < n; i++) {
      orders.add(
          new Order(
              i,
              rnd.nextInt(50_000),
              regions[rnd.nextInt(4)],
              categories[rnd.nextInt(7)],
              days.get(rnd.nextInt(days.size())),
              rnd.nextInt(1, 20),
              rnd.nextInt(100, 20_000),
              rnd.nextInt(30) / 100.0));
    }
  }

  @Override
  public String run() {
    LocalDate from = LocalDate.of(2023, 1, 1);
    Map<Region, Double> byRegion =
        orders.parallelStream()
            .filter(o -> o.date().isAfter(from))
            .collect(groupingBy(Order::region, summingDouble(Order::revenue)));
    double books =
        orders.parallelStream()
            .filter(o -> o.category().equals("books") && o.quantity() > 5)
            .mapToDouble(Order::revenue)
            .sum();
    Map<Integer, Long> byCustomer =
        orders.parallelStream().collect(groupingBy(Order::customer, counting()));
    Order largest =
        orders.parallelStream().max(Comparator.comparingDouble(Order::revenue)).orElseThrow();
    return String.format(
        Locale.ROOT,
        "%.6e/%.6e/%d/%d",
        byRegion.get(Region.EMEA),
        books,
        Collections.max(byCustomer.values()),
        largest.id());
  }
}
