package dev.offload.internal.comparator;

/** What a local or a place on the stack holds while a comparator's code is followed. */
sealed interface Value permits Expression, Comparison {}
