package dev.offload.fuzz;

/** The {@link Grammar} of methods that call themselves, a few levels deep. */
final class RecursionRules {
  static final String TEXT =
      """
      recursion:
        h = mix(h, @walk(#depth, #long, $D));
        h = mix(h, @walk(#depth, #long, $D));
        for (int @k = #int & 3; @k >= 0; @k--) {
          long @before = #long;
          h = mix(@walk(@k, h, $D), @before);
          #maybeBlock
          }
        @Item @result = @fold(#depth, new @Item($I, #long));
          h = mix(h + @result.key(), @result.weight());
        long[] @start = {#long, $J, 3};
          long[] @result = @shuffle(#depth, @start);
          h = mix(mix(h + Arrays.hashCode(@start), Arrays.hashCode(@result)), @result == @start);
        Cell @start = new Cell();
          Cell @result = @visit(#depth, @start, $I);
          h = mix(mix(h + @start.value, @result.value), @result == @start);
        h = mix(h, $READ(@pass(#depth, $OBJECT, $OBJECT)));
        h = mix(h, <(@tree ~ @tree ~ @Tree.of(#depth, #long))>.<(find(#int) ~ hash(#int) ~ mirror().hash(1))>);
        h = mix(h, @chain(#many, $B, $F, $Z, $C));
      depth: <((#int & 3) ~ (#int & 3) ~ 2)>
      @walk:
        member static long @walk(int @depth, long @whole, double @real) {
          long h = @whole;
          if (@depth <= 0<( ~  || $Z)>) return mix(h, <(@real ~ $N)>);
          #descend
          <( ~ #descend ~ $BLOCK)>
          return <(h ~ mix(h, @real) ~ mix(h, @whole + @depth) ~ @walk(@depth - 1, h, @real))>;
          }
      descend:
        h = mix(h, #deeper);
        h = mix(#deeper, #deeper);
        { <(float ~ double ~ long ~ short)> @@kept = $S; @@kept += $N; h = mix(mix(h, #deeper), @@kept); }
        for (int @@k = 0; @@k < <(2 ~ @depth)>; @@k++) { h = mix(h + @@k, #deeper); if ($Z) <(break ~ continue ~ return h)>; h++; }
        if ($Z) h ^= #deeper; else h -= <($J ~ #deeper)>;
        { long[] @@kept = {h, $J}; @@kept[#int & 1] += #deeper; h = mix(@@kept[0], @@kept[1]); }
        { $TYPE @@kept = $OBJECT; h = mix(#deeper, $READ(@@kept)); }
        try { h += #deeper; } finally { h = mix(h, @depth); }
        h += IntStream.range(0, 2).mapToLong(@@e -> @walk(@depth - 1, @whole + @@e, @real)).sum();
      deeper:
        @walk(@depth - <(1 ~ 1 ~ 2)>, <(h ~ #long)>, <(@real ~ $D)>)
        @partner(@depth - 1, <($I ~ (int) h)>)
        @walk(@depth - 2, @walk(@depth - 1, h, 0.5), @real)
      @partner:
        member static <(int ~ long ~ char)> @partner(int @level, int @number) {
          long h = @number;
          if (@level > 0) h = mix(<(@walk(@level - 1, h, $D) ~ @walk(@level, h, 1) ~ @partner(@level - 1, $I))>, $N);
          return (char) (h >> 7);
          }
      @fold:
        member static @Item @fold(int @depth, @Item item) {
          if (@depth <= 0) return <(item ~ new @Item($I, item.weight()))>;
          @Item first = @fold(@depth - 1, new @Item(item.key() + $I, mix(item.weight(), @depth)));
          @Item second = <(item ~ @fold(@depth - 1, first) ~ @fold(@depth - 2, item))>;
          return (first.weight() & 3) == 0 ? <(first ~ second ~ item)> : new @Item(first.key() - second.key(), mix(item.weight(), second.weight()));
          }
      @shuffle:
        member static long[] @shuffle(int @depth, long[] given) {
          if (@depth <= 0) return given;
          long[] own = <(given.clone() ~ new long[] {given[2], $J, given[0]} ~ $Z ? given : new long[3])>;
          for (int k = 0; k < <(1 ~ 2)>; k++) {
          own[k] = mix(own[k], given[2 - k]);
          long[] got = @shuffle(@depth - 1, <(own ~ given ~ k == 0 ? own : given)>);
          <(given ~ own ~ got)>[2] += got[0] + own[1];
          <( ~ own = got;)>
          }
          return <(own ~ own[0] > 0 ? own : given)>;
          }
      @visit:
        member static Cell @visit(int @depth, Cell given, int @number) {
          int before = given.next();
          if (@depth <= 0) return <(given ~ new Cell())>;
          Cell own = new Cell();
          own.value = $I;
          Cell got = @visit(@depth - 1, <(own ~ given ~ $Z ? own : given)>, before);
          got.value += @number;
          <( ~ @visit(@depth - 1, got, own.value);)>
          given.value = given.value * 31 + own.value - before + got.value;
          return <(own ~ got ~ given ~ $Z ? own : got)>;
          }
      @pass:
        member static $TYPE @pass(int @depth, $TYPE one, $TYPE other) {
          if (@depth <= 0) return one;
          $TYPE got = @pass(@depth - 1, other, <(one ~ $OBJECT)>);
          return $READ(got) > $READ(one) ? got : <(other ~ @pass(@depth - 1, got, one))>;
          }
      @chain:
        member static float @chain(int @depth, byte @small, float @real, boolean @flag, char @letter) {
          return @depth <= 0 ? @real + @small : <( ~ $F + )>@chain(@depth - 1, $B, $F, !@flag, $C)<( ~  * (@flag ? @letter : @small))>;
          }
      @Tree:
        member record @Tree(int split, @Tree left, @Tree right) {
          static @Tree of(int depth, long bits) { return depth <= 0 || bits % 7 == 0 ? new @Tree((int) bits, null, null) : new @Tree((int) bits, of(depth - 1, mix(bits, 1)), of(depth - 1, mix(bits, 2) >> 3)); }
          int find(int key) { return left == null ? split : (key < split ? left : right).find(key<( ~  * 31)>); }
          long hash(int key) { return left == null ? split : mix(left.hash(key + 1), <(key < split ? 1 : ~ split +)> right.hash(key)); }
          @Tree mirror() { return left == null ? this : new @Tree(split, right.mirror(), left<( ~ .mirror())>); }
          }
      @tree: input @Tree = @Tree.of(4, trial.next(long.class))
      recursionFault: h += @sink(#depth, $WHEN ? 0 : 1);
      @sink: member static long @sink(int depth, int by) { return depth == 0 ? 9 / by : 3 * @sink(depth - 1, by) + depth; }
      """;

  private RecursionRules() {}
}
