package dev.offload.fuzz;

/**
 * The {@link Grammar} of atomics, locks and volatile fields. A shared place has one kind of update.
 */
final class AtomicRules {
  static final String TEXT =
      """
      atomics:
        #update
        #update
          #maybeBlock
          if ($Z) #update
        for (int @k = #few; @k > 0; @k--) {
          #update
          #update
          }
      update: { int @v = #int; #sharedUpdate }
      sharedUpdate:
        @counter.<(incrementAndGet() ~ getAndDecrement() ~ addAndGet(@v) ~ getAndAdd(@v))>;
        @total.<(getAndIncrement() ~ decrementAndGet() ~ addAndGet(mix(@v, 1)) ~ updateAndGet(@@old -> @@old - @v))>;
        @bestInt.<(accumulateAndGet ~ getAndAccumulate)>(@v, #=merge);
        @bestLong.<(accumulateAndGet ~ getAndAccumulate)>(mix(@v, 1), #=merge);
        @intBins.<(incrementAndGet(@v & 7) ~ addAndGet(@v >>> 29, @v) ~ getAndDecrement(3))>;
        @longBins.accumulateAndGet(@v & 7, mix(@v, 1), #=merge);
        @longAdder.<(increment() ~ decrement() ~ add(@v))>;
        @doubleAdder.add(<(0.5 ~ (short) @v / 4.0)>);
        @accumulator.accumulate(mix(@v, 1));
        @counters[@v & 3].addAndGet(@v);
      merge: <(Math::max ~ Math::min ~ (@@x, @@y) -> @@x ^ @@y ~ (@@x, @@y) -> @@x | @@y ~ (@@x, @@y) -> @@x & @@y ~ (@@x, @@y) -> @@x + @@y)>
      @counter: input AtomicInteger = new AtomicInteger(trial.next(int.class))
          watch @counter.get()
      @total: input AtomicLong = new AtomicLong(trial.next(long.class))
          watch @total.get()
      @bestInt: input AtomicInteger = new AtomicInteger(trial.next(int.class))
          watch @bestInt.get()
      @bestLong: input AtomicLong = new AtomicLong(trial.next(long.class))
          watch @bestLong.get()
      @intBins: input AtomicIntegerArray = new AtomicIntegerArray(trial.fill(new int[<(8 ~ 9000)>]))
          watch @intBins.toString()
      @longBins: input AtomicLongArray = new AtomicLongArray(trial.fill(new long[8]))
          watch @longBins.toString()
      @longAdder: input LongAdder = new LongAdder()
          watch @longAdder.sum()
      @doubleAdder: input DoubleAdder = new DoubleAdder()
          watch @doubleAdder.sum()
      @accumulator: input LongAccumulator = new LongAccumulator(<(Math::max, Long.MIN_VALUE ~ Math::min, 5 ~ Long::sum, 0 ~ (@@x, @@y) -> @@x ^ @@y, 0)>)
          watch @accumulator.get()
      @counters: input AtomicLong[] = trial.withRepeats(trial.fill(new AtomicLong[4], AtomicLong::new))
          watch Arrays.toString(@counters)
      atomicsFault: @intBins.incrementAndGet($WHEN ? -1 : 2);
      atomicsRow:
        <( ~ { int @u = i; @counter.addAndGet(@u); })> each(0, w) { int @v = (int) (mix(mix(j, in[j]), 0) >> 9); #sharedUpdate <( ~ out[j] <- @v;)> }
        each(0, w) { out[j] <- in[j]; } int @v = (int) mix(i, out[2]); #sharedUpdate
        int @u = 0; each(0, w) { @u += (int) mix(j, in[j]); } int @v = @u; #sharedUpdate

      locks:
        int @v = #int; #locked
        for (int @k = #few; @k > 0; @k--) {
          int @v = #int;
          #locked
          #maybeBlock
          if ($Z) { #locked }
          }
      locked:
        @tally.add(@v);
        @tallies[@v & 3].add(@v);
        { @Tally @t = <(@tally ~ @tallies[@v & 3])>; synchronized (@t) { #accumulate #accumulate } }
        @Tally.addToAll(@v + @tally.step);
        @binned.bin(@v);
        { long[] @@sums = @sums; synchronized (@@sums) { @@sums[@v & 3] #=operator mix(@v, 1); } }
      accumulate:
        @t.count<(++ ~ -- ~  += @v ~  -= 3L * @v)>;
        @t.bits #=operator @v;
        @t.real <(+= ~ -=)> (short) @v / 4.0;
        @t.least = Math.min(@t.least, @v);
        <(if (@v > @t.best) @t.best = @v; ~ @t.best = Math.max(@v, @t.best);)>
        if ((@v & 4) == 0) @t.count += 2;
      operator: <(+= ~ -= ~ ^= ~ |= ~ &=)>
      @Tally:
        member static final class @Tally {
          static long all;
          final int step = new int[2].length;
          final int[] bins = new int[4];
          long count;
          <(int ~ long)> bits = 0x5A5A;
          double real;
          <(int ~ long ~ double)> least = 9;
          <(int ~ long)> best = -9;
          synchronized void add(int @v) { @Tally @t = this; #accumulate #accumulate #accumulate }
          synchronized void bin(int value) { bins[value & 3] += value; }
          static synchronized void addToAll(int value) { all #=operator value; }
          static @Tally fresh() { all = 77; return new @Tally(); }
          }
      @tally: input @Tally = @Tally.fresh()
          watch List.of(@tally, @Tally.all)
      @binned: input @Tally = @Tally.fresh()
          watch @binned
      @tallies: input @Tally[] = trial.withRepeats(trial.fill(new @Tally[4], @Tally::fresh))
          watch @tallies
      @sums: input long[] = trial.fill(new long[4])
          watch @sums
      locksRow:
        each(0, w) { int @v = (int) (mix(mix(j, in[j]), 0) >> 9); #locked <( ~ out[j] <- @v;)> }
        each(0, w) { out[j] <- in[j]; } int @v = (int) mix(i, out[2]); #locked

      own_atomics:
        AtomicInteger @a = new AtomicInteger($I);
          #ownUpdate
          #maybeBlock
          #ownUpdate
          h = mix(h, @a.get());
        AtomicLong @a = new AtomicLong(#long);
          for (int @k = #few; @k > 0; @k--) {
          #ownUpdate
          #ownUpdate
          }
          h = mix(h, @a.get());
        <(AtomicIntegerArray @a = new AtomicIntegerArray(4) ~ AtomicLongArray @a = new AtomicLongArray(new long[] {$J, 1, 2, 3}))>;
          h = mix(h, @a.addAndGet(#int & 3, $I));
          h = mix(h, @a.compareAndSet(#int & 3, 0, $I));
          h = mix(h, @a.<(getAndSet(#int & 3, 5) ~ get(#int & 3) ~ getAndIncrement(1))>);
        <(LongAdder @a = new LongAdder() ~ DoubleAdder @a = new DoubleAdder())>;
          for (int @k = #few; @k > 0; @k--) @a.add($I);
          h = mix(h, @a.<(sum ~ sumThenReset ~ intValue)>());
        AtomicReference<$TYPE> @a = new AtomicReference<>($OBJECT);
          if ($Z) @a.set($OBJECT);
          h = mix(h, $READ(@a.get()));
        Object @lock = <(new Object() ~ new Cell() ~ new int[1])>;
          synchronized (@lock) $BLOCK
        @Tally @t = new @Tally();
          @t.add(#int);
          synchronized (@t) {
          @t.count = @t.count * 3 + @t.best;
          $BLOCK
          }
          h = mix(h, @t.count + @t.bits + @t.bins[1] + @t.least);
      ownUpdate:
        h = mix(h, @a.<(incrementAndGet() ~ getAndDecrement() ~ getAndAdd($I) ~ getAndSet($I))>);
        h = mix(h, @a.compareAndSet(<(@a.get() ~ $I)>, $I));
        h = mix(h, @a.<(updateAndGet(@@old -> @@old * 3 + 1) ~ getAndAccumulate($I, (@@x, @@y) -> @@x - 2 * @@y))>);
        @a.set($I);

      volatiles:
        h = mix(h, <(@flags.on ? @flags.number : $J ~ @flags.table[#int & 1] ~ @flags.real)>);
        for (int @k = 0; @k < 3 && <(@flags.on ~ !@flags.on ~ @limit.get() > @k)>; @k++) $BLOCK
        @Flags @own = new @Flags($Z, #long);
          @own.number += $I;
          h = mix(h, ($Z ? @own : @flags).number);
      @Flags:
        member static final class @Flags {
          volatile boolean on;
          volatile long number;
          volatile double real;
          volatile int[] table = {3, 4};
          @Flags(boolean on, long number) { this.on = on; this.number = number; real = number / 3.0; }
          }
      @flags: input @Flags = new @Flags(trial.next(boolean.class), trial.next(long.class))
          watch @flags
      @limit: input AtomicInteger = new AtomicInteger(trial.below(4))
      """;

  private AtomicRules() {}
}
