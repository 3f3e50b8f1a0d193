package dev.offload.internal.bridge;

import dev.offload.Reason;

/** What keeps the GPU out of use for good. The detail gives the cause and the cure. */
public record Problem(Reason reason, String detail) {}
