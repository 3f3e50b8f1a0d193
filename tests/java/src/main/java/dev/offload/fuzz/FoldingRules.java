package dev.offload.fuzz;

/** The {@link Grammar} of code that the compiler leaves out, folds, or keeps in registers. */
final class FoldingRules {
  static final String TEXT =
      """
      cold_code:
        h = mix(h, @prices[#int & 7].compareTo(<(@prices[#int & 7] ~ BigDecimal.TEN ~ BigDecimal.valueOf($S, 2))>));
        if (@prices[#int & 7].<(compareTo(@prices[0]) ~ signum())> > 0) $BLOCK
        <( ~ if ($Z) )>@logger.<(fine("at " + $K) ~ finer(() -> String.format("%d", 1)) ~ log(Level.FINE, "at {0}", $I))>;
        if (@logger.isLoggable(Level.FINE)) @logger.fine("at " + $D); else h++;
        if (<(@never ~ h == 0x5DEECE66D1234567L)>) <(System.out.println("at " + $N) ~ h += String.format("%d", h).length() ~ h += System.nanoTime())>;
      @prices: input BigDecimal[] = trial.fill(new BigDecimal[8], () -> BigDecimal.valueOf(trial.below(4000) - 1000, <(2 ~ trial.below(4))>))
      @logger: input Logger = Logger.getLogger("quiet")
      @never: input boolean = trial.below(1) > 0

      temporaries:
        #=cellType[] @t = <(new #=cellType[3] ~ {#cellValue, #cellValue, #cellValue})>;
          #=cellType[] @u = <(new #=cellType[3] ~ @t ~ @t.clone() ~ {1, 2, #cellValue})>;
          #cellStep
          #cellStep
          #cellStep
          h = mix(mix(mix(mix(h, @t[0]), @t[1]), @t[2]), @u[#cell]);
        @Bag @t = new @Bag();
          @Bag @u = <(new @Bag() ~ new @Bag() ~ @t)>;
          #bagStep
          #bagStep
          #bagStep
          h = mix(mix(mix(h + @t.small + @u.whole, @t.real), @t.pair[1]), @t.next == null ? 0 : @t.next.whole);
        long[] @kept = {1, 2};
          for (int @k = #few; @k > 0; @k--) {
          long[] @t = new long[2];
          if ($Z) @t[0] = @kept[1] + @k;
          @t[1] += #long;
          <(@kept = @t; ~ if ($Z) @kept = @t; ~ @kept[0] += @t[0];)>
          @t[0]++;
          h = mix(h + @kept[0], @t[0]);
          }
          h = mix(h, @kept[1]);
      cellType: <(byte ~ char ~ short ~ int ~ long ~ float ~ double)>
      cellValue: (#=cellType) $N
      cell: <(0 ~ 1 ~ 2)>
      cellStep:
        <(@t ~ @u)>[#cell] <(= ~ += ~ *=)> #cellValue;
        <(@t ~ @u)>[#cell] <(= ~ -=)> <(@t ~ @u)>[#cell]<( ~ ++)>;
        if ($Z) { #cellStep } else { #cellStep }
        for (int @@k = #few; @@k > 0; @@k--) { #cellStep #cellStep h = mix(h, @t[#cell]); }
        <(@swap(@t, #cell, #cell); ~ @t[#int & 1]++; ~ if ($Z) @u = @t; ~ $BLOCK ~ Arrays.fill(@u, #cellValue); ~ System.arraycopy(@t, 0, @u, 1, 2);)>
      @swap: member static void @swap(#=cellType[] all, int a, int b) { #=cellType old = all[a]; all[a] = all[b]; all[b] = old; }
      bagStep:
        #bag.<(small ~ whole ~ real ~ pair[0] ~ pair[1])> <(+= ~ -=)> <($N ~ #bag.whole ~ #bag.small++)>;
        <(#bag.next = <(#bag ~ null ~ new @Bag())>; ~ if (@t.next != null) @t.next.whole += $I; ~ #bag.add(#bag); ~ if ($Z) @u = <(@t ~ new @Bag())>;)>
        if ($Z) { #bagStep } else { #bagStep }
        for (int @@k = #few; @@k > 0; @@k--) { #bagStep #bagStep h = mix(h, #bag.whole); }
      bag: <(@t ~ @u)>
      @Bag:
        member static final class @Bag {
          byte small;
          long whole = 5;
          float real;
          final int[] pair = new int[2];
          @Bag next;
          void add(@Bag other) { whole += other.small; other.small += 100; real += other.whole; }
          }
      temporariesFault: int[] @t = {$I, 2}; if ($WHEN) @t[<(2 ~ -1)>] = 1; h += @t[0];
      temporariesRow:
        long[] v = {0, 1}; each(0, w) { v[0] += mix(j, in[j]); <( ~ v[1] = j; ~ out[j] <- v[0]; ~ out[j] <- v[1];)> } slot <- v[0] + v[1];

      constants:
        h = mix(h, @choice(#mode, #flag, #wide, #long));
          h = mix(h, @relay(#mode, #flag));
        for (int @k = 0; @k < 3; @k++) h = mix(h, @choice(<(@k ~ #mode)>, #flag, #wide, h));
      mode: <(0 ~ 1 ~ 2 ~ -1 ~ 33 ~ Integer.MIN_VALUE ~ #few)>
      flag: <(true ~ false ~ $Z)>
      wide: <(0 ~ -1 ~ 1L << 32 ~ Long.MIN_VALUE ~ $J)>
      @choice:
        member static long @choice(int @mode, boolean @flag, long @wide, long @value) {
          long h = @value;
          #branch
          #branch
          return h;
          }
      @relay:
        member static long @relay(int @level, boolean @on) {
          return @on ? @choice(@level <(+ 1 ~ >>> 1 ~ * -1 ~ & 2)>, !@on, @level, 3) : @choice(<((byte) ~ (char) ~ -)> @level, @level > 0, #wide, 4);
          }
      branch:
        if (#known) h = mix(h, $N); else h--;
        if (#known <(&& ~ || ~ ^)> #known) <($BLOCK ~ return mix(h, 5);)>
        switch (@mode<( ~  + 1 ~  % 3)>) { case 0: h += 7; case 1: h *= 3; break; case -1: return h; case 33: h ^= $J; break; default: h -= 2; }
        for (int @@k = <(0 ~ @mode & 3)>; @@k < 3; @@k++) { if (@@k == <(0 ~ @mode)>) h = mix(h, @@k); else h += 3; }
        { int @@m = @mode; if (<($Z ~ #known)>) @@m<(++ ~  = 1)>; if (@@m == 1) h = ~h; }
        { int @@m = @mode; boolean @@f = @flag; for (int @@k = 0; @@k < 3; @@k++) { h = mix(h, @@f ? @@m : @@m > 0 ? 5 : 6); @@f = @@m == 0; @@m = @@k; } }
        { Cell @@c = #known ? null : new Cell(); h += @@c == null ? 1 : @@c.next(); }
      known:
        <(@flag ~ !@flag)>
        @mode <(== ~ != ~ < ~ >= ~ > ~ <=)> <(0 ~ 1 ~ 2 ~ @wide)>
        <(@wide ~ (int) @wide ~ (@wide >>> @mode) ~ (1 << @mode) ~ (@mode - 1) ~ (@mode / -1) ~ (short) (@mode * 1000) ~ (float) @wide ~ (@mode / 0.0))> <(== ~ < ~ >)> 0
      """;

  private FoldingRules() {}
}
