package dev.offload.fuzz;

/** The {@link Grammar} of strings, and of classes as values. */
final class TextRules {
  static final String TEXT =
      """
      strings:
        String @s = #text;
          #inspect
          #inspect
        String @s = #text;
          for (int @k = 0; @k < @s.length(); @k++) h = mix(h, @s.charAt(@k));
          if ($Z) @s = #text;
          #inspect
        switch (#text) {
          case "Aa": h += 3;
          case "\\u65e5\\u672c\\u8a9e": $BLOCK break;
          case "BB", "": h ^= 9; break;
          <(default: h--; ~ case "books": h *= 3;)>
          }
        StringBuilder @b = new StringBuilder(<( ~ 2 ~ #text)>);
          for (int @k = #few; @k > 0; @k--) {
          #edit
          #edit
          }
          #edit
          String @s = @b.toString();
          h = mix(h, @s.hashCode());
      text:
        @texts[#int & 3]
        #literal
        ($Z ? #literal : #text)
        @tail(#text, #few)
        <(#text.<(trim() ~ concat(#literal) ~ replace('a', '<(o ~ \\u672c)>'))> ~ String.valueOf(<($C ~ $I ~ $J ~ $Z)>) ~ new String(new char[] {$C, 'a'}))>
      literal: "<( ~ Aa ~ BB ~ books ~ na\\u00efve ~ \\u65e5\\u672c\\u8a9e ~ a\\0b\\ud83d\\ude00)>"
      inspect:
        h = mix(h, @s.<(equals ~ compareTo ~ compareTo ~ startsWith ~ endsWith ~ contains ~ indexOf)>(#text));
        h = mix(h, @s.<(hashCode() ~ hashCode() ~ length() ~ isEmpty() ~ indexOf('o') ~ lastIndexOf($C) ~ toCharArray().length)>);
        if (!@s.isEmpty()) h = mix(h, @s.<(charAt ~ codePointAt)>(Math.floorMod(#int, @s.length())));
        h = mix(h, @s.substring(@s.length() / 3, @s.length() - @s.length() / 2).hashCode());
      edit:
        @b.append(<(#text ~ $K ~ $C ~ $Z)>);
        @b.append(<(#text ~ $I ~ 'x')>);
        @b.<(reverse() ~ insert(0, <(#literal ~ $C)>) ~ setLength(@b.length() / 2))>;
        if (@b.length() > 1) <(@b.deleteCharAt(1) ~ @b.setCharAt(0, $C) ~ h += @b.charAt(1))>;
      @texts: input String[] = trial.fill(new String[4], trial::text)
      @tail: member static String @tail(String text, int from) { return text.substring(Math.min(from, text.length())); }
      stringsFault: h += "books".<(charAt($WHEN ? 5 : 1) ~ substring($WHEN ? -1 : 1).length() ~ compareTo($WHEN ? null : "a"))>;

      concatenation:
        String @s = #literal + #piece + #piece<( ~  + #literal + #piece)>;
          h = mix(h, @s.hashCode());
        String @s = #text;
          for (int @k = #int & 3; @k > 0; @k--) @s <(+= #piece ~ = #piece + @s + "\\1")>;
          h = mix(h, @s.hashCode());
          #inspect
      piece: <($K ~ #long ~ $C ~ $Z ~ #text ~ ($Z ? null : #literal) ~ ((Object) $K) ~ @Colour.values()[#int & 1])>
      @Colour: member enum @Colour { RED, GR\\u00dcN }

      classes:
        Object @o = #instance;
          h = mix(h, @o.getClass() <(== ~ !=)> (Object) #class);
          h = mix(h, <(Number ~ String ~ Object[] ~ long[][] ~ @Item)>.class.isInstance(@o));
        Class<?> @c = $Z ? #class : #class;
          #maybeBlock
          h = mix(h, <(@c == #class ~ @c.equals(#class))>);
      instance: ((Object) <($OBJECT ~ $OBJECT ~ @objects[#int & 7] ~ ($Z ? (Object) $N : (Object) $OBJECT) ~ new int[1] ~ #literal)>)
      class: ((Class<?>) <(#instance.getClass() ~ #instance.getClass() ~ @wanted ~ #classLiteral)>)
      classLiteral: <(Integer ~ Number ~ String ~ int[] ~ Object[] ~ long[][] ~ @Item ~ int)>.class
      @objects: input Object[] = new Object[] {1, 2L, trial.text(), new int[3], new long[1][1], new @Item(1, 2), new String[0], 0.5}
      @wanted: input Class<?> = @objects[trial.below(8)].getClass()
      """;

  private TextRules() {}
}
