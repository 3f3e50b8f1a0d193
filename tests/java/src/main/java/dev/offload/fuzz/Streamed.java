package dev.offload.fuzz;

import java.util.List;

/** The types of a pipeline's elements. {@link ElementRules} has their rules. */
enum Streamed {
  INT("Int", "int"),
  LONG("Long", "long"),
  DOUBLE("Double", "double"),
  BOXED_INT("Box", "Integer"),
  BOXED_LONG("Wide", "Long"),
  BOXED_DOUBLE("Wide", "Double"),
  TEXT("Text", "String"),
  COLOR("Color", "Color"),
  ITEM("Item", "Item"),
  TAG("Tag", "Tag"),
  GROUP("Group", "List<Item>"),
  ENTRY("Entry", "Map.Entry<Integer, Item>"),
  ROW("Row", "int[]"),
  /** Of a random {@link Kind}. */
  OTHER("Other", "$TYPE");

  static final List<Streamed> PRIMITIVES = List.of(INT, LONG, DOUBLE);

  /** Those that an input can hold and a function can make, some several times for weight. */
  static final List<Streamed> OBJECTS =
      List.of(ITEM, ITEM, ITEM, ITEM, TAG, TAG, BOXED_INT, TEXT, COLOR, GROUP, ROW, OTHER, OTHER);

  /** Stands in the names of its rules. */
  final String title;

  final String javaName;

  Streamed(String title, String javaName) {
    this.title = title;
    this.javaName = javaName;
  }

  boolean isPrimitive() {
    return PRIMITIVES.contains(this);
  }

  boolean hasNaturalOrder() {
    return compareTo(ITEM) <= 0;
  }

  /** Whether equals goes by the contents, and so means the same in two trials. */
  boolean hasEquals() {
    return compareTo(ENTRY) <= 0;
  }

  Streamed boxed() {
    return List.of(BOXED_INT, BOXED_LONG, BOXED_DOUBLE).get(PRIMITIVES.indexOf(this));
  }
}
