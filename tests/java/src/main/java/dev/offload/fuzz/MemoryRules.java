package dev.offload.fuzz;

/** The {@link Grammar} of buffers, segments and images. An element owns 16 bytes, or 3 pixels. */
final class MemoryRules {
  static final String TEXT =
      """
      buffers:
        h = mix(h, @bytes.#get(#int & 31));
          h = mix(h, <(@typed ~ @wrapped)>.get(#int & 3));
        ByteBuffer @b = @bytes.<(duplicate().position(#few) ~ slice(#few, 32) ~ asReadOnlyBuffer())><( ~ .order(#order))>;
          h = mix(h, @b.#get());
          #maybeBlock
          h = mix(h, <(@b.#get() ~ @b.slice().#get(3) ~ @b.as#viewType().get(1) ~ @b.remaining())>);
        byte[] @part = new byte[#many];
          @bytes.<(get(#few, @part) ~ duplicate().get(@part))>;
          h = mix(h, Arrays.hashCode(@part));
        ByteBuffer @b = <(ByteBuffer.allocate(24) ~ ByteBuffer.wrap(new byte[30], 2, 24))>.order(#order);
          @b.put<(Long(#long) ~ Double(number($D)))>.put<(Int($I) ~ Char($C) ~ ($B))>;
          h = mix(h, @b.#get(#few));
      buffersOwn:
        int @at = 16 * i;
          @ownBytes.#putAt;
          #maybeBlock
          h = mix(h, @ownBytes.#get(@at + #few));
          <( ~ if ($Z) @ownBytes.#putAt;)>
        ByteBuffer @b = @ownBytes.<(slice(16 * i, 16) ~ duplicate().position(16 * i).slice())><( ~ .order(#order))>;
          int @at = 0;
          @b.<(#putAt ~ putInt(#int).putShort($S) ~ asIntBuffer().put(#int & 3, $I) ~ put(new byte[] {$B, 2, $B}) ~ asLongBuffer().put(new long[] {#long, 1}))>;
          h = mix(h, <(@b.#get(#few) ~ @ownBytes.#get(16 * i + #few))>);
        @ownInts.put(4 * i + (#int & 3), #int);
          h = mix(h, <(@ownInts.get(4 * i + 1) ~ @ownBytes.#get(16 * i + #few))>);
        @ownDoubles.put(2 * i + (#int & 1), number(@ownDoubles.get(2 * i) + $D));
      get: get<( ~ Short ~ Char ~ Int ~ Long ~ Float ~ Double)>
      putAt: <(put(@at + #few, $B) ~ putShort(@at + #few, $S) ~ putChar(@at + #few, $C) ~ putInt(@at + #few, #int) ~ putLong(@at + #few, #long) ~ putFloat(@at + 4, number($F)) ~ putDouble(@at + #few, number($D)))>
      order: ByteOrder.<(BIG ~ LITTLE)>_ENDIAN
      viewType: <(Short ~ Char ~ Int ~ Long ~ Float ~ Double)>Buffer
      allocate: ByteBuffer.allocate<( ~ Direct)>
      @bytes: input ByteBuffer = trial.noise(#allocate(70))<( ~ .slice(3, 64) ~ .asReadOnlyBuffer())>.order(#order)
      @typed: input #=viewType = @bytes.as#=viewType()
      @wrapped: input <(FloatBuffer = FloatBuffer.wrap(trial.fill(new float[4])) ~ LongBuffer = LongBuffer.wrap(trial.fill(new long[6]), 1, 5).slice())>
      @ownBytes: input ByteBuffer = trial.noise(<(ByteBuffer.allocate(16 * n + 3).slice(3, 16 * n) ~ #allocate(16 * n))>).order(#order)
          watch @ownBytes
      @ownInts: input IntBuffer = @ownBytes.asIntBuffer()
      @ownDoubles: input DoubleBuffer = <(@ownBytes.asDoubleBuffer() ~ DoubleBuffer.wrap(trial.fill(new double[2 * n])))>
          watch @ownDoubles
      @gridBytes: input ByteBuffer = trial.noise(#allocate(4 * n * w)).order(#order)
          watch @gridBytes
      @gridInts: input IntBuffer = @gridBytes.asIntBuffer()
      buffersFault: h += @bytes.<(getInt($WHEN ? @bytes.limit() - 3 : 0) ~ get($WHEN ? -1 : 0) ~ slice(0, $WHEN ? 3 : 4).getInt())>;
      buffersRow:
        each(0, w) { int v = (int) mix(@gridBytes.getInt(4 * (i * w + j)), in[j]); <(@gridBytes.putInt(4 * (i * w + j), v) ~ @gridInts.put(i * w + j, v) ~ @gridBytes.put(4 * (i * w + j) + 1, (byte) v))>; }
        each(0, w - 1) { @gridInts.put(i * w + j + 1, <(@gridInts.get(i * w + j) ~ @gridBytes.getInt(4 * (i * w + j)))> * 31 + j); }
        each(0, w) { @gridBytes.putInt(4 * i * w + <(2 ~ 3)> * j, (int) mix(j, in[j])); }
        each(0, w) { @gridBytes.slice(4 * i * w, 4 * w).putShort(<(1 ~ 2)> * j, (short) mix(j, in[j])); }

      segments:
        h = mix(h, @segment<( ~ .asSlice(#few) ~ .asSlice(8, 48))>.get(#layout, #many));
        for (int @k = #few; @k >= 0; @k--) h = mix(h + @segment.byteSize(), @segment.getAtIndex(#layout, @k));
        h = mix(h, MemorySegment.ofArray(new long[] {#long, $J}).getAtIndex(ValueLayout.JAVA_<(LONG ~ DOUBLE)>, #int & 1));
      segmentsOwn:
        long @at = 16L * i;
          @ownSegment.#set;
          #maybeBlock
          h = mix(h, @ownSegment.get(#layout, @at + #few));
        MemorySegment @s = @ownSegment.asSlice(16L * i, 16);
          int @at = 0;
          @s.<(#set ~ #set ~ setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, #int & 3, $I))>;
          h = mix(h, @s.get(#layout, #few));
      layout: ValueLayout.JAVA_<(BYTE ~ <(SHORT ~ CHAR ~ INT ~ LONG ~ FLOAT ~ DOUBLE)>_UNALIGNED)>
      set:
        set(ValueLayout.JAVA_BYTE, @at + #few, $B)
        set(ValueLayout.JAVA_SHORT_UNALIGNED, @at + #few, $S)
        set(<(ValueLayout.JAVA_INT_UNALIGNED ~ @swapped)>, @at + #few, #int)
        set(ValueLayout.JAVA_LONG_UNALIGNED, @at + #few, #long)
        set(ValueLayout.JAVA_DOUBLE_UNALIGNED, @at + 8, number($D))
      @swapped: input ValueLayout.OfInt = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN)
      @segment: input MemorySegment = <(MemorySegment.ofArray(trial.fill(new byte[64])) ~ Arena.ofShared().allocate(64, 8).copyFrom(MemorySegment.ofArray(trial.fill(new long[8]))))>
      @ownSegment: input MemorySegment = <(MemorySegment.ofArray(new byte[16 * n]) ~ Arena.ofShared().allocate(16L * n, 8))>.copyFrom(MemorySegment.ofArray(trial.fill(new long[2 * n])))
          watch @ownSegment.toArray(ValueLayout.JAVA_BYTE)
      @gridSegment: input MemorySegment = <(MemorySegment.ofArray(new int[n * w]) ~ Arena.ofShared().allocate(4L * n * w, 8))>
          watch @gridSegment.toArray(ValueLayout.JAVA_BYTE)
      segmentsFault: h += @segment.get(ValueLayout.JAVA_INT_UNALIGNED, $WHEN ? @segment.byteSize() - 3 : 0);
      segmentsRow:
        each(0, w) { @gridSegment.setAtIndex(ValueLayout.JAVA_INT, i * w + j, (int) mix(j, in[j])); }
        each(0, w) { @gridSegment.asSlice(4L * i * w).set(ValueLayout.JAVA_INT, 4L * (j / <(1 ~ 2)>), (int) mix(j, in[j])); }
        each(0, w - 1) { @gridSegment.setAtIndex(ValueLayout.JAVA_INT, i * w + j + 1, @gridSegment.getAtIndex(ValueLayout.JAVA_INT, i * w + j) * 31 + j); }

      images:
        h = mix(h, @image.getRGB(#few, #int & 3));
        for (int @k = 0; @k < @image.getHeight(); @k++) h = mix(h, @image.getRGB(Math.floorMod(#int, @image.getWidth()), @k));
      imagesOwn:
        @ownImage.setRGB(#int & 1, i, <(#int ~ @image.getRGB(#few, 1))>);
          #maybeBlock
          h = mix(h, @ownImage.getRGB(#int & 1, i));
        for (int @k = 0; @k < 3; @k++) @ownImage.setRGB(@k, i, @ownImage.getRGB(2 - @k, i) * 31 + $I);
      imageType: BufferedImage.TYPE_<(INT_RGB ~ INT_ARGB ~ INT_BGR ~ 3BYTE_BGR ~ 4BYTE_ABGR ~ BYTE_GRAY)>
      @painted:
        member static BufferedImage @painted(Trial trial, int width, int height, int type) {
          BufferedImage image = new BufferedImage(width, height, type);
          image.setRGB(0, 0, width, height, trial.fill(new int[width * height]), 0, width);
          image.getRGB(0, 0);
          return image;
          }
      @image: input BufferedImage = @painted(trial, 11, 6, #imageType)<( ~ .getSubimage(2, 1, 8, 4))>
      @ownImage: input BufferedImage = @painted(trial, 4, n + 1, #imageType)<( ~ .getSubimage(1, 1, 3, n))>
          watch @ownImage.getRaster().getDataElements(0, 0, 3, n, null)
      @gridImage: input BufferedImage = @painted(trial, w, n, #imageType)
          watch @gridImage.getRaster().getDataElements(0, 0, w, n, null)
      imagesFault: h += @image.getRGB($WHEN ? <(-1 ~ 11)> : 0, 1);
      imagesRow:
        each(0, w) { @gridImage.setRGB(j, i, (int) mix(<(j ~ @gridImage.getRGB(j, i))>, in[j])); }
        each(0, w - 1) { @gridImage.setRGB(j + 1, i, @gridImage.getRGB(j, i) * 31 + j); }
        each(0, w) { int v = @gridImage.getRGB(j, i); out[j] <- v; }
      """;

  private MemoryRules() {}
}
