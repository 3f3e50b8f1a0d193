package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * Writes a loop of parallel calls on large data, with host code between them. Whatever a call or
 * the host reads feeds the result, so a byte that is stale on either side shows.
 */
final class Sequences {
  private static final int MOST_CALLS = 40;

  private final Source source;
  private final Dice dice;
  private final boolean isPlain;
  private final Stores stores;
  private final Sites sites;
  private final HostSteps steps;

  private Sequences(Source source, boolean isPlain) {
    this.source = source;
    this.dice = source.dice;
    this.isPlain = isPlain;
    stores = new Stores(source, isPlain);
    sites = new Sites(source, stores, isPlain);
    steps = new HostSteps(source, stores);
  }

  /** A plain loop has only host code that lets results stay on the card, until it ends. */
  static String write(Source source, boolean isPlain) {
    source.features.add(isPlain ? "plain loop" : "disturbed loop");
    return new Sequences(source, isPlain).write();
  }

  static String caught(String code) {
    return """
    try {
    %s
    } catch (ArithmeticException | IndexOutOfBoundsException e) {
    total = mix(total, e.getClass().getName().length());
    }"""
        .formatted(code);
  }

  private String write() {
    int siteCount = dice.pick(List.of(1, 1, 2, 2, 2, 3, 3, 4));
    int calls = dice.between(dice.percent(15) ? 5 : 24, MOST_CALLS);
    int iterations = Math.max(2, calls / siteCount);
    StringBuilder body = new StringBuilder();
    for (String call : dice.several(siteCount, siteCount, sites::any)) {
      body.append(
          !body.isEmpty() && dice.percent(15) ? when(steps.sometimes(), call) : call + "\n");
      dice.several(0, 3, this::hostStep).forEach(body::append);
    }
    if (!isPlain) {
      dice.several(1, 2, this::disturbance).forEach(body::append);
    }
    String late = "step == " + dice.between(iterations / 2, iterations - 1);
    String ending =
        dice.either(15, () -> "")
            .or(2, () -> source.having("left by a host exception", when(late, steps.failure())))
            .or(
                2,
                () -> source.having("left by an element's exception", sites.throwing(late) + "\n"))
            .orIf(
                !isPlain,
                3,
                () -> source.having("element's exception", caught(sites.throwing(late)) + "\n"))
            .roll();
    String loop =
        "for (int step = 0; step < %s; step++) {\n%s%s}".formatted(iterations, body, ending);
    return (ending.isEmpty() || ending.startsWith("try") ? loop : caught(loop))
        + stores.all.stream()
            .map(store -> "\ntrial.watch(\"%s\", %1$s);".formatted(store.name()))
            .collect(joining())
        + "\nreturn total;\n";
  }

  private String hostStep() {
    if (!isPlain && dice.percent(25)) {
      return disturbance();
    }
    return dice.percent(40) ? when(steps.sometimes(), steps.plain()) : steps.plain() + "\n";
  }

  /** Mostly now and then, so that it meets data that has been kept. */
  private String disturbance() {
    String code = steps.disturbing();
    boolean isSlow = code.contains("System.gc") || code.contains("trial.fill");
    return !isSlow && dice.percent(15) ? code + "\n" : when(steps.sometimes(), code);
  }

  private static String when(String condition, String code) {
    return "if (%s) {\n%s\n}\n".formatted(condition, code);
  }
}
