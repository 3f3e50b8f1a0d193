package dev.offload.fuzz;

/** The {@link Grammar} of sequential streams inside a lambda. */
final class StreamRules {
  static final String TEXT =
      """
      streams:
        h = mix(h, #ints#intEnd);
        h = mix(h, #ints#intEnd);
        h = mix(h, #longs#longEnd);
        h = mix(h, #doubles#doubleEnd);
        h = mix(h, #boxes#boxEnd);
        h = mix(h, #boxes#boxEnd);
        h = mix(h, Arrays.hashCode(<(#ints ~ #longs ~ #doubles ~ #boxes)>.toArray()));
        long[] @sum = {h};
          <(#ints ~ #longs ~ #doubles ~ #boxes)>.<(forEach ~ forEachOrdered)>(@e -> @sum[0] = mix(@sum[0], @e));
          h = @sum[0];
        long[] @sum = {0};
          h = mix(h, <(#ints.peek(@e -> @sum[0] += @e + 1)#intStage#intEnd ~ #boxes.peek(@e -> @sum[0] += @e + 1)#boxStage#boxEnd)>);
          h = mix(h, @sum[0]);
        h = mix(h, Stream.<$TYPE>of($OBJECT, $OBJECT).mapToLong(@e -> $READ(@e))#longStage#longEnd);
        h = mix(h, #ints.mapToObj(@e -> new @Item(@e & 3, @e))
          <(.distinct() ~ .sorted(Comparator.comparingInt(@Item::key)) ~ .sorted(Comparator.comparing(@Item::key).reversed()) ~ .filter(@e -> @e.key() > 0))>
          .mapToLong(@Item::weight)#longEnd);
      ints:
        #intSource#intStage
        #intSource#intStage#intStage
        #intSource
        #boxes.mapToInt(<($(i)I ~ Integer::intValue)>)
        #longs.mapToInt($(J)I)
      intSource:
        IntStream.<(range ~ rangeClosed)>(<(0 ~ -2 ~ #few)>, #many)
        IntStream.range(Integer.MAX_VALUE - #few, Integer.MAX_VALUE)
        Arrays.stream(@intArray<( ~ , #int & 1, 2 + (#int & 3))>)
        IntStream.of(<($I ~ $I, #int, $I)>)
        IntStream.iterate($I, $(I)I).limit(#few)
        <(IntStream.concat(IntStream.of($I), IntStream.range(0, #few)) ~ @texts[#int & 3].chars() ~ IntStream.empty())>
      anyStage: <(.limit(#few) ~ .skip(#int & 3) ~ .distinct() ~ .sorted())>
      intStage:
        .map(<($(I)I ~ @@e -> @@e % 5)>)
        .<(filter ~ filter ~ takeWhile ~ dropWhile)>($(I)Z)
        #anyStage
        .flatMap(@@e -> <(IntStream.range(0, @@e & 3) ~ IntStream.of(@@e, -@@e))><( ~ .map($(I)I) ~ .filter($(I)Z) ~ .limit(1) ~ .sorted())>)
      longs:
        LongStream.<(range ~ rangeClosed)>(-1, #many)#longStage
        Arrays.stream(@longArray)#longStage
        #ints.<(asLongStream() ~ mapToLong($(I)J))>
        #doubles.mapToLong($(D)J)
      longStage: <(.map($(J)J) ~ .<(filter ~ takeWhile ~ dropWhile)>($(J)Z) ~ #anyStage ~ .flatMap(@@e -> LongStream.of(@@e, 1)))>
      doubles:
        Arrays.stream(@doubleArray)#doubleStage
        DoubleStream.of($D, $D, $D)#doubleStage
        #ints.<(asDoubleStream() ~ mapToDouble($(I)D))>
        #boxes.mapToDouble($(i)D)
      doubleStage: <(.map($(D)D) ~ .<(filter ~ takeWhile ~ dropWhile)>($(D)Z) ~ #anyStage ~ .boxed().mapToDouble(Double::doubleValue))>
      boxes:
        <(@numbers ~ @numbers ~ @numberSet ~ List.of($I, #int, $I))>.stream()#boxStage
        <(Stream.of($I, #int) ~ Arrays.stream(new Integer[] {$I, 4, #int}) ~ @numbers.stream())>#boxStage#boxStage
        #ints.<(boxed() ~ mapToObj($(I)I))>
      boxStage:
        .map($(i)I)
        .<(filter ~ filter ~ takeWhile ~ dropWhile)>($(i)Z)
        #anyStage
        .sorted(<(Comparator.reverseOrder() ~ (@@a, @@b) -> (@@a & 3) - (@@b & 3))>)
        .flatMap(@@e -> <(Stream.of(@@e, 2) ~ @numbers.stream().limit(@@e & 3))>)
      numberEnd: <(.sum() ~ .count() ~ .average().orElse(-1) ~ .<(min ~ max ~ findFirst)>().orElse(7) ~ .summaryStatistics().<(getMax ~ getSum ~ getAverage)>())>
      match: <(anyMatch ~ allMatch ~ noneMatch)>
      intEnd: <(#numberEnd ~ #numberEnd ~ .#match($(I)Z) ~ .reduce($I, $(II)I) ~ .reduce($(II)I).orElse(1))>
      longEnd: <(#numberEnd ~ #numberEnd ~ .#match($(J)Z) ~ .reduce($J, $(JJ)J) ~ .reduce(Library::mix).orElse(1))>
      doubleEnd: <(#numberEnd ~ #numberEnd ~ .sum() ~ .#match($(D)Z) ~ .reduce($D, $(DD)D))>
      boxEnd:
        <(.count() ~ .findFirst().orElse(7) ~ .#match($(i)Z))>
        .<(min ~ max)>(<(Comparator.naturalOrder() ~ Comparator.comparingInt(@@e -> @@e & 3))>).orElse(7)
        <(.reduce($I, $(ii)I) ~ .reduce(Integer::sum).orElse(1) ~ .reduce(1L, (@@a, @@b) -> mix(@@a, @@b), Long::sum))>
        <(.toList() ~ .collect(Collectors.<(toList ~ toSet ~ counting)>()))>.hashCode()
        .collect(<(Collectors.summingInt($(i)I) ~ Collectors.averagingLong($(i)J) ~ Collectors.groupingBy(@@e -> @@e & 3, Collectors.counting()))>).hashCode()
        .collect(Cell::new, (@@a, @@b) -> @@a.value = @@a.value * 31 + @@b, (@@a, @@b) -> {}).value
      @intArray: input int[] = trial.fill(new int[5 + trial.below(9)])
      @longArray: input long[] = trial.fill(new long[trial.below(9)])
      @doubleArray: input double[] = trial.fill(new double[trial.below(9)])
      @numbers: input List<Integer> = <(List.of ~ Arrays.asList ~ @arrayList)>(trial.fill(new Integer[2 + trial.below(7)], () -> trial.next(int.class)))
      @arrayList: member static List<Integer> @arrayList(Integer[] all) { return new ArrayList<>(List.of(all)); }
      @numberSet: input Collection<Integer> = new <(HashSet ~ TreeSet ~ ArrayDeque ~ LinkedHashSet ~ LinkedList)><>(@numbers)
      streamsFault:
        h += IntStream.range(0, 3).<(limit ~ skip)>($WHEN ? -1 : 2).sum();
        h += IntStream.range(0, $WHEN ? 0 : 3).max().getAsInt();
        h += Arrays.stream(@intArray, 0, $WHEN ? 99 : 2).sum();
        h += Stream.of(1, $WHEN ? null : Integer.valueOf(2)).<(sorted().toList().size() ~ mapToInt(Integer::intValue).sum() ~ skip(1).findFirst().hashCode())>;
      streamsRow:
        IntStream.range(<(0 ~ d)>, w)<( ~ .filter(t -> t % 3 != 1) ~ .map(t -> w - 1 - t) ~ .map(t -> t / 2) ~ .limit(w - d) ~ .skip(2))>.forEach(t -> { int j = t; out[j] <- in[j]; });
        long v = IntStream.range(0, w)<( ~ .filter(j -> j % 3 != 1))>.mapToLong(j -> mix(j, in[j]))<( ~ .skip(d) ~ .limit(w - d) ~ .takeWhile(u -> u % 64 != 0) ~ .dropWhile(u -> u > 0))><(.sum() ~ .count() ~ .max().orElse(1))>; slot <- v;
        double v = IntStream.range(0, w).mapToDouble(j -> mix(j, in[j]) % 1000 * 0.37)<(.sum() ~ .average().orElse(1) ~ .min().orElse(1) ~ .reduce(0, Double::sum))>; slot <- v;
      """;

  private StreamRules() {}
}
