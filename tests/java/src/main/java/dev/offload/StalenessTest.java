package dev.offload;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Keeping.Heap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Data stays on the card between calls, and neither side ever sees a stale byte. */
class StalenessTest {
  /** {@link DeferredFaultsTest} has every operation, on one heap. */
  private static final int FAULT_STRIDE = 29;

  static Stream<Arguments> backendsAndHeaps() {
    return Stream.of(Backend.values())
        .flatMap(backend -> Stream.of(Heap.values()).map(heap -> Arguments.of(backend, heap)));
  }

  @ParameterizedTest
  @MethodSource("backendsAndHeaps")
  void byDefault(Backend backend, Heap heap) throws Exception {
    Keeping keeping = Keeping.on(heap);
    checkAll(keeping, keeping.jvm(backend));
  }

  @ParameterizedTest
  @MethodSource("backendsAndHeaps")
  @OnOneJdk
  void withoutTheKernelsHelp(Backend backend, Heap heap) throws Exception {
    Keeping keeping = Keeping.on(heap);
    checkAll(keeping, keeping.jvm(backend, "-Dgpu.keep=results"));
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void whereTheKernelRefuses(Backend backend) throws Exception {
    new ChildJvm().expectingExit(1).execute(List.of(Keeping.PAGE_WATCH, Keeping.PAGE_WATCH));
    Keeping keeping = new Keeping(Heap.G1, false);
    checkAll(keeping, keeping.jvm(backend).under(Keeping.PAGE_WATCH));
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void theOtherSettingsKeepLess(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    for (String mode : List.of("inputs", "off")) {
      keeping
          .jvm(backend, "-Dgpu.keep=" + mode)
          .run(
              () -> {
                Input<byte[]> input = Input.array(1);
                for (int call = 0; call < 6; call++) {
                  input.settle(keeping);
                }
                KeptResults.assertStays(keeping, mode, simulation -> simulation.run(20));
              });
    }
  }

  private static void checkAll(Keeping keeping, ChildJvm jvm) throws Exception {
    String output =
        jvm.expectingExit(KeptResults.EXIT_CODE)
            .run(
                () -> {
                  KeptInputs.check(keeping);
                  KeptResults.check(keeping);
                  assertTrue(new DeferredFaults(keeping).inTurn(FAULT_STRIDE) > 0);
                  KeptResults.leaveByExit();
                });
    assertTrue(output.contains(KeptResults.savedAtExit()), output);
  }

  @ParameterizedTest
  @EnumSource
  void finalFieldsAndRowsThatHaveLeftHideNothing(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.SERIAL);
    keeping
        .jvm(backend, "-Xms192m", "-Xmn96m")
        .run(
            () -> {
              LeftRow.check(keeping);
              KeptResults.publishByFinalFields();
            });
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void manyLongRows(Backend backend) throws Exception {
    Keeping keeping = Keeping.on(Heap.G1);
    keeping.jvm(backend).run(() -> KeptInputs.checkManyLongRows(keeping));
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aMovedTableHidesNoChange(Backend backend) throws Exception {
    Keeping.on(Heap.G1)
        .jvm(backend, "-Xmx1g", "-Xms1g")
        .run(MovedTables::anElementTakesAnothersAddress);
    Keeping serial = Keeping.on(Heap.SERIAL);
    serial
        .jvm(backend, "-Xmn6m", "-XX:SurvivorRatio=1")
        .run(() -> MovedTables.aTableReturnsDuringItsReview(serial));
  }
}
