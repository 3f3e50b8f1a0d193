package dev.offload.fuzz;

/** The {@link Grammar} of random numbers. Those without a seed only have their bounds checked. */
final class RandomRules {
  static final String TEXT =
      """
      random:
        Random @r = new Random(#long);
          #draw
          #maybeBlock
          #draw
          #draw
        Random @r = new Random(<(#long ~ 42)>);
          for (int @k = #few; @k >= 0; @k--) {
          #draw
          if ($Z) <(@r.setSeed($J) ~ @r = new Random($I) ~ @r.nextGaussian())>;
          }
        SplittableRandom @r = new SplittableRandom(#long);
          #draw
          #draw
        int @bound = 1 + #many;
          int @v = <(ThreadLocalRandom.current().nextInt(@bound) ~ (int) (Math.random() * @bound) ~ new Random().nextInt(@bound) ~ (int) ThreadLocalRandom.current().nextLong(0, @bound))>;
          h = mix(h, @v >= 0 && @v < @bound);
          Random @r = new Random(@bound);
          #draw
      draw:
        h = mix(h, @r.<(nextInt ~ nextLong ~ nextDouble ~ nextFloat ~ nextBoolean)>());
        h = mix(h, @r.nextGaussian());
        h = mix(h, @r.<(nextInt(1 + (#int >>> 2)) ~ nextInt(16) ~ nextInt(-5, 1 + #few) ~ nextLong(1 + (#long >>> 2)) ~ nextDouble(1, 2 + #few))>);
        { byte[] @@bytes = new byte[#few]; @r.nextBytes(@@bytes); h = mix(h, Arrays.hashCode(@@bytes)); }
      randomFault: h += new Random(#long).nextInt($WHEN ? 0 : 5);
      randomRow:
        Random @r = new Random(i); each(0, w) { long v = mix(0, @r.<(nextInt ~ nextGaussian ~ nextDouble)>()); out[j] <- v; }
        Random @r = new Random(i); each(0, w) { @r.setSeed(i + j); long v = mix(0, @r.<(nextInt ~ nextGaussian)>()); out[j] <- v; }
      """;

  private RandomRules() {}
}
