package dev.offload.internal.stream;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.heap.Difference;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Verification} compares of a stream: the terminal's result where that can be had
 * twice, and else the elements that the kernel hands to the JDK.
 */
record StreamComparison(Split split, Pipeline pipeline, Terminal terminal, Splits splits) {
  /** Functions of the user's that follow the kernel must run only once. */
  boolean endsWithKernel() {
    return split.reducer() instanceof Finishing
        || (split.tail() != null && split.tail().mayHaveEffects());
  }

  @Nullable String obstacle(boolean kernelWrites) {
    Step last = pipeline.step(pipeline.intermediateSteps());
    if (splits.mayGiveAnyElements() || (kernelWrites && splits.mayStopEarly)) {
      return "it may stop at other elements in each run";
    } else if (kernelWrites && last == Step.COLLECT) {
      return "it writes to the heap, and its combiner would run twice";
    }
    return endsWithKernel() && last != Step.TO_ARRAY
        ? "the steps that follow its kernel would run twice"
        : null;
  }

  /** Gives the outcome that the kernel should have given. */
  void runKernelOnJvm(Outcome outcome) {
    Object stream = StreamSteps.ofSteps(pipeline);
    outcome.array = new Terminal(Operation.TO_ARRAY).runPastHook(Call.ofThisThread(), stream);
    outcome.ranOnGpu = true;
  }

  @Nullable String differenceOfElements(Outcome ofGpu, Outcome ofJvm) {
    return new Difference(false).between("the kernel's elements", ofGpu.array, ofJvm.array);
  }

  @Nullable String differenceOfResults(Difference search, Outcome ofGpu, Object ofJdk) {
    Reducer reducer = split.reducer();
    Object result =
        reducer == null
            ? new StreamResults(terminal.operation, pipeline, ofGpu).result()
            : reducer.finish(split.containerOf(ofGpu, 0, pipeline.count));
    if (split.tail() != null) {
      result = split.tail().run(result);
    }
    return search.between("the result", unwrapped(result), unwrapped(ofJdk));
  }

  private @Nullable Object unwrapped(Object result) {
    boolean isWrapped =
        terminal.operation == Operation.COLLECT || terminal.operation == Operation.REDUCE;
    return isWrapped && result instanceof Object[] wrapper ? wrapper[0] : result;
  }
}
