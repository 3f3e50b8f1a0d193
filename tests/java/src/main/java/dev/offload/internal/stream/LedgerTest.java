package dev.offload.internal.stream;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Loans;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.stream.Ledger.Return;
import dev.offload.internal.stream.Ledger.Shard;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Calls in parts, with threads that play GPUs. */
class LedgerTest {
  private static final double NO_GRACE = 0;

  private static final class Rig {
    final StreamParts parts;
    final Segment first;
    final Ledger ledger;

    Rig(Operation terminal, Pipeline pipeline) {
      this(StreamParts.of(terminal, new LeafStreams(pipeline, null)), pipeline);
    }

    Rig(StreamParts parts, Pipeline pipeline) {
      this.parts = parts;
      first = new Segment(0, pipeline.count);
      ledger = new Ledger(first, parts);
      ledger.openToJvm();
    }

    static Rig counting(int[] runs) {
      IntConsumer action = i -> runs[i]++;
      return new Rig(Operation.FOR_EACH, range(runs.length).then(Step.FOR_EACH, 'I', action));
    }

    Object finish() {
      parts.runWorkers(new Crew(ledger, parts));
      parts.finish(parts.cuts.merge(first, parts));
      ledger.close();
      return parts.result;
    }
  }

  private static Pipeline range(int count) {
    return new Pipeline(null, 'I', 0, count, null, false);
  }

  private static void assertEachRanOnce(int[] runs) {
    assertArrayEquals(IntStream.of(runs).map(times -> 1).toArray(), runs);
  }

  private static void playGpu(Ledger ledger, int[] runs, SplittableRandom random) {
    while (ledger.describe(new Progress())) {
      Shard shard = ledger.takeShard(1 + random.nextInt(runs.length), random.nextInt(50_000));
      if (shard == null) {
        continue;
      }
      LockSupport.parkNanos(random.nextInt(20_000));
      if (random.nextBoolean() || !Loans.keep(shard.loan()) || random.nextInt(4) == 0) {
        ledger.handBack(shard, Return.values()[random.nextInt(Return.values().length)]);
        continue;
      }
      Pipeline part = shard.loan().outline;
      IntStream.range(0, (int) part.count).forEach(i -> runs[(int) part.first + i]++);
      ledger.finishShard(shard, new Outcome());
    }
  }

  @Test
  void eachElementRunsOnceWhateverTheGpusDo() throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 400; round++) {
      int[] runs = new int[1 + random.nextInt(1 << random.nextInt(1, 19))];
      Rig rig = Rig.counting(runs);
      Thread[] gpus = new Thread[2];
      for (int gpu = 0; gpu < gpus.length; gpu++) {
        SplittableRandom own = random.split();
        gpus[gpu] = new Thread(() -> playGpu(rig.ledger, runs, own));
        gpus[gpu].start();
      }
      rig.finish();
      assertEachRanOnce(runs);
      for (Thread gpu : gpus) {
        gpu.join();
      }
      assertEachRanOnce(runs);
    }
  }

  @Test
  void aTranslationGoesOnWithTheNextCallIfThatHasTheSameSteps() throws Exception {
    Rig ended = Rig.counting(new int[10]);
    Site site = Site.of(ended);
    site.noteRunning(ended.ledger);
    LookedAtCall looked = (LookedAtCall) ended.ledger.lendWhole(site);
    ended.finish();
    var next = new FutureTask<>(looked::successor);
    new Thread(next).start();
    assertThrows(TimeoutException.class, () -> next.get(300, TimeUnit.MILLISECONDS));
    site.noteRunning(Rig.counting(new int[30]).ledger);
    assertEquals(30, next.get().outline.count);

    IntToDoubleFunction half = i -> i / 2.0;
    Pipeline other = range(20).then(Step.MAP, 'D', half).then(Step.SUM, 'D', null);
    site.noteRunning(new Rig(Operation.SUM, other).ledger);
    var none = new FutureTask<>(looked::successor);
    new Thread(none).start();
    assertNull(none.get(4, TimeUnit.SECONDS));
  }

  @Test
  void theJvmTakesBackAShardThatNeverEnds() {
    int[] runs = new int[10_000];
    Rig rig = Rig.counting(runs);
    Shard shard = rig.ledger.takeShard(2000, NO_GRACE);
    rig.finish();
    assertEachRanOnce(runs);
    assertFalse(Loans.keep(shard.loan()));
    assertNull(rig.ledger.takeShard(1, NO_GRACE));
    assertNull(rig.ledger.lendWhole(Site.of(rig)));
  }

  @Test
  void aShardThatKeepsFailingShrinksUntilTheJvmTakesItFirst() {
    Rig rig = Rig.counting(new int[64_000]);
    int bad = 40_000;
    long lastFailed = 0;
    for (Shard shard; (shard = rig.ledger.takeShard(64_000, NO_GRACE)) != null; ) {
      Pipeline part = shard.loan().outline;
      if (part.first <= bad && bad < part.first + part.count) {
        lastFailed = part.count;
        rig.ledger.handBack(shard, Return.IN_PARTS);
      } else {
        rig.ledger.finishShard(shard, new Outcome());
      }
    }
    assertTrue(lastFailed > 0 && lastFailed <= 1001, "" + lastFailed);
    Segment leaf = rig.ledger.takeLeaf();
    assertNotNull(leaf);
    assertTrue(leaf.start <= bad && bad < leaf.start + lastFailed);
  }

  /** Neither the operator nor the sum is associative, and the identity is none. */
  @Test
  void theJvmAloneGivesTheJdksOwnBits() {
    DoubleBinaryOperator op = (a, b) -> a * 0.75 + b;
    IntToDoubleFunction wild = i -> (i % 2 == 0 ? 1e9 : -1e9) / (i + 0.3);
    for (int count : new int[] {1, 33, 1000, 77_777, (1 << 24) + 5}) {
      Pipeline mapped = new Pipeline(null, 'I', 0, count, 2.0, false).then(Step.MAP, 'D', wild);
      assertEquals(
          IntStream.range(0, count).parallel().mapToDouble(wild).reduce(2.0, op),
          new Rig(Operation.REDUCE, mapped.then(Step.REDUCE, 'D', op)).finish());
      assertEquals(
          IntStream.range(0, count).parallel().mapToDouble(wild).sum(),
          new Rig(Operation.SUM, mapped.then(Step.SUM, 'D', null)).finish());

      double[] array = IntStream.range(0, count % 100_000 + 3).mapToDouble(wild).toArray();
      Pipeline ofArray = new Pipeline(array, 'D', 3, array.length - 3, null, false);
      DoubleStream plain = Arrays.stream(array, 3, array.length).parallel();
      assertEquals(
          plain.reduce(op), new Rig(Operation.REDUCE, ofArray.then(Step.REDUCE, 'D', op)).finish());
    }
  }

  @Test
  void aRangeMayEndAtItsTypesLargestNumber() {
    int count = 5000;
    Pipeline ints = new Pipeline(null, 'I', Integer.MAX_VALUE - count + 1, count, null, false);
    assertArrayEquals(
        IntStream.rangeClosed((int) ints.first, Integer.MAX_VALUE).toArray(),
        (int[]) new Rig(Operation.TO_ARRAY, ints.then(Step.TO_ARRAY, 'I', null)).finish());
    Pipeline longs = new Pipeline(null, 'J', Long.MAX_VALUE - count + 1, count, null, false);
    assertArrayEquals(
        LongStream.rangeClosed(longs.first, Long.MAX_VALUE).toArray(),
        (long[]) new Rig(Operation.TO_ARRAY, longs.then(Step.TO_ARRAY, 'J', null)).finish());
  }

  @Test
  void quickLeavesGrowToTheJdksUnlessTheResultDependsOnThem() {
    Cuts free = new StreamCuts(1 << 16, true, 16, false);
    assertEquals(256, free.endOfLeaf(0, 0));
    assertEquals(512, free.endOfLeaf(0, 600));
    assertEquals(1024, free.endOfLeaf(256, Long.MAX_VALUE));
    Cuts exact = new StreamCuts(1 << 16, true, 16, true);
    assertEquals(1024, exact.endOfLeaf(0, 0));
    assertEquals(1024, exact.endOfLeaf(0, Long.MAX_VALUE));
  }

  @Test
  void leavesEndWhereChunksDo() {
    for (int count : new int[] {1, 255, 257, 1000, 4099}) {
      Chunks chunks = new Chunks(0, count);
      for (int chunk = 0; chunk < chunks.count; chunk++) {
        for (int position = chunks.start(chunk); position < chunks.start(chunk + 1); position++) {
          assertEquals(chunks.start(chunk + 1), chunks.endOfLeaf(position));
        }
      }
    }
  }
}
