package dev.offload.fuzz;

/** The static type of a generated expression. */
sealed interface Type permits Primitive, Reference {
  String javaName();
}
