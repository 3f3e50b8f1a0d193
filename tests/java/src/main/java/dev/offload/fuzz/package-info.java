/**
 * Random Java programs, each of which is one stream call, or a loop of them, with a result that
 * Java fixes bit for bit. {@link dev.offload.fuzz.Batch} writes and compiles them, and {@link
 * dev.offload.fuzz.BatchRun} compares Offload with the JVM on them.
 *
 * <p>There are no races, because all data is either never written or belongs to one element, or
 * only accumulates. A method or class can be used only once all its code is written, so the only
 * recursion is that of {@code RecursionRules}, which counts its depth.
 *
 * <p>Most classes here write programs that cover the language. {@code Rows} writes those that test
 * what the compiler proves about inner loops. {@code Snippet} puts uses of the JDK's library, and
 * the other constructs that {@code Family} lists, into both sorts. {@code Pipelines} writes whole
 * streams, over the graphs of {@code Items}. {@code Sequences} writes the loops, to find data that
 * is stale on the card or on the heap.
 */
package dev.offload.fuzz;
