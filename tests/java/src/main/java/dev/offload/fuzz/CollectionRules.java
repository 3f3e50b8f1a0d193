package dev.offload.fuzz;

/** The {@link Grammar} of the collections that a lambda makes. */
final class CollectionRules {
  static final String TEXT =
      """
      collections:
        List<Integer> @c = new ArrayList<>(<( ~ 1 ~ @numbers)>);
          for (int @k = #many; @k > 0; @k--) {
          @c.add(#entry);
          <( ~ #listStep)>
          }
          #listStep
          #drain
        ArrayDeque<Integer> @c = new ArrayDeque<>(<( ~ 1)>);
          for (int @k = #many; @k > 0; @k--) {
          @c.<(add ~ addFirst ~ push ~ offerLast)>(#entry);
          if ($Z) h = mix(h, @c.<(poll ~ pollLast ~ pop ~ peekFirst ~ getLast)>());
          #maybeBlock
          }
          #drain
        PriorityQueue<Integer> @c = new PriorityQueue<>(<( ~ Comparator.reverseOrder() ~ (@a, @b) -> (@a & 7) - (@b & 7))>);
          for (int @k = #many; @k > 0; @k--) {
          @c.<(add ~ offer)>(#entry);
          if (<($Z ~ @c.size() > 12)>) h = mix(h, @c.<(poll ~ peek)>());
          }
          <(#drain ~ while (!@c.isEmpty()) h = mix(h, @c.poll());)>
        Set<Integer> @c = new HashSet<>(<( ~ 2)>);
          for (int @k = #many; @k > 0; @k--) {
          h = mix(h, @c.add(#entry));
          <( ~ h = mix(h, @c.<(remove ~ contains)>(#entry));)>
          }
          #drain
        Map<Object, Long> @c = new HashMap<>();
          for (int @k = #many; @k > 0; @k--) {
          int @v = #entry;
          #mapStep
          <( ~ h = mix(h, Objects.hashCode(@c.<(get ~ remove ~ containsKey)>(#=mapKey)));)>
          }
          <(h = mix(h, @c.hashCode()); ~ for (Map.Entry<Object, Long> @e : @c.entrySet()) h = mix(h + @e.getKey().hashCode(), @e.getValue()); ~ for (long @e : @c.values()) h = mix(h, @e);)>
        <(List<$TYPE> @c = new ArrayList<>() ~ Deque<$TYPE> @c = new ArrayDeque<>())>;
          for (int @k = #many; @k > 0; @k--) @c.add($OBJECT);
          #maybeBlock
          for ($TYPE @e : @c) h = mix(h, $READ(@e));
      entry: <(#int ~ (#int & 15) ~ (@k * @k % 23) ~ (@k * 200))>
      listStep:
        if (!@c.isEmpty()) h = mix(h, @c.<(get(@c.size() / 2) ~ remove(0) ~ set(@c.size() - 1, $I))>);
        @c.add(@c.size() / 2, $I);
        h = mix(h, @c.<(indexOf ~ contains ~ remove)>((Object) (#int & 15)));
        <(@c.removeIf(@@e -> @@e % 3 == 0) ~ @c.sort(null) ~ Collections.reverse(@c) ~ @c.replaceAll($(i)I) ~ if ($Z) @c.clear())>;
      drain:
        for (int @e : @c) h = mix(h, @e);
        for (Iterator<Integer> @e = @c.iterator(); @e.hasNext(); ) if ((@e.next() & 1) == 0) @e.remove();
          h = mix(h, @c.size());
        h = mix(h, <(Arrays.hashCode(@c.toArray()) ~ @c.stream().mapToLong(@e -> @e).reduce(1, Library::mix))>);
      mapKey: <(@v ~ (long) @v ~ new @Item(@v & 7, 1) ~ @texts[@v & 3])>
      mapStep:
        @c.<(put ~ putIfAbsent)>(#=mapKey, #long);
        @c.merge(#=mapKey, $J, <(Long::sum ~ $(jj)J)>);
        h = mix(h, @c.computeIfAbsent(#=mapKey, @@key -> (long) @@key.hashCode()));
        @c.put(#=mapKey, @c.getOrDefault(#=mapKey, 0L) + 1);
      collectionsFault:
        List<Integer> @c = new ArrayList<>(); @c.add($I); h += @c.get($WHEN ? 1 : 0);
        Deque<Integer> @c = new ArrayDeque<>(); if (!$WHEN) @c.add($I); h += @c.<(pop ~ poll)>();
        List<Integer> @c = new ArrayList<>(List.of(1, 2, 3)); boolean @grows = $WHEN; for (int @e : @c) if (@grows) @c.add(@e);
      """;

  private CollectionRules() {}
}
