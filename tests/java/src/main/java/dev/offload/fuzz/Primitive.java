package dev.offload.fuzz;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The primitive types, and values of them that favour the edges. */
enum Primitive implements Type {
  BOOLEAN('Z', "Boolean"),
  BYTE('B', "Byte"),
  SHORT('S', "Short"),
  CHAR('C', "Character"),
  INT('I', "Integer"),
  LONG('J', "Long"),
  FLOAT('F', "Float"),
  DOUBLE('D', "Double");

  static final List<Primitive> INTEGRAL = List.of(BYTE, SHORT, CHAR, INT, INT, LONG, LONG);
  static final List<Primitive> NUMERIC =
      Stream.concat(INTEGRAL.stream(), Stream.of(FLOAT, FLOAT, DOUBLE, DOUBLE)).toList();
  static final List<Primitive> ANY = Stream.concat(NUMERIC.stream(), Stream.of(BOOLEAN)).toList();

  private static final List<Integer> EDGE_BITS = List.of(0, 1, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53);
  private static final List<Double> EDGE_REALS =
      Stream.of(
              "0 1 0.1 0.5 1.5 2.5 0.49999999999999994 0.49999997 255.9 65536.5 8388609 0x1p31"
                  .concat(" 4503599627370497 0x1p63 1e19 0x1p-149 0x1p-126 0x1.fffffep127")
                  .concat(" 0x1p-1074 0x1p-1022 0x1.fffffffffffffp1023 Infinity NaN")
                  .split(" "))
          .map(Double::valueOf)
          .toList();

  final char descriptor;
  final String box;

  Primitive(char descriptor, String box) {
    this.descriptor = descriptor;
    this.box = box;
  }

  static Primitive of(Class<?> type) {
    return named(type.getName());
  }

  static Primitive named(String javaName) {
    return valueOf(javaName.toUpperCase(Locale.ROOT));
  }

  static Primitive of(char descriptor) {
    return ANY.stream().filter(type -> type.descriptor == descriptor).findFirst().orElseThrow();
  }

  @Override
  public String javaName() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isIntegral() {
    return INTEGRAL.contains(this);
  }

  Object value(Dice dice) {
    return switch (this) {
      case BOOLEAN -> dice.percent(50);
      case BYTE -> (byte) whole(dice, 8);
      case SHORT -> (short) whole(dice, 16);
      case CHAR -> (char) whole(dice, 16);
      case INT -> (int) whole(dice, 32);
      case LONG -> whole(dice, 64);
      case FLOAT -> (float) real(dice, Float.intBitsToFloat((int) dice.bits()));
      case DOUBLE -> real(dice, Double.longBitsToDouble(dice.bits()));
    };
  }

  String literal(Dice dice) {
    Object value = value(dice);
    String text =
        switch (this) {
          case BOOLEAN, INT -> value.toString();
          case BYTE, SHORT -> "(" + javaName() + ") " + value;
          case CHAR -> "(char) " + (int) (Character) value;
          case LONG -> value + "L";
          case FLOAT, DOUBLE ->
              (value + (this == FLOAT ? "f" : "d"))
                  .replaceFirst("NaN.", box + ".NaN")
                  .replaceFirst("Infinity.", box + ".POSITIVE_INFINITY");
        };
    return text.matches("[-(].*") ? "(" + text + ")" : text;
  }

  private static long whole(Dice dice, int width) {
    int form = dice.between(0, 9);
    if (form < 3) {
      long power = 1L << (form == 0 ? width - 1 : dice.pick(EDGE_BITS));
      return (dice.percent(50) ? power : -power) + dice.between(-1, 1);
    }
    return form < 6 ? dice.between(-9, 40) : dice.bits();
  }

  private static double real(Dice dice, double anyBits) {
    int form = dice.between(0, 9);
    if (form < 3) {
      return dice.pick(EDGE_REALS) * (dice.percent(50) ? 1 : -1);
    }
    return form == 3 ? anyBits : form < 6 ? dice.between(-40, 40) / 4.0 : (int) dice.bits() / 3e6;
  }
}
