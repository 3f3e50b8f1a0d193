package example;

import java.util.stream.IntStream;

/** Counts primes with an ordinary parallel stream, which the agent compiles for the GPU. */
public final class Primes {
  private Primes() {}

  private static boolean isPrime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
      if (number % divisor == 0) {
        return false;
      }
    }
    return true;
  }

  public static void main(String[] args) {
    long count = IntStream.range(2, 1_000_000).parallel().filter(Primes::isPrime).count();
    System.out.println(count + " primes are under a million");
    if (count != 78_498) {
      throw new AssertionError("miscounted");
    }
  }
}
