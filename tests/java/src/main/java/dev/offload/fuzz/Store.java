package dev.offload.fuzz;

/**
 * A variable of a {@link Sequences} program that holds much data. The program's {@code n}, {@code
 * height}, {@code width} and {@code count} give the sizes.
 */
record Store(String name, Shape shape, Primitive element) {
  enum Shape {
    FLAT("n"),
    BUFFER("n"),
    GRID("(height * width)"),
    /** A flat array that may also be a row of a grid. */
    ROW("width"),
    /** Each has a row, which may also be a grid's, and a cell of its own. */
    RECORDS("count");

    final String length;

    Shape(String length) {
      this.length = length;
    }
  }

  static final String RECORD = "record Entry(int key, double[] row, Cell cell) {}\n";

  boolean isArray() {
    return shape == Shape.FLAT || shape == Shape.ROW;
  }

  /** Whether it may hold a row that a store of another name holds too. */
  boolean hasRows() {
    return shape != Shape.FLAT && shape != Shape.BUFFER;
  }

  String length() {
    return shape.length;
  }

  int elementBytes() {
    return switch (element) {
      case BOOLEAN, BYTE -> 1;
      case SHORT, CHAR -> 2;
      case INT, FLOAT -> 4;
      case LONG, DOUBLE -> 8;
    };
  }

  String type() {
    return switch (shape) {
      case FLAT, ROW -> element.javaName() + "[]";
      case BUFFER -> "ByteBuffer";
      case GRID -> "double[][]";
      case RECORDS -> "List<Entry>";
    };
  }

  /** An expression for new data, which depends on the trial's seed alone. */
  String fresh() {
    return switch (shape) {
      case FLAT, ROW -> "trial.fill(new %s[%s])".formatted(element.javaName(), length());
      case BUFFER -> "trial.noise(ByteBuffer.allocateDirect(4 * n).order(ByteOrder.nativeOrder()))";
      case GRID -> "trial.grid(height, width)";
      case RECORDS ->
          "new ArrayList<>(Arrays.asList(trial.fill(new Entry[count],"
              + " () -> new Entry(trial.below(99), trial.fill(new double[4]), new Cell()))))";
    };
  }

  /** The index is a name or in brackets, here and below. */
  String read(String index) {
    return switch (shape) {
      case FLAT, ROW -> "%s[%s]".formatted(name, index);
      case BUFFER -> "%s.getInt(4 * %s)".formatted(name, index);
      case GRID -> "%s[%s / width][%2$s %% width]".formatted(name, index);
      case RECORDS ->
          "mix(E.key() + E.cell().value, E.row()[%s %% 3])"
              .formatted(index)
              .replace("E.", "%s.get(%s).".formatted(name, index));
    };
  }

  /** A statement that stores some high bits of a long. */
  String write(String index, String hash) {
    String value = narrowed(hash);
    return switch (shape) {
      case FLAT, ROW, GRID -> "%s = %s;".formatted(read(index), value);
      case BUFFER -> "%s.putInt(4 * %s, %s);".formatted(name, index, value);
      case RECORDS -> "%s.get(%s).cell().value = %s;".formatted(name, index, value);
    };
  }

  String narrowed(String hash) {
    return "(%s) (mix(%s, 0) >> 40)".formatted(element.javaName(), hash);
  }
}
