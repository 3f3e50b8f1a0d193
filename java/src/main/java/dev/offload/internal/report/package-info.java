/** Tells of calls: the log, the trace, the profile, JFR and JMX. */
@NullMarked
package dev.offload.internal.report;

import org.jspecify.annotations.NullMarked;
