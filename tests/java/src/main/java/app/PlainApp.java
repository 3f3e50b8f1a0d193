package app;

import java.util.Arrays;
import java.util.SplittableRandom;

/** A program that has never heard of Offload. It sorts one array of each size given. */
public final class PlainApp {
  private PlainApp() {}

  public static void main(String[] sizes) {
    for (String size : sizes) {
      int[] keys = new SplittableRandom(1).ints(Integer.parseInt(size)).toArray();
      sort(keys);
      System.out.println(Arrays.hashCode(keys));
    }
  }

  public static void sort(int[] keys) {
    Arrays.sort(keys);
  }
}
