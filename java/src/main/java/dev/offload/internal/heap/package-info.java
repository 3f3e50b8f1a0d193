/**
 * Moves many objects between the heap and a call's image, on all cores. The native library's walk
 * describes the classes, and its copy threads call these methods, which JNI finds by name. Through
 * JNI itself, each object would take some hundred times as long.
 */
@NullMarked
package dev.offload.internal.heap;

import org.jspecify.annotations.NullMarked;
