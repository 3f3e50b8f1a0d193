package dev.offload.bench;

import java.util.function.DoubleSupplier;

/** Times a sort and the one that it must keep up with, in turns. Each gives nanoseconds. */
final class Duel extends Rounds {
  private final DoubleSupplier timeReference;
  private final DoubleSupplier timeHooked;
  private final Samples reference = new Samples();
  private final Samples hooked = new Samples();

  Duel(DoubleSupplier timeReference, DoubleSupplier timeHooked) {
    this.timeReference = timeReference;
    this.timeHooked = timeHooked;
    warmUp(timeHooked);
  }

  @Override
  void runRound() {
    reference.add(timeReference.getAsDouble());
    hooked.add(timeHooked.getAsDouble());
  }

  double reference() {
    return reference.median();
  }

  double hooked() {
    return hooked.median();
  }

  @Override
  String verdict() {
    return exceeds(hooked(), reference(), 1.10) ? "slower" : "ok";
  }
}
