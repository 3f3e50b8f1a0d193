package dev.offload.fuzz;

import java.util.List;

/**
 * Templates for the operators and library methods that are exact and cannot throw, by result type.
 * See {@link Scope#fill} for the holes.
 */
final class Operators {
  private static final String WHOLE =
      """
      ($T + $T); ($T - $T); ($T * $T); ($T & $T); ($T | $T); ($T ^ $T); (-$T); (~$T)
      ($T + $B); ($C - $T); ($T * $S); ($T << $K); ($T >> $K); ($T >>> $K)
      ($T / ($T | 1)); ($T %% ($T | 1)); ($T / ($I | 64)); ($T %% ($B | 2)); ($T / -1); ($T %% -1)
      ($T / 8); ($T %% 16); ($T / 7); ($T %% -10); ($T >>> 33); ($T << -1); ($T >> 64)
      Math.abs($T); Math.min($T, $T); Math.max($T, $T); Math.floorDiv($T, $T | 1)
      Math.floorMod($T, $T | 4); Math.negateExact($T | 1); Math.addExact($T >> 1, $T >> 1)
      Math.subtractExact($T >> 1, $T >> 2); Math.multiplyExact($T >> 16, $B); Math.absExact($T | 1)
      Box.reverse($T); Box.reverseBytes($T); Box.rotateLeft($T, $I); Box.rotateRight($T, $I)
      Box.highestOneBit($T); Box.lowestOneBit($T); Box.sum($T, $T); Box.max($T, $T)
      Box.divideUnsigned($T, $T | 1); Box.remainderUnsigned($T, $T | 2)
      """;
  private static final String REAL =
      """
      ($T + $T); ($T - $T); ($T * $T); ($T / $T); ($T %% $T); (-$T); ($T * $T + $T); ($T - $T * $T)
      ($T + $K); ($K * $T); ($T / $K); ($F - $T); ($T / 3); ($T * 0); (0 - $T); ($T + 0)
      Math.abs($T); Math.min($T, $T); Math.max($T, $T); Math.signum($T); Math.ulp($T)
      Math.fma($T, $T, $T); Math.copySign($T, number($T)); StrictMath.copySign($T, $T)
      Math.nextUp($T); Math.nextDown($T); Math.nextAfter($T, $D); Math.scalb($T, $B); Math.scalb($T, $I)
      Box.min($T, $T); Box.sum($T, $T)
      """;
  private static final String INT =
      """
      ($B + $C); ($S * $S); ($C * $C); ($B >>> $K); ($C << $K); (~$C); (-$B); ($S / ($B | 1))
      Integer.bitCount($I); Long.bitCount($J); Integer.signum($I); Long.signum($J)
      Integer.numberOfLeadingZeros($I); Integer.numberOfTrailingZeros($I)
      Long.numberOfLeadingZeros($J); Long.numberOfTrailingZeros($J)
      Integer.compare($I, $I); Long.compare($J, $J); Float.compare($F, $F); Double.compare($D, $D)
      Integer.compareUnsigned($I, $I); Long.compareUnsigned($J, $J); Boolean.compare($Z, $Z)
      Character.compare($C, $C); Byte.toUnsignedInt($B); Short.toUnsignedInt($S)
      Long.hashCode($J); Double.hashCode($D); Float.floatToIntBits($F)
      Float.floatToRawIntBits(number($F)); Math.round($F); Math.getExponent($F); Math.getExponent($D)
      Math.toIntExact($J >> 32); Math.floorMod($J, $I | 1)
      """;
  private static final String LONG =
      """
      ((long) $I * $I); Math.multiplyHigh($J, $J); Math.multiplyFull($I, $I); Math.round($D)
      Integer.toUnsignedLong($I); Double.doubleToLongBits($D); Double.doubleToRawLongBits(number($D))
      """;
  private static final String FLOAT = "Float.intBitsToFloat($I); ((float) Math.sqrt($F))\n";
  private static final String DOUBLE =
      """
      Math.sqrt($D); Math.floor($D); Math.ceil($D); Math.rint($D); Math.IEEEremainder($D, $D)
      Math.toRadians($D); Math.toDegrees($D); StrictMath.sqrt($D); Double.longBitsToDouble($J)
      """;
  private static final String BOOLEAN =
      """
      ($N < $N); ($N <= $N); ($N > $N); ($N >= $N); ($N == $N); ($N != $N); ($I < $I); ($J >= $J)
      ($F < $F); ($F >= $F); ($D > $D); ($D <= $D); ($I > 0); ($K == 0); ($D != 0)
      ($Z && $Z); ($Z || $Z); ($Z && $Z || $Z); (!($Z || $Z) && $Z); (!$Z)
      ($Z & $Z); ($Z | $Z); ($Z ^ $Z); ($Z == $Z); Boolean.logicalXor($Z, $Z)
      Double.isNaN($D); Float.isNaN($F); Double.isInfinite($D); Float.isFinite($F)
      """;
  private static final String NARROW =
      "((name) ($T + $T)); ((name) ($T * $I)); ((name) ($T >>> $K))\n";

  private Operators() {}

  static String pick(Dice dice, Primitive type) {
    String templates =
        switch (type) {
          case BOOLEAN -> BOOLEAN;
          case BYTE -> NARROW;
          case SHORT, CHAR -> NARROW + "Box.reverseBytes($T)";
          case INT -> dice.percent(65) ? WHOLE : INT;
          case LONG -> WHOLE + LONG;
          case FLOAT -> REAL + FLOAT;
          case DOUBLE -> REAL + DOUBLE;
        };
    return dice.pick(List.of(templates.split("; |\n")))
        .replace("$T", "$" + type.descriptor)
        .replace("Box", type.box)
        .replace("name", type.javaName());
  }

  /** Returns an operator and its right side, for a variable of this type. */
  static String assignment(Dice dice, Primitive type) {
    String plain = "= $" + type.descriptor;
    if (type == Primitive.BOOLEAN) {
      return dice.pick(plain, "&= $Z", "|= $Z", "^= $Z");
    }
    if (!type.isIntegral()) {
      return dice.pick(plain, plain, "+= $N", "-= $N", "*= $N", "/= $N", "%%= $N");
    }
    return dice.percent(50)
        ? dice.pick(plain, plain, "+= $N", "-= $N", "*= $N", "+= 200", "/= $D", "%%= $F")
        : dice.pick(
            "&= $K", "|= $K", "^= $K", "<<= $K", ">>= $K", ">>>= $K", "/= $K | 1", "%%= $K | 8");
  }
}
