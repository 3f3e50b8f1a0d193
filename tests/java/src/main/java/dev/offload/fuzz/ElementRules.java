package dev.offload.fuzz;

/**
 * The {@link Grammar} of a pipeline's functions, whose element is {@code e}. With T and R for the
 * titles of {@link Streamed} types, or of other results:
 *
 * <ul>
 *   <li>{@code allOfT} is an input array of n elements, and {@code numberOfT} a number of e's.
 *   <li>{@code anyR} is a result for any element, even null.
 *   <li>{@code fromTToR} is one for an element that is not null. It may be null with the ending
 *       {@code OrNull}, and is the whole function with {@code ByName}.
 * </ul>
 */
final class ElementRules {
  static final String TEXT =
      """
      @items: input Item[] = trial.watch("@items", Items.graph(trial))
      @chosen: input Item = @items[trial.below(Math.min(n, count))]
      @others: input List<Item> = trial.watch("@others", <(new ArrayList<>(List.of(#someItems)) ~ List.of(#someItems) ~ Arrays.asList(#someItems))>)
      someItems: trial.fill(new Item[trial.oneOf(1, 5, 63, 64, 300)], () -> @items[trial.below(n)])
      @words: input String[] = trial.watch("@words", trial.fill(new String[n], () -> trial.below(2) == 0 ? trial.text() : "w" + trial.below(40)))
      @tags: input Tag[] = trial.watch("@tags", trial.fill(new Tag[n], () -> new Tag(trial.below(3), @words[trial.below(4)], @items[trial.below(n)])))
      @boxed: input Integer[] = trial.watch("@boxed", trial.fill(new Integer[n], () -> <(trial.next(int.class) ~ 120 + trial.below(20))>))
      @grid: input int[][] = trial.watch("@grid", Items.rows(trial))
      @colors: input Color[] = Color.values()

      allOfItem: @items
      allOfTag: @tags
      allOfText: @words
      allOfBox: @boxed
      allOfRow: @grid
      allOfColor: trial.fill(new Color[n], () -> Color.values()[trial.below(3)])
      allOfGroup: Stream.of(@items).map(e -> e.friends).toArray(List[]::new)
      allOfOther: $ARRAY

      roll: ((int) (mix(h, <(0 ~ 0 ~ $J)>) >>> 40))
      numberOfInt: e
      numberOfLong: e
      numberOfDouble: <(e ~ Double.doubleToLongBits(e))>
      numberOfBox: <(e.intValue() ~ e.hashCode())>
      numberOfWide: <(e.doubleValue() ~ e.hashCode())>
      numberOfText: <(e.length() ~ e.hashCode() ~ e.compareTo("books") ~ (e.isEmpty() ? 0 : e.charAt(0)))>
      numberOfColor: <(e.ordinal() ~ e.shade() ~ (e == Color.BLUE ? 1 : 2))>
      numberOfItem:
        <(e.id ~ e.key ~ e.weight ~ e.score())>
        <(e.id ~ e.score())>
        <(e.color.shade() ~ (e.name == null ? -1 : e.name.hashCode()) ~ (e.box == null ? -1 : e.box))>
        (e.peer == null ? -1 : <(e.peer.score() ~ e.peer.row.length ~ e.peer.peer == e ? 1 : 0 ~ e.peer.peer == null ? 0 : e.peer.peer.key)>)
        (<(e == @chosen ~ e.peer == @chosen ~ e.peer == e ~ e.payload == e.row ~ e == @others.get(e.id % @others.size()) ~ e.equals(e.peer))> ? -1 : e.id)
        <(Arrays.hashCode(e.row) ~ (e.row.length == 0 ? 0 : e.row[e.id % e.row.length]))>
        <(e.friends.size() ~ (e.friends.isEmpty() ? 0 : e.friends.get(e.id % e.friends.size()).score()) ~ e.friends.stream().mapToInt(Item::key).sum())>
        <((e instanceof Heavy ? ((Heavy) e).load : 0) ~ (e.payload instanceof Item ? ((Item) e.payload).id : e.payload instanceof Double ? 1 : 2))>
      numberOfTag: <(e.key() ~ e.name().length() ~ e.item().score() ~ e.item().id ~ e.hashCode())>
      numberOfGroup: <(e.size() ~ e.hashCode() ~ (e.isEmpty() ? 0 : e.get(e.size() - 1).score()) ~ e.indexOf(@chosen))>
      numberOfEntry: <(e.getKey().intValue() ~ e.getValue().score())>
      numberOfRow: <(e.length ~ Arrays.hashCode(e) ~ (e.length == 0 ? 0 : e[e.length - 1]) ~ (e == @grid[0] ? -1 : e.length))>
      numberOfOther: $READ(e)

      anyInt: <((#roll + $I) ~ #int ~ #roll % 50)>
      anyLong: <(mix(h, $J) ~ #long)>
      anyDouble: <(($D + #roll) ~ x ~ (#roll % 64 / 4.0))>
      anyWhole: (#roll % 1000 - 300)
      anyTest: <((#roll % 3 != 0) ~ (#roll % 8 != 0) ~ (#roll % 2 == 0) ~ ($Z || #roll % 2 == 0))>
      anyRare: <((#roll % 40 == 0) ~ (#roll % 1000 == 0))>
      anyUsual: !#anyRare
      anyNever: (h == 0x5DEECE66D1234567L)
      anyBox: <(Integer.valueOf(#anyInt) ~ Integer.valueOf(120 + #roll % 20) ~ @boxed[#roll % n])>
      anyText: <(("t" + #roll % 30) ~ @words[#roll % n] ~ (@words[#roll % n] + '\\u20ac') ~ (#anyTest ? "yes" : "no"))>
      anyColor: <(@colors ~ Color.values())>[#roll % 3]
      oldItem: <(@items[#roll % n] ~ @others.get(#roll % @others.size()) ~ (#anyTest ? @chosen : @items[#roll % 4]))>
      newItem:
        <(new Item(#roll % n, #few) ~ new Heavy(#roll % 9, #few, $F) ~ new Tagged(#roll % n, #few, #anyText))>
        Items.ring(#roll % n, 1 + #few, <(e ~ #oldItem ~ #anyRow ~ null)>)
      anyItem: <(#oldItem ~ #newItem ~ (#anyTest ? #oldItem : #newItem))>
      anyTag: <(new Tag(#roll % 3, #anyText, #anyItem) ~ new Tag(#few, "tag", #oldItem) ~ @tags[#roll % n])>
      anyGroup: <(List.<Item>of(#anyItem, #oldItem) ~ #oldItem.friends ~ new ArrayList<Item>(Collections.nCopies(#few, #anyItem)) ~ @others)>
      anyRow: <(new int[] {#int, #roll} ~ new int[<(#few ~ 126 + #few)>] ~ @grid[#roll % n]<( ~ .clone())>)>
      anyOther: $OBJECT
      anyValue:
        ((Object) <(#anyBox ~ #anyText ~ #anyItem ~ #anyItem ~ #anyTag ~ #anyRow ~ #anyGroup ~ #anyOther ~ #anyDouble)>)
        <(new Pair<Object>(e, #anyValue) ~ new Object[] {e, #anyValue, e})>
      anyKey: <(Integer.valueOf(#roll % <(2 ~ 7 ~ 300)>) ~ Long.valueOf(h >> 58) ~ #anyText ~ #anyColor ~ #oldItem)>
      anyCompoundKey: <(List.of(#roll % 3, #roll % 5) ~ new Tag(#roll % 3, "key", @items[#roll % 4]))>

      fromItemToInt: <(e.key ~ e.id)>
      fromItemToIntByName: Item::key
      fromItemToLongByName: Item::score
      fromItemToDouble: e.weight
      fromItemToWholeByName: Item::key
      fromItemToTest: <(e.key > 0 ~ e instanceof Heavy ~ e.peer != null ~ e.color != Color.RED ~ e != @chosen)>
      fromItemToRare: <(e == @chosen ~ e.id == count - 1 ~ e.peer == e)>
      fromItemToKey: <(e.color ~ e.key ~ (e.name == null ? "none" : e.name) ~ (e.peer == null ? e : e.peer))>
      fromItemToKeyByName: Item::key
      fromItemToBoxOrNull: e.box
      fromItemToTextOrNull: e.name
      fromItemToColor: e.color
      fromItemToItem: <((#anyTest ? e : #anyItem) ~ (e.friends.isEmpty() ? e : e.friends.get(0)))>
      fromItemToItemOrNull: e.peer
      fromItemToTag: <(new Tag(e.key, #anyText, e) ~ (e instanceof Tagged ? ((Tagged) e).tag : #anyTag))>
      fromItemToGroup: <(e.friends ~ List.of(e, e) ~ e.friends.stream().filter(f -> f.key != 1).toList())>
      fromItemToRow: <(e.row ~ Arrays.copyOf(e.row, #few))>
      fromTagToItemByName: Tag::item
      fromTagToTextByName: Tag::name
      fromTagToKeyByName: <(Tag::key ~ Tag::name ~ Tag::item)>
      fromTagToTag: new Tag(#few, e.name(), e.item())
      fromEntryToItem: e.getValue()
      fromEntryToBox: e.getKey()
      fromGroupToItemOrNull: (e.isEmpty() ? null : e.get(#roll % e.size()))
      fromTextToIntByName: String::length
      fromTextToText: <((e + #few) ~ (e.length() > 2 ? e.substring(1) : e))>
      fromTextToKey: e
      fromBoxToIntByName: Integer::intValue
      fromBoxToKey: e
      fromIntToItem: @items[Math.floorMod(e, n)]
      fromIntToRow: @grid[Math.floorMod(e, n)]

      inner: <( ~  ~  ~ .filter(t -> t.hashCode() % 3 != 0) ~ .limit(2) ~ .skip(1))>
      anyIntStream: <(IntStream.range(0, #few) ~ IntStream.of(#int, #roll) ~ Arrays.stream(#anyRow).limit(5))><( ~ .map(t -> t * 3) ~ .skip(1))>
      anyLongStream: <(LongStream.rangeClosed(1, #few) ~ LongStream.of(h, #long))>
      anyDoubleStream: <(DoubleStream.of($D, #anyDouble) ~ IntStream.range(0, #few).mapToDouble(t -> t / 2.0))>
      anyItemStream:
        <(Stream.of(#anyItem, #anyItem) ~ #oldItem.friends.stream().limit(4) ~ Collections.nCopies(#few, #newItem).stream())>#inner
        IntStream.range(0, #few).mapToObj(t -> <(@items[t % n] ~ new Item(t, 1))>)
      anyTagStream: Stream.of(#anyItem, #anyItem).map(t -> new Tag(t.key, "inner", t))#inner
      anyTextStream: <(Stream.of(#anyText, #anyText) ~ Arrays.stream(@words, 0, #roll % 4))>#inner
      anyBoxStream: IntStream.range(125, 125 + #few).boxed()#inner
      fromItemToItemStream: <(e.friends.stream()#inner ~ Stream.of(e, e) ~ Stream.ofNullable(e.peer) ~ e.friends.stream().limit(3).flatMap(t -> t.friends.stream().limit(3)))>
      fromGroupToItemStream: e.stream().limit(6)#inner
      fromItemToIntStream: Arrays.stream(e.row).filter(t -> t % 8 == 1)
      fromRowToIntStream: Arrays.stream(e, 0, Math.min(e.length, 7))
      fromTextToIntStream: e.chars()
      """;

  private ElementRules() {}
}
