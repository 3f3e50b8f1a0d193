/** Patches the JDK's sorts and streams to call the hooks. No other package depends on this one. */
@NullMarked
package dev.offload.internal.agent;

import org.jspecify.annotations.NullMarked;
