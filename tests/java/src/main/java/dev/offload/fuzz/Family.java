package dev.offload.fuzz;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The constructs that come from the {@link Grammar}. Each has a rule of its name, in lower case,
 * for statements. It may have more, with these endings: {@code Own} for statements that write the
 * data of element {@code i}, {@code Fault} for those that throw, and {@code Row} for patterns like
 * the {@link RowPatterns}.
 */
enum Family {
  LAMBDAS,
  RECORDS,
  CONCATENATION,
  STREAMS,
  PATTERNS(21),
  RANDOM,
  ATOMICS,
  LOCKS,
  OWN_ATOMICS,
  VOLATILES,
  RECURSION,
  STRINGS,
  CLASSES,
  COLLECTIONS,
  BUFFERS,
  SEGMENTS(22),
  IMAGES,
  COLD_CODE,
  TEMPORARIES,
  CONSTANTS;

  private final int firstRelease;

  Family() {
    this(17);
  }

  Family(int firstRelease) {
    this.firstRelease = firstRelease;
  }

  static List<Family> in(int release) {
    return Stream.of(values()).filter(family -> family.firstRelease <= release).toList();
  }

  String rule() {
    return name().toLowerCase(Locale.ROOT);
  }
}
