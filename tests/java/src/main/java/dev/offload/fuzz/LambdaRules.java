package dev.offload.fuzz;

/** The {@link Grammar} of lambdas, records' methods and pattern switches. */
final class LambdaRules {
  static final String TEXT =
      """
      lambdas:
        IntUnaryOperator @f = #intFunction;
          h = mix(h, <(@f.applyAsInt(#int) ~ @twice(@f, #int) ~ @f.<(andThen ~ compose)>(#intFunction).applyAsInt($I))>);
        IntUnaryOperator @f = #intFunction;
          for (int @k = #few; @k > 0; @k--) {
          h = mix(h, @f.applyAsInt(@k));
          if ($Z) @f = #intFunction;
          #maybeBlock
          }
        IntUnaryOperator[] @all = {#intFunction, #intFunction, #intFunction};
          h = mix(h, @all[Math.floorMod(#int, 3)].applyAsInt($I));
        LongSupplier[] @all = new LongSupplier[3];
          for (int @k = 0; @k < 3; @k++) {
          long @v = #long;
          @all[@k] = <(() -> @v ~ Long.valueOf(@v)::longValue ~ new @Item(@k, @v)::weight ~ $()J)>;
          }
          for (LongSupplier @e : @all) h = mix(h, @e.getAsLong());
        #adapted
          #adapted
        #adapted
          #adapted
        Function<$TYPE, Holder<$TYPE>> @wrap = Holder::new;
          Supplier<$TYPE> @get = @wrap.apply($OBJECT)::get;
          #maybeBlock
          h = mix(h, $READ(@get.get()));
        Cell @cell = ((Supplier<Cell>) Cell::new).get();
          IntSupplier @bound = @cell::next;
          ToIntFunction<Cell> @unbound = Cell::next;
          for (int @k = #few; @k > 0; @k--) h = mix(h, $Z ? @bound.getAsInt() : @unbound.applyAsInt(@cell));
          h = mix(h, @cell.value);
        h = mix(h, #optional.<(orElse($I) ~ orElseGet($()I) ~ isPresent() ~ hashCode() ~ equals(#optional))>);
        h = mix(h, Optional.<$TYPE>ofNullable($Z ? null : $OBJECT).map(@e -> $READ(@e)).filter($(j)Z).orElse(#long));
        long[] @sum = {h};
          #optional.<(ifPresent(@e -> @sum[0] += @e) ~ ifPresentOrElse(@e -> @sum[0] ^= @e, () -> @sum[0]++))>;
          h = @sum[0];
        long[] @sum = {h};
          ToLongFunction<Integer> @f = $(i)J;
          <(@numbers ~ @numberSet ~ List.of($I, #int) ~ Arrays.asList($I, $I, 7))>.forEach(@e -> @sum[0] = mix(@sum[0], @f.applyAsLong(@e)));
          h = @sum[0];
      intFunction:
        $(I)I
        $(I)I
        <(Math::abs ~ Integer::bitCount ~ Long::signum ~ Integer::valueOf ~ IntUnaryOperator.identity())>
        @adder($I)
        Integer.valueOf($I)::compareTo
      adapted:
        Function<Integer, Long> @@f = <(Long::reverse ~ Integer::longValue ~ Long::valueOf ~ $(i)J)>; h = mix(h, @@f.apply(#int));
        ToDoubleFunction<Character> @@f = <(Integer::reverse ~ Math::sqrt ~ Character::charValue)>; h = mix(h, @@f.applyAsDouble($C));
        LongToDoubleFunction @@f = <(Long::reverse ~ Float::valueOf ~ Math::signum ~ Long::valueOf)>; h = mix(h, @@f.applyAsDouble(#long));
        ToLongBiFunction<Byte, Short> @@f = <(Integer::sum ~ Long::rotateLeft ~ $(bs)J)>; h = mix(h, @@f.applyAsLong($B, $S));
        BiFunction<Float, Long, Object> @@f = <(Double::max ~ Float::sum ~ $(fj)F)>; h = mix(h, @@f.apply($F, $J).hashCode());
        BiFunction<Short, Integer, @Item> @@f = @Item::new; h = mix(h, @@f.apply($S, #int).<(key ~ weight)>());
        IntFunction<long[]> @@f = long[]::new; h = mix(h, @@f.apply(#few).length);
        IntToDoubleFunction @@f = @numbers::get; h = mix(h, @@f.applyAsDouble(#int & 1));
        Predicate<Double> @@f = $(d)Z; h = mix(h, @@f.<(negate() ~ and($(d)Z) ~ or(Double::isFinite))>.test($D));
      optional:
        Optional.of(#int)
        Optional.<Integer>ofNullable($Z ? null : Integer.valueOf($I))
        #optional.filter($(i)Z)
        #optional.map($(i)I)
        #optional.flatMap(@@e -> @@e > 3 ? Optional.of(@@e / 2) : Optional.<Integer>empty())
        #optional.or(() -> Optional.of(300))
      @twice: member static int @twice(IntUnaryOperator f, int x) { return f.applyAsInt(f.applyAsInt(x)); }
      @adder: member static IntUnaryOperator @adder(int @amount) { return <(x -> x + @amount ~ $(I)I)>; }
      lambdasFault:
        h += Optional.of(#int).filter(@e -> true).map($WHEN ? @e -> null : (Function<Integer, Integer>) @e -> @e).<(get ~ orElseThrow)>();
        Cell @cell = $WHEN ? null : new Cell(); IntSupplier @bound = @cell::next;
        ToLongFunction<Integer> @f = Long::reverse; h += @f.applyAsLong($WHEN ? null : Integer.valueOf(1));

      records:
        h = mix(h, #key.hashCode());
          h = mix(h, #key.equals(<(#key ~ #key ~ null ~ $OBJECT)>));
        @Key @one = #key;
          #maybeBlock
          @Key @other = new @Key(@one.a(), $Z ? @one.b() : #keyReal, @one.c());
          h = mix(mix(h, @one.equals(@other)), Objects.hashCode(@other));
        Pair<@Key> @both = new Pair<>(#key, $Z ? null : #key);
          h = mix(mix(h, @both.hashCode()), @both.equals(new Pair<>(@both.first(), #key)));
      key: <(new @Key(#keyPart, #keyReal, #keyObject) ~ @keys[#int & 3])>
      keyPart: (#=keyType) <($N ~ ($I & 1) ~ 0)>
      keyType: <(byte ~ short ~ char ~ int ~ long ~ float ~ double)>
      keyReal: <(-0f ~ 0f ~ Float.NaN ~ 1f)>
      keyObject: <(null ~ "Aa" ~ "BB" ~ ($I & 1) ~ $D ~ $Z ~ new @Item($I & 1, 0))>
      @Key: member record @Key(#=keyType a, <(float ~ double)> b, Object c) {}
      @keys: input @Key[] = trial.fill(new @Key[4], () -> new @Key((#=keyType) trial.below(2), trial.below(2) * -1f, trial.below(2) == 0 ? null : "Aa"))

      patterns:
        int @bound = $I;
          Object @o = #thing;
          h = mix(h, switch (@o) {
          case null -> -1L;
          <( ~ case Integer @e when @e > @bound -> $J;)>
          <( ~ case @Item(int @key, long @weight) when @key < @bound -> @key + @weight;)>
          <( ~ case Pair<?>(@Item(int @key, long @weight), String @text) -> @weight + @text.length();)>
          <( ~ case Pair<?>(Object @first, Object @second) -> @first == @second ? 1L : 2L;)>
          <( ~ case Number @e -> @e.longValue();)>
          <( ~ case String @e when @e.isEmpty() -> $J;)>
          <( ~ case int[] @e -> @e.length;)>
          <( ~ case @Form @e -> @area(@e);)>
          default -> $J;
          });
        double @bound = $D;
          switch ((@Form) #form) {
          case @Form.Round @e when @e.radius() > @bound -> $BLOCK
          case @Form.Round @e -> h = mix(h, @e.radius());
          case @Form.Framed(int @width, @Form.Round(double @radius)) -> h = mix(h + @width, @radius);
          case @Form.Framed @e -> h = mix(h, @area(@e));
          case @Form.Plain.POINT -> h++;
          case @Form.Plain @e -> $BLOCK
          }
        h = mix(h, switch (Integer.valueOf(#few)) { case 1, 2 -> $I; case Integer @e when @e > 4 -> @e; default -> 3; });
        h = mix(h, switch (#text) { case "Aa" -> $I; case String @e when @e.length() > 3 -> 2; case "BB", "" -> 3; default -> 4; });
      thing: <(@things[#int & 7] ~ ($Z ? (Object) #single : #single))>
      single: <(#form ~ $OBJECT ~ Integer.valueOf($I) ~ new @Item($I, $J) ~ new Pair<Object>(new @Item(1, $J), "ab") ~ "" ~ null)>
      form:
        new @Form.Round($D)
        new @Form.Framed($I, #form)
        @Form.Plain.values()[#int & 1]
        ($Z ? (@Form) #form : #form)
      @things: input Object[] = new Object[] {null, trial.next(int.class), trial.text(), new int[3], 2.5, new @Item(1, 2), new Pair<>(3, 3), 7L}
      @Form:
        member sealed interface @Form {
          record Round(double radius) implements @Form {}
          record Framed(int width, @Form inner) implements @Form {}
          enum Plain implements @Form { POINT, LINE }
          }
      @area:
        member static long @area(@Form form) {
          return switch (form) { case @Form.Round(double r) -> (long) r; case @Form.Framed(int w, @Form inner) -> w + 3 * @area(inner); case @Form.Plain p -> p.ordinal(); };
          }
      """;

  private LambdaRules() {}
}
