package apps;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import timing.Job;

/** Number theory: prime counting, the longest Collatz chain, and a proof-of-work style search. */
final class Primes implements Job<String> {
  private final int limit;
  private final int zeroBits;

  Primes(double scale) {
    limit = Scale.size(scale, 20_000, 15_000_000);
    zeroBits = scale == 0 ? 12 : scale < 1 ? 22 : 29;
  }

  static boolean isPrime(int n) {
    return n > 1 && IntStream.rangeClosed(2, (int) Math.sqrt(n)).noneMatch(d -> n % d == 0);
  }

  static int collatz(long n) {
    int steps = 0;
    for (; n != 1; steps++) {
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    return steps;
  }

  static long mix(long z) {
    z = (z ^ z >>> 30) * 0xbf58476d1ce4e5b9L;
    z = (z ^ z >>> 27) * 0x94d049bb133111ebL;
    return z ^ z >>> 31;
  }

  @Override
  public String run() {
    long primes = IntStream.rangeClosed(2, limit).parallel().filter(Primes::isPrime).count();
    int longest =
        LongStream.rangeClosed(1, limit).parallel().mapToInt(Primes::collatz).max().orElseThrow();
    long nonce =
        LongStream.range(1, 1L << (zeroBits + 3))
            .parallel()
            .filter(x -> Long.numberOfLeadingZeros(mix(x)) >= zeroBits)
            .findFirst()
            .orElse(-1);
    return primes + "/" + longest + "/" + nonce;
  }
}
