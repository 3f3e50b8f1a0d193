/** Sorts and selections: their routing, and the JVM's side. */
@NullMarked
package dev.offload.internal.sort;

import org.jspecify.annotations.NullMarked;
