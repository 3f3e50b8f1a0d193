package dev.offload;

/** What keeps the GPU out of use for good. The detail gives the cause and the cure. */
record Problem(Reason reason, String detail) {}
