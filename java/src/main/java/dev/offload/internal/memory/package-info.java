/** The elements of device arrays, on the card and on the heap. */
@NullMarked
package dev.offload.internal.memory;

import org.jspecify.annotations.NullMarked;
