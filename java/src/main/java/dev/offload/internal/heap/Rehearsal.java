package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import dev.offload.internal.bridge.Threads;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Has the JVM compile this package, by running it on objects of every kind in the background. Until
 * then its code counts each branch, and threads that share those counters take up to fifty times as
 * long. They also lose counts, which puts the compilation off.
 */
final class Rehearsal implements Runnable {
  // Enough calls and iterations for the JVM's last tier, and time for its compiler.
  private static final int ROUNDS = 24;
  private static final int TABLES = 144;
  private static final int LENGTH = 64;
  private static final int PAUSE_MILLIS = 8;

  /** They need a second table of identities. Each further one would be eight times as large. */
  private static final int COLLISIONS = Identities.SLOTS_TO_TRY + 4;

  /** It cuts objects and tables, as a piece of an upload does. */
  private static final int WINDOW = 43 * Refs.BYTES;

  private static final int KINDS_OF_WRAPPERS = 2;
  private static final int LONGEST_COPIED = 40;
  private static final long ON_CARD = 1L << 40;

  // Each numbers a shape, and is one less than its class's id.
  private static final int TABLE = 0;
  private static final int TABLE_OF_WRAPPERS = 1;
  private static final int BYTES = 2;
  private static final int PLAIN = 3;
  private static final int HOLDER = 4;
  private static final int WRAPPER = 5;
  private static final int SHARED = 6;
  private static final Class<?>[] TYPES = {
    Object[].class,
    Object[].class,
    byte[].class,
    Plain.class,
    Holder.class,
    Holder.class,
    Unique.class
  };
  private static final int[] WIDTHS = {Refs.BYTES, Refs.BYTES, 1, 16, 32, 32, 32};
  private static final int[] LONGEST = {-1, -1, LONGEST_COPIED, 0, 0, 0, -1};

  /** By target, the shapes that it allows. */
  private static final int[][] ALLOWED = {{-1, BYTES, PLAIN, HOLDER, SHARED}, {WRAPPER}, {BYTES}};

  /** By shape, the target of its elements or of its link. */
  private static final int[] TARGETS = {0, 1, -1, -1, 0, 2, 0};

  /** Each lies behind the one before it, and is half as wide. */
  private static final String[] FIELDS = {"eight", "four", "two", "one"};

  private static final AtomicBoolean started = new AtomicBoolean();
  private static volatile boolean ended;

  @SuppressWarnings("unused") // They are read by their offsets.
  private static class Plain {
    long eight;
    int four;
    short two;
    byte one;
  }

  private static class Holder extends Plain {
    @SuppressWarnings("unused")
    private final @Nullable Object link;

    Holder(@Nullable Object link) {
      this.link = link;
    }
  }

  private static final class Unique extends Holder {
    Unique(@Nullable Object link) {
      super(link);
    }
  }

  private final boolean keeps;
  private final boolean withAddresses;

  private Rehearsal(boolean keeps, boolean withAddresses) {
    this.keeps = keeps;
    this.withAddresses = withAddresses;
  }

  /** The same with surveys that stay on the card. The native library calls it once. */
  static void startKeeping(boolean withAddresses) {
    if (Threads.tryToStartDaemon(new Rehearsal(true, withAddresses), "offload-rehearsal")) {
      started.set(true);
    }
  }

  /** The first call starts it. */
  static boolean hasEnded() {
    if (!ended && !started.getAndSet(true)) {
      if (!Threads.tryToStartDaemon(new Rehearsal(false, false), "offload-rehearsal")) {
        ended = true;
      }
    }
    return ended;
  }

  @Override
  public void run() {
    try {
      for (int round = 0; round < ROUNDS; round++) {
        playOnce();
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException | OutOfMemoryError e) {
      // Calls are then slow for longer.
    } finally {
      ended = true;
    }
  }

  private void playOnce() {
    Survey survey = new Survey(TYPES.length, ALLOWED.length, 0, LENGTH, false);
    for (int shape = 0; shape < TYPES.length; shape++) {
      describe(survey, shape);
    }
    for (int target = 0; target < ALLOWED.length; target++) {
      for (int shape : ALLOWED[target]) {
        survey.allow(target, shape);
      }
    }
    @Nullable Object[][] tables = tables();
    for (int table = 0; table < TABLES; table++) {
      int kind = table % tables.length;
      survey.addTable(
          tables[kind], kind < KINDS_OF_WRAPPERS ? TABLE_OF_WRAPPERS : TABLE, 0, LENGTH);
    }
    while (survey.pending() > 0) {
      survey.visitNext();
    }
    collide(survey);
    long[] facts = survey.parts();
    long[] addresses = new long[facts.length / 4 + 1];
    addresses[0] = ON_CARD;
    for (int part = 1; part < addresses.length; part++) {
      addresses[part] = TreeWalk.align(addresses[part - 1] + facts[4 * part - 4], Refs.BYTES);
    }
    survey.locate(Arrays.copyOf(addresses, addresses.length - 1), new long[0]);
    long image = RAW.allocateMemory(addresses[addresses.length - 1] - ON_CARD);
    try {
      fill(survey, facts, addresses, image - ON_CARD);
      decode(survey, addresses, image - ON_CARD);
      if (keeps) {
        keep(survey, facts);
        fill(survey, facts, addresses, image - ON_CARD);
        decode(survey, addresses, image - ON_CARD);
      }
    } finally {
      RAW.freeMemory(image);
      Reference.reachabilityFence(tables);
    }
  }

  private void keep(Survey survey, long[] facts) {
    for (int part = 0; part < survey.partCount(); part++) {
      survey.keeper.letGo(part, withAddresses);
    }
    for (int part = 0; withAddresses && part < survey.partCount(); part++) {
      for (long done = 0; done < facts[4 * part]; done += WINDOW) {
        survey.keeper.trace(part, done, Math.min(WINDOW, facts[4 * part] - done));
      }
    }
  }

  /** Among many objects, some have equal hashes, and some find all their slots taken. */
  private static void collide(Survey survey) {
    Shape shape = survey.shape(SHARED);
    Bodies batch = survey.register(new Bodies(shape));
    for (int index = 0; index < COLLISIONS; index++) {
      Object object = new Unique(null);
      survey.enter(0, object, shape, Survey.entryOf(batch, batch.offer(object)));
      batch.keepOffered();
    }
  }

  private static void describe(Survey survey, int shape) {
    int elements = shape < BYTES ? TARGETS[shape] : -1;
    survey.addShape(
        shape,
        TYPES[shape],
        shape + 1,
        WIDTHS[shape],
        1,
        LONGEST[shape],
        shape == SHARED,
        elements);
    for (int field = 0; shape >= PLAIN && field < FIELDS.length; field++) {
      survey.addMember(
          shape, Plain.class, FIELDS[field], offsetOf(field), widthOf(field), -1, true, false);
    }
    if (shape >= HOLDER) {
      survey.addMember(
          shape, Holder.class, "link", WIDTHS[PLAIN], Refs.BYTES, TARGETS[shape], true, false);
    }
  }

  private static int widthOf(int field) {
    return Long.BYTES >> field;
  }

  private static int offsetOf(int field) {
    return 2 * (Long.BYTES - widthOf(field));
  }

  /** {@link Wrappers} of one size and of many, two that are {@link Alike}, and two of trees. */
  private static @Nullable Object[][] tables() {
    @Nullable Object[][] tables = new Object[6][LENGTH];
    for (int index = 0; index < LENGTH; index++) {
      tables[0][index] = new Holder(new byte[LONGEST_COPIED]);
      tables[1][index] = new Holder(new byte[index % LONGEST_COPIED]);
      tables[2][index] = new Plain();
      tables[3][index] = new byte[LONGEST_COPIED];
      tables[4][index] = new Holder(new Plain());
      tables[5][index] =
          switch (index % 5) {
            case 0 -> new byte[index];
            case 1 -> new Holder(new byte[index]);
            case 2 -> new Unique(new Plain());
            case 3 -> new Holder(index % 2 == 0 ? null : tables[5][index - 1]);
            default -> null;
          };
    }
    return tables;
  }

  private static void fill(Survey survey, long[] facts, long[] addresses, long origin) {
    for (int part = 0; part < addresses.length - 1; part++) {
      for (long done = 0; done < facts[4 * part]; done += WINDOW) {
        long bytes = Math.min(WINDOW, facts[4 * part] - done);
        survey.fill(part, done, bytes, origin + addresses[part] + done);
      }
    }
  }

  /** The image's first half passes for objects that a kernel has made. */
  private static void decode(Survey survey, long[] addresses, long origin) {
    int[] owners = new int[addresses.length - 1];
    for (int part = 0; part < owners.length; part++) {
      owners[part] = part;
    }
    long madeBytes = addresses[TABLES] - ON_CARD;
    Results results =
        new Results(survey, owners, TYPES.length + 1, ON_CARD, origin + ON_CARD, madeBytes);
    for (int shape = 0; shape < TYPES.length; shape++) {
      results.addClass(shape + 1, TYPES[shape], WIDTHS[shape]);
      for (int field = 0; shape >= PLAIN && field < FIELDS.length; field++) {
        results.addMember(shape + 1, Plain.class, FIELDS[field], offsetOf(field), widthOf(field));
      }
      if (shape >= HOLDER) {
        results.addMember(shape + 1, Holder.class, "link", WIDTHS[PLAIN], Refs.BYTES);
      }
    }
    // Each table is followed by the one batch of its elements.
    for (int table = 0; table < TABLES; table++) {
      results.decodeInto(
          new Object[LENGTH], 0, (long) LENGTH * Refs.BYTES, origin + addresses[2 * table]);
    }
  }
}
