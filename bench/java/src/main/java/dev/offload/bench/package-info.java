/** Benchmarks of the Java API. docs/performance.md says how to run them. */
@NullMarked
package dev.offload.bench;

import org.jspecify.annotations.NullMarked;
