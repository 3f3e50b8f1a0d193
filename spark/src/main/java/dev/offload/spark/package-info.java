/**
 * Offload on Apache Spark: {@link dev.offload.spark.OffloadPlugin} gives each executor its GPU, and
 * {@link dev.offload.spark.GpuRdds} sorts keys, and any values, that are spread over a cluster.
 */
@NullMarked
package dev.offload.spark;

import org.jspecify.annotations.NullMarked;
