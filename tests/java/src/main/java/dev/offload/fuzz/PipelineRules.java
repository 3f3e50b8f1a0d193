package dev.offload.fuzz;

/**
 * The {@link Grammar} of a pipeline's sources, steps and terminals. A source holds the array {@code
 * values}, and a terminal ends the stream {@code s}. <code>${R}</code> is a function with a result
 * of the {@link ElementRules}, <code>${rule}</code> one with the statements of that rule, and
 * <code>${}</code> the elements' class.
 */
final class PipelineRules {
  static final String TEXT =
      """
      sourceOfAny:
        new ArrayList<>(Arrays.asList(values))
        new ArrayList<>(Arrays.asList(values))<( ~ .subList(count / 5, count - count / 7))>
        <(Arrays.asList(values) ~ Collections.unmodifiableList(Arrays.asList(values)) ~ Stream.of(values).toList())>
        new <(LinkedList ~ LinkedList ~ Vector ~ java.util.concurrent.CopyOnWriteArrayList)><>(Arrays.asList(values))
        Items.indexed(new <(TreeMap ~ LinkedHashMap)><>(), values).values()
      sourceWithoutNulls:
        <(List.of(values) ~ List.copyOf(Arrays.asList(values)))><( ~  ~ .subList(count / 3, count))>
        new ArrayDeque<>(Arrays.asList(values))
      sourceOfEquals: new LinkedHashSet<>(Arrays.asList(values))
      sourceOfComparables: new TreeSet<>(Arrays.asList(values))<( ~ .descendingSet())>
      sourceWithoutOrder: <(new HashSet<>(Arrays.asList(values)) ~ Items.indexed(new HashMap<>(), values).values())>
      sourceOfEntries: Items.indexed(new <(TreeMap ~ LinkedHashMap)><>(), values).entrySet()
      sourceOfKeys: Items.indexed(new <(TreeMap ~ LinkedHashMap)><>(), @words).keySet().stream()
      sourceOfIndices: IntStream.<(range(0, count) ~ rangeClosed(count / 4, count - 1))>
      sourceOfInt: <(Arrays.stream(trial.fill(new int[count])) ~ String.join(trial.text(), @words).concat("x".repeat(count)).substring(0, count).chars())>
      sourceOfLong: <(Arrays.stream(trial.fill(new long[count])) ~ LongStream.range(-7, count - 7))>
      sourceOfDouble: Arrays.stream(trial.fill(new double[count + 2]), 1, count + 1)

      slice: <(.limit(<(1 + count / 2 ~ 1 ~ 70 ~ 2049)>) ~ .skip(<(count / 3 ~ Math.min(1, count - 1))>) ~ .skip(count / 4).limit(100))>
      stepOfJvm: .filter(e -> <(System.nanoTime() != Long.MIN_VALUE ~ String.format("%d", n).length() > 0 ~ System.getProperty("no such") == null)>)
      ranking:
        <(comparingInt(${Whole}) ~ comparing(${Key}) ~ comparing(${Key}) ~ comparingDouble(${Double}))><( ~  ~ .reversed() ~ .thenComparingLong(${Long}))>

      @theSum: input LongAdder = new LongAdder()
          watch @theSum.sum()
      @bins: input AtomicLongArray = new AtomicLongArray(16)
          watch @bins.toString()
      @seen: input List<Object> = trial.watch("@seen", new ArrayList<>())
      @byIndex: input Map<Long, Object> = new java.util.concurrent.ConcurrentHashMap<>()
          watch new TreeMap<>(@byIndex).values()
      @stored: input Object[] = trial.watch("@stored", new Object[n])
      @storedItems: input Item[] = trial.watch("@storedItems", <(new Item[n] ~ @items.clone())>)
      @storedRows: input int[][] = trial.watch("@storedRows", <(new int[n][] ~ @grid.clone())>)
      @storedGrid: input Object[][] = trial.watch("@storedGrid", new Object[n][trial.oneOf(2, 3, n < 300 ? 256 : 2)])
      @holders: input Holder<Object>[] = trial.watch("@holders", trial.fill(new Holder[n], () -> new Holder<Object>(trial.text())))
      tally: <(@theSum.add(h); ~ @bins.addAndGet(#roll % 16, h);)>
      append: @seen.add(<(e ~ #anyValue)>);
      store:
        @stored[i] = <(e ~ #anyValue ~ #anyTest ? null : #anyValue)>;
        <(if (#anyTest)  ~ )>@storedItems[i] = #anyItem;
        @storedRows[i] = #anyRow;
        @storedGrid[i][#roll % 2] = #anyValue;
        @holders[i].set(<(#anyValue ~ new Pair<Object>(@holders[i].get(), e))>);
        @stored[i] = @storedItems[i] = #newItem;
      storeInItem:
        e.total = mix(e.total, h);
        e.cells[#roll % e.cells.length] += #anyDouble;
        e.cells = <(new double[] {e.cells[0], x} ~ Arrays.copyOf(e.cells, 70))>;
        e.link = <(#anyItem ~ e.peer ~ e ~ Items.ring(e.id, 1 + #few, e))>;
        e.note = <(#anyValue ~ e.cells ~ e.payload)>;
        e.note = e.link = #newItem;
      stores: <(#store ~ #store #store ~ #store #tally)>
      storesInItem: <(#storeInItem ~ #storeInItem #storeInItem ~ #storeInItem #store)>
      put: @byIndex.put((long) i, #anyValue);

      endOfSearch:
        return s.<(anyMatch(${Rare}) ~ noneMatch(${Rare}) ~ allMatch(${Usual}))>;
        return s.filter(<(${Rare} ~ ${Test})>).count();
        s = s.filter(<(${Rare} ~ ${Test})>);
          return trial.offloaded ? s.findAny().stream().toArray() : new Trial.AnyOf(s.toArray());
      endOfOrderedSearch: return s<( ~ .filter(${Rare}) ~ .filter(${Rare}))>.findFirst();
      endOfVainSearch: return s.<(anyMatch ~ noneMatch)>(${Never});
      endInOrder: s.forEachOrdered(${append}); return null;
      endOfNumbers: return s.collect(<(ArrayList<Object>::new, (a, e) -> a.add(e), ArrayList::addAll ~ () -> new long[8], (a, e) -> a[(int) e & 7]++, #addBins)>);
      addBins: (a, b) -> Arrays.setAll(a, k -> a[k] + b[k])
      endWithNulls:
        return s.toList();
        return s.toArray(<( ~ ${}[]::new)>);
        return s.collect(<(toList() ~ toCollection(LinkedList::new) ~ counting() ~ partitioningBy(${Test}))>);
        return s.reduce(null, (a, b) -> <(b != null ? b : a ~ a != null ? a : b)>);
        ToLongFunction<${T}> term = ${Long};
          return s.reduce(0L, (a, e) -> <(a + term.applyAsLong(e), Long::sum ~ compose(a, term.applyAsLong(e)), Library::compose)>);
        return s.collect(ArrayList<Object>::new, <(ArrayList::add ~ (a, e) -> a.add(new Pair<Object>(e, e)))>, ArrayList::addAll);
        ToIntFunction<${T}> term = ${Int};
          return s.collect(() -> new long[8], (a, e) -> a[term.applyAsInt(e) & 7]++, #addBins);
      endWithoutNulls:
        return s.<(min ~ max)>(#ranking);
        return s.reduce(<((a, b) -> a ~ (a, b) -> b ~ BinaryOperator.<(minBy ~ maxBy)>(#ranking))>);
        return s.collect(#collector);
        return s.collect(#collector);
        return s.collect(#grouping);
        return s.collect(#grouping);
      endOfItem: return s.reduce(<(new Item(0, 0),  ~ )>(a, b) -> new Item(a.id + b.id, a.key ^ b.key));
      endOfTag: return s.reduce((a, b) -> new Tag(a.key() + b.key(), a.name(), b.item()));
      endOfBox: return s.<(reduce(0, Integer::sum) ~ max(naturalOrder()) ~ collect(toSet()))>;
      endOfText: return s.<(collect(joining(", ", "[", "]")) ~ min(naturalOrder()) ~ collect(toCollection(TreeSet::new)))>;
      endOfFault:
        return s.collect(toMap(${Key}, ${Value}));
        return s.toArray(Heavy[]::new);
      collector:
        <(toList() ~ counting() ~ toUnmodifiableList())>
        <(summingInt(${Int}) ~ summingLong(${Long}) ~ summingDouble(${Whole}) ~ averagingInt(${Int}) ~ averagingDouble(${Whole}))>
        mapping(${Text}, joining(<( ~ "/")>))
        mapping(${Value}, toList())
        mapping(${Key}, <(toSet() ~ toCollection(LinkedHashSet::new))>)
        filtering(${Test}, #collector)
        <(<(minBy ~ maxBy)>(#ranking) ~ collectingAndThen(summarizingLong(${Long}), Object::toString) ~ reducing(0L, ${Long}, Library::compose))>
      grouping:
        groupingBy(<(${Key} ~ ${Key} ~ ${CompoundKey})><( ~ , #collector ~ , #collector)>)
        groupingBy(${Key}, <(TreeMap ~ LinkedHashMap)>::new, #collector)
        partitioningBy(${Test}, #collector)
        toMap(${Key}, <(${Value} ~ e -> e)>, (a, b) -> <(a ~ b)><( ~ , LinkedHashMap::new)>)
        <(groupingBy(${Key}, #grouping) ~ groupingByConcurrent(${Color}, counting()))>
      """;

  private PipelineRules() {}
}
