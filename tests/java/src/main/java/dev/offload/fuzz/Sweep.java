package dev.offload.fuzz;

import java.util.List;

/**
 * A way to take {@code j} through some of the columns in a range. {@code skipped} is added to the
 * range's start, and {@code limit} stands for the width in its end.
 */
record Sweep(String form, String skipped, String limit) {
  private static final String USUAL = "for (int j = FROM; j < TO; j++) {";
  private static final List<String> FORMS =
      """
      for (int j = FROM; j <= TO - 1; j++) {
      for (int j = FROM; TO > j; j = j + 1) {
      for (int j = FROM, end = TO; j < end; ++j) {
      for (int j = FROM; j < TO; j += 2) {
      for (int j = FROM; j <= TO - 1; j += 3) {
      for (int j = FROM; j < TO; j += 33) {
      for (int j = FROM; j < TO; j += d + 1) {
      for (int j = FROM; j != Math.max(FROM, TO); j++) {
      for (int j = FROM - 1; ++j < TO;) {
      for (int j = TO - 1; j >= FROM; j--) {
      for (int j = TO - 1; j > FROM - 1; j -= 2) {
      for (int j = TO; j-- > FROM;) {
      for (int t = FROM - 40; t < TO - 40; t++) { int j = t + 40;
      for (int t = MAX - w + FROM; t < MAX - w + TO; t++) { int j = t - (MAX - w);
      for (int t = MAX - w + FROM; t <= MAX - w + TO - 1; t++) { int j = t + w - MAX;
      for (int t = MIN + Math.max(0, TO); t > MIN + FROM; t--) { int j = t - MIN - 1;
      """
          .replaceAll("MAX|MIN", "Integer.$0_VALUE")
          .lines()
          .toList();

  static Sweep any(Dice dice) {
    return new Sweep(
        form(dice),
        dice.percent(75) ? "" : dice.pick(" + 1", " + d", " + i % 3"),
        dice.percent(50)
            ? "w"
            : dice.pick(
                "out.length",
                "out.length",
                "(w - d)",
                "(i % w)",
                "Math.min(w, i)",
                "(w * (d & 1))"));
  }

  /** Its bounds depend on nothing but the width. */
  static Sweep whole(Dice dice) {
    return new Sweep(form(dice), "", "w");
  }

  private static String form(Dice dice) {
    return dice.percent(50) ? USUAL : dice.pick(FORMS);
  }

  Sweep upTo(String newLimit) {
    return new Sweep(form, skipped, newLimit);
  }

  /** Ends inside the loop's braces. */
  String header(String from, String to) {
    return form.replace("FROM", from + skipped).replace("TO", to.replaceAll("\\bw\\b", limit));
  }
}
