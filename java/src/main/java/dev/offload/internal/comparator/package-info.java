/**
 * Reads a comparator's bytecode, and finds the primitive keys that give its order. It does not ask
 * whether taking them has side effects.
 */
@NullMarked
package dev.offload.internal.comparator;

import org.jspecify.annotations.NullMarked;
