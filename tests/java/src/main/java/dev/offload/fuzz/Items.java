package dev.offload.fuzz;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The objects that pipelines stream, and their random graphs. */
public final class Items {
  public enum Color {
    RED,
    GREEN {
      @Override
      public int shade() {
        return -5;
      }
    },
    BLUE;

    public int shade() {
      return name().length();
    }
  }

  /** Items with one id are equal, in two trials too. */
  public static class Item implements Comparable<Item> {
    public final int id;
    public final int key;

    // A stream writes these only in new items. The name, box, peer and payload may be null.
    public double weight;
    public Color color = Color.RED;
    public String name;
    public Integer box;
    public int[] row = {};
    public List<Item> friends = List.of();
    public Item peer;
    public Object payload;

    // Only the element with this id reads or writes these.
    public long total;
    public Item link;
    public Object note;
    public double[] cells;

    public Item(int id, int key) {
      this.id = id;
      this.key = key;
    }

    public final int key() {
      return key;
    }

    public long score() {
      return id * 31L + key;
    }

    @Override
    public final int compareTo(Item other) {
      return Integer.compare(id, other.id);
    }

    @Override
    public final boolean equals(Object other) {
      return other instanceof Item item && item.id == id;
    }

    @Override
    public final int hashCode() {
      return id;
    }

    @Override
    public final String toString() {
      return "item " + id;
    }
  }

  public static class Heavy extends Item {
    public final float load;

    public Heavy(int id, int key, float load) {
      super(id, key);
      this.load = load;
    }

    @Override
    public long score() {
      return Library.mix(super.score(), load);
    }
  }

  public static final class Tagged extends Heavy {
    public final Tag tag;

    public Tagged(int id, int key, String name) {
      super(id, key, key / 3f);
      tag = new Tag(key, name, this);
    }

    @Override
    public long score() {
      return tag.item().id - (long) tag.name().length();
    }
  }

  /** No component is null. */
  public record Tag(int key, String name, Item item) {}

  private Items() {}

  /** Returns the trial's size of items, each at its id. Some graphs are trees. */
  public static Item[] graph(Trial trial) {
    int classes = trial.oneOf(1, 2, 3, 3);
    int keys = trial.oneOf(1, 3, 10, 200);
    Item[] all = new Item[trial.size];
    Arrays.setAll(all, id -> ofClass(trial.below(classes), id, trial.below(keys), trial.text()));
    int percentShared = trial.oneOf(0, 0, 3, 40, 100);
    int percentNull = trial.oneOf(0, 1, 30);
    int[][] rows = rows(trial);
    for (Item item : all) {
      boolean shares = trial.below(100) < percentShared;
      Item other = all[shares ? trial.below(all.length) : item.id];
      item.weight = trial.next(double.class);
      item.color = Color.values()[trial.below(3)];
      item.row = rows[other.id];
      item.cells = new double[1 + trial.below(3)];
      if (trial.below(100) >= percentNull) {
        item.name = shares && other.name != null ? other.name : trial.text();
        item.box = shares && other.box != null ? other.box : trial.next(int.class);
        Item next = all[(item.id + 1) % all.length];
        item.peer = shares ? trial.oneOf(other, other, item, next, all[0]) : stranger(trial);
        item.payload = trial.oneOf(item.peer, item.name, item.row, item.weight, item.color);
      }
      item.friends = shares && trial.below(9) == 0 ? other.friends : friends(trial, all, shares);
    }
    return all;
  }

  /** Rows on both sides of 512 bytes, of one length or of many. */
  public static int[][] rows(Trial trial) {
    int width = trial.oneOf(1, 4, 4, 9, 127, 128, 129, 200);
    boolean ragged = trial.below(2) == 0;
    return trial.fill(
        new int[trial.size][], () -> trial.fill(new int[ragged ? trial.below(width + 1) : width]));
  }

  /** Puts each value at its index. */
  public static <T> Map<Integer, T> indexed(Map<Integer, T> map, T[] values) {
    for (int i = 0; i < values.length; i++) {
      map.put(i, values[i]);
    }
    return map;
  }

  /** Returns a new item in a cycle of new ones, which all refer to the payload. */
  public static Item ring(int id, int length, Object payload) {
    Item first = new Item(id, length);
    Item last = first;
    for (int k = 1; k < length; k++) {
      last.payload = payload;
      last.peer = ofClass(k % 3, id + k, k, "ring");
      last.peer.row = first.row;
      last = last.peer;
    }
    last.payload = payload;
    last.peer = first;
    return first;
  }

  private static Item ofClass(int number, int id, int key, String name) {
    return switch (number) {
      case 0 -> new Item(id, key);
      case 1 -> new Heavy(id, key, id / 7f);
      default -> new Tagged(id, key, name);
    };
  }

  /** It is equal to an item of the graph. */
  private static Item stranger(Trial trial) {
    return new Item(trial.below(trial.size), trial.below(5));
  }

  /** A few lists in a graph are on both sides of 256. */
  private static List<Item> friends(Trial trial, Item[] all, boolean shares) {
    int count = trial.below(all.length) < 2 ? 254 + trial.below(5) : trial.below(4);
    Item[] friends =
        trial.fill(new Item[count], () -> shares ? all[trial.below(all.length)] : stranger(trial));
    return trial.below(3) == 0 ? List.of(friends) : new ArrayList<>(List.of(friends));
  }
}
