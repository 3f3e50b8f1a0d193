package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Atomics, locks and volatile fields. */
@SuppressWarnings("UnnecessaryAsync") // An atomic of a lambda's own is one of the cases.
class AtomicsTest {
  private static final int MANY = 50_000;

  private static final class Statistics {
    static long staticTotal;
    final int[] bins = new int[7];
    long count;
    double sum;
    int greatest = -5;
    int least = 10;

    synchronized void add(int value) {
      count++;
      sum -= value;
      bins[value % 7] += 2;
      if (value > greatest) {
        greatest = value;
      }
      least = Math.min(least, value);
    }

    synchronized long count() {
      return count;
    }

    static synchronized void addStatic(int value) {
      staticTotal += value;
    }
  }

  private static final class Accounts {
    private final int[] debit = {0};
    private final int[] credit = {0};
    private long[] totals = new long[4];

    synchronized void audit(int[][] rows, int i) {
      totals[i % 4] += debit[0] + credit[0] + rows[i][0];
    }

    synchronized void move(int amount) {
      debit[0] -= amount;
      LockSupport.parkNanos(2_000_000);
      credit[0] += amount;
    }

    synchronized long drain() {
      long sum = Arrays.stream(totals).sum();
      totals = new long[4];
      return sum;
    }
  }

  private static final class Job {
    volatile boolean cancelled;
    volatile int[] table = {1, 2};
    volatile String failure;
  }

  private static long churn(long seed, int rounds) {
    long bits = seed;
    for (int round = 0; round < rounds; round++) {
      bits = (bits ^ bits >>> 29) * 0x9E3779B97F4A7C15L + round;
    }
    return bits;
  }

  @ParameterizedTest
  @EnumSource
  void updatesThatCommuteAreMerged(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          AtomicInteger count = new AtomicInteger(5);
          AtomicLong greatest = new AtomicLong(-1);
          AtomicLong mask = new AtomicLong(-1);
          AtomicInteger limit = new AtomicInteger(100);
          AtomicBoolean found = new AtomicBoolean();
          AtomicIntegerArray bins = new AtomicIntegerArray(IntStream.range(0, 70_000).toArray());
          AtomicLongArray parities = new AtomicLongArray(3);
          LongAdder whole = new LongAdder();
          DoubleAdder real = new DoubleAdder();
          DoubleAccumulator least = new DoubleAccumulator(Math::min, 0.0);
          Translated.forEach(
              MANY,
              i -> {
                count.incrementAndGet();
                count.getAndAdd(-3);
                greatest.accumulateAndGet(i * 7919L % 10_007, Math::max);
                mask.updateAndGet(old -> old & ~(1L << i % 40));
                bins.incrementAndGet(i % 100 * 700);
                parities.getAndAccumulate(i % 3, i, (a, b) -> a ^ b);
                whole.add(limit.get());
                real.add(0.5);
                least.accumulate(i == 77 ? -0.0 : i);
                if (i == 12_345) {
                  found.set(true);
                }
              });
          assertEquals(5 - 2 * MANY, count.get());
          assertEquals(10_006, greatest.get());
          assertEquals(-1L << 40, mask.get());
          for (int bin = 0; bin < bins.length(); bin++) {
            assertEquals(bin + (bin % 700 == 0 ? MANY / 100 : 0), bins.get(bin));
          }
          assertEquals(
              IntStream.range(0, MANY).filter(i -> i % 3 == 2).reduce(0, (a, b) -> a ^ b),
              parities.get(2));
          assertEquals(100L * MANY, whole.sum());
          assertEquals(MANY / 2.0, real.sum());
          assertEquals(-0.0, least.get());
          assertTrue(found.get());
          Translated.same(i -> bins.get(i * 700) + whole.sum());
        });
  }

  @ParameterizedTest
  @EnumSource
  void soAreSynchronizedBlocksThatAccumulate(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Statistics all = new Statistics();
          Statistics[] cells =
              Stream.generate(Statistics::new).limit(10).toArray(Statistics[]::new);
          Translated.forEach(
              MANY,
              i -> {
                all.add(i);
                Statistics.addStatic(i);
                Statistics cell = cells[i % 10];
                synchronized (cell) {
                  cell.count += 3;
                }
              });
          assertEquals(
              List.of((long) MANY, -MANY * (MANY - 1.0) / 2, MANY - 1, 0),
              List.of(all.count, all.sum, all.greatest, all.least));
          assertEquals(2 * MANY, Arrays.stream(all.bins).sum());
          assertEquals(MANY * (MANY - 1L) / 2, Statistics.staticTotal);
          assertEquals(3 * MANY / 10, cells[9].count);
          Translated.same(
              i -> {
                Statistics own = new Statistics();
                AtomicInteger ticket = new AtomicInteger(i);
                own.add(ticket.getAndIncrement());
                return own.count()
                    + own.greatest
                    + (ticket.compareAndSet(8, 0) ? 100 : 0)
                    + ticket.get();
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void theTermsOfOneElementAreRoundedAsOnTheJvm(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          int count = 20;
          Statistics[] cells =
              Stream.generate(Statistics::new).limit(count).toArray(Statistics[]::new);
          float[] totals = new float[20_000 + count];
          IntConsumer action =
              i -> {
                for (int term = 1; term <= 4000; term++) {
                  Statistics cell = cells[i];
                  synchronized (cell) {
                    cell.sum -= 1.0 / (term + i);
                  }
                  synchronized (totals) {
                    totals[20_000 + i] += 1f / (term + i);
                  }
                }
              };
          Function<Runnable, String> outcome =
              run -> {
                Arrays.stream(cells).forEach(cell -> cell.sum = 1e6 / 3);
                Arrays.fill(totals, 1e4f / 3);
                run.run();
                return Arrays.toString(totals)
                    + Arrays.stream(cells).map(cell -> cell.sum).toList();
              };
          assertEquals(
              outcome.apply(() -> IntStream.range(0, count).forEach(action)),
              outcome.apply(() -> Translated.forEach(count, action)));
          Decided.assertDetailHas("floating-point total under a lock");
          IntConsumer twice =
              i -> {
                synchronized (totals) {
                  totals[i] += 1f / (3 + i);
                  totals[i] -= 1f / (7 + i);
                }
              };
          assertEquals(
              outcome.apply(() -> IntStream.range(0, count).forEach(twice)),
              outcome.apply(() -> Translated.forEach(count, twice)));
        });
  }

  @ParameterizedTest
  @EnumSource
  void anyOtherUseStaysOnTheJvm(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          AtomicInteger next = new AtomicInteger();
          Translated.refused(
              i -> next.getAndIncrement(),
              "a call of java.util.concurrent.atomic.AtomicInteger.getAndIncrement at",
              "neither the result");
          Translated.refused(
              i -> {
                next.incrementAndGet();
                return next.get();
              },
              "AtomicInteger.incrementAndGet");
          Translated.refused(
              i -> {
                next.incrementAndGet();
                next.accumulateAndGet(0, Math::max);
                return 0;
              },
              "AtomicInteger.");
          AtomicInteger alias = next;
          Translated.refused(
              i -> {
                next.incrementAndGet();
                return alias.get();
              },
              "under another name");
          assertEquals(4 * Translated.COUNT, next.get());
          Statistics all = new Statistics();
          Translated.refused(i -> all.count(), "does more than accumulate");
          Translated.refused(
              i -> {
                synchronized (all) {
                  all.count = all.count * 3 + 1;
                }
                return 0;
              },
              "does more than accumulate");
          Translated.refused(
              i -> {
                synchronized (all) {
                  long old = all.count;
                  for (int k = 0; k != i % 4; k++) {
                    all.count += 2;
                  }
                  all.count = old + 1;
                }
                return 0;
              },
              "does more than accumulate");
          Job job = new Job();
          Translated.refused(
              i -> {
                job.cancelled = true;
                return 0;
              },
              "a write to the volatile field");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aTrapCountsNothingTwiceAndLanesCountOnce(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          LongAdder rows = new LongAdder();
          AtomicIntegerArray bins = new AtomicIntegerArray(10);
          Translated.forEach(
              20,
              y -> {
                rows.increment();
                for (int x = 0; x < 4000; x++) {
                  bins.incrementAndGet(x % 10);
                }
              });
          Decided.assertDetailHas("spread over");
          assertEquals(List.of(20L, 8000), List.of(rows.sum(), bins.get(3)));
          IntStream.range(0, MANY)
              .parallel()
              .forEach(
                  i -> {
                    rows.increment();
                    if (i == 40_000) {
                      Thread.onSpinWait();
                    }
                  });
          assertEquals(20 + MANY, rows.sum());
        });
  }

  @ParameterizedTest
  @EnumSource
  void otherThreadsUpdatesAreKept(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          AtomicLong atomic = new AtomicLong();
          AtomicIntegerArray array = new AtomicIntegerArray(1);
          Statistics locked = new Statistics();
          IntConsumer update =
              i -> {
                atomic.incrementAndGet();
                array.incrementAndGet(0);
                locked.add(1);
              };
          AtomicBoolean stop = new AtomicBoolean();
          FutureTask<Integer> rival =
              new FutureTask<>(
                  () -> {
                    int made = 0;
                    for (; !stop.get(); made++) {
                      update.accept(0);
                    }
                    return made;
                  });
          new Thread(rival).start();
          for (int call = 0; call < 200; call++) {
            Translated.forEach(1000, update);
          }
          stop.set(true);
          int expected = 200_000 + rival.get();
          assertEquals(
              List.of(expected, expected, expected),
              List.of(atomic.intValue(), array.get(0), (int) locked.count()));
          assertEquals(-expected, locked.sum);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aSumThatAnotherThreadResetsKeepsItsTerms(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Statistics total = new Statistics();
          double[] absorbing = {1e30, Double.NaN};
          IntConsumer twoTerms =
              i -> {
                int ones = churn(i, 3000) == 0 ? 3 : 2;
                for (int term = 0; term < ones; term++) {
                  synchronized (total) {
                    total.sum += 1;
                    total.count++;
                  }
                }
              };
          for (int call = 0; call < 20; call++) {
            total.sum = absorbing[call % 2];
            Executor later = CompletableFuture.delayedExecutor(call * 500L, TimeUnit.MICROSECONDS);
            Runnable reset =
                () -> {
                  synchronized (total) {
                    total.sum = 0;
                    total.count = 0;
                  }
                };
            CompletableFuture<Void> done = CompletableFuture.runAsync(reset, later);
            Translated.forEach(MANY, twoTerms);
            done.get();
            assertEquals((double) total.count, total.sum);
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void whatABlockReadsIsWhatItsLockGuards(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Accounts accounts = new Accounts();
          int[][] rows =
              IntStream.range(0, 1000).mapToObj(i -> new int[] {i}).toArray(int[][]::new);
          IntConsumer audit = i -> accounts.audit(rows, i);
          Translated.forEach(1000, audit);
          assertEquals(999 * 500, accounts.drain());

          AtomicBoolean stop = new AtomicBoolean();
          FutureTask<Long> rival =
              new FutureTask<>(
                  () -> {
                    long drained = 0;
                    for (int round = 0; !stop.get(); round++) {
                      accounts.move(round % 2 == 0 ? 1 : -1);
                      drained += round % 3 == 0 ? accounts.drain() : 0;
                      LockSupport.parkNanos(round % 100 * 100_000L);
                    }
                    return drained;
                  });
          new Thread(rival).start();
          for (int call = 0; call < 300; call++) {
            IntStream.range(0, 1000).parallel().forEach(audit);
          }
          stop.set(true);
          assertEquals(300L * 999 * 500, rival.get() + accounts.drain());
        });
  }

  @ParameterizedTest
  @EnumSource
  void aMonitorThatNoElementNeedsIsNotEntered(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Statistics errors = new Statistics();
          Runnable call =
              () ->
                  Translated.forEach(
                      MANY,
                      i -> {
                        if (churn(i, 1) == 1) {
                          errors.add(i);
                        }
                      });
          synchronized (errors) {
            CompletableFuture.runAsync(call, task -> new Thread(task).start()).get();
          }
          assertEquals(0, errors.count());
        });
  }

  @ParameterizedTest
  @EnumSource
  void aCancelFlagEndsAKernelThatWouldNot(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          Job job = new Job();
          Translated.same(i -> job.cancelled ? -1 : job.table[i % 2]);
          IntToLongFunction endless =
              i -> {
                long bits = i;
                while (!job.cancelled) {
                  bits = churn(bits, 100);
                }
                return bits == 0 ? 0 : 1;
              };
          job.cancelled = true;
          Translated.same(endless);
          job.cancelled = false;
          CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
              .execute(() -> job.cancelled = true);
          Decided.run(Reason.TRAP, () -> GpuArrays.setAll(new long[Translated.COUNT], endless));
          Decided.assertDetailHas("another thread changed a volatile field");
          // The compiler knows this test's answer, so the kernel never reads the field.
          CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> job.failure = "no");
          GpuArrays.setAll(
              new long[Translated.COUNT],
              i -> {
                long bits = i;
                for (long round = 0; round < Long.MAX_VALUE && job.failure == null; round++) {
                  bits = churn(bits, 100);
                }
                return bits;
              });
          assertEquals("no", job.failure);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aProgressCounterMovesDuringACall(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          AtomicInteger done = new AtomicInteger();
          long[] results = new long[MANY];
          Set<Integer> seen = ConcurrentHashMap.newKeySet();
          Thread display =
              new Thread(
                  () -> {
                    for (int now = 0; now < MANY; now = done.get()) {
                      seen.add(now);
                    }
                  });
          display.start();
          Translated.forEach(
              MANY,
              i -> {
                results[i] = churn(i, 20_000);
                done.incrementAndGet();
              });
          display.join();
          assertTrue(seen.size() > 1, seen::toString);
          assertEquals(churn(MANY - 1, 20_000), results[MANY - 1]);
        });
  }
}
