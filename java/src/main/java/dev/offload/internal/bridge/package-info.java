/**
 * The native library: its loading, its entry points, and the objects that it reads and writes. JNI
 * finds these classes and their members by name.
 */
@NullMarked
package dev.offload.internal.bridge;

import org.jspecify.annotations.NullMarked;
