package apps;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import timing.Job;

/** Astronomy: all-pairs n-body over mutable objects, chunked over an ExecutorService. */
final class NBodyExecutor implements Job<String> {
  static final class Body {
    double x;
    double y;
    double z;
    double vx;
    double vy;
    double vz;
    double mass;
  }

  private static final double DT = 0.01;
  private static final double SOFTENING = 0.01;
  private final int n;

  NBodyExecutor(double scale) {
    n = Scale.size(Math.sqrt(scale), 256, 32_768);
  }

  static void accelerate(Body b, List<Body> all) {
    double ax = 0;
    double ay = 0;
    double az = 0;
    for (Body o : all) {
      double dx = o.x - b.x;
      double dy = o.y - b.y;
      double dz = o.z - b.z;
      double d2 = dx * dx + dy * dy + dz * dz + SOFTENING;
      double f = o.mass / (d2 * Math.sqrt(d2));
      ax += f * dx;
      ay += f * dy;
      az += f * dz;
    }
    b.vx += DT * ax;
    b.vy += DT * ay;
    b.vz += DT * az;
  }

  @Override
  public String run() throws Exception {
    var rnd = new SplittableRandom(12);
    List<Body> bodies = new ArrayList<>();
    for (int i = 0; i < n; i++) {
      Body b = new Body();
      b.x = rnd.nextDouble();
      b.y = rnd.nextDouble();
      b.z = rnd.nextDouble();
      b.mass = 1.0 / n;
      bodies.add(b);
    }
    int threads = Runtime.getRuntime().availableProcessors();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (int step = 0; step < 4; step++) {
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int t = 0; t < threads; t++) {
          List<Body> chunk = bodies.subList(t * n / threads, (t + 1) * n / threads);
          tasks.add(
              () -> {
                for (Body b : chunk) {
                  accelerate(b, bodies);
                }
                return null;
              });
        }
        for (Future<Void> f : pool.invokeAll(tasks)) {
          f.get();
        }
        for (Body b : bodies) {
          b.x += DT * b.vx;
          b.y += DT * b.vy;
          b.z += DT * b.vz;
        }
      }
    } finally {
      pool.shutdown();
    }
    return String.format(
        Locale.ROOT,
        "%.8e",
        bodies.stream()
            .mapToDouble(b -> .5 * b.mass * (b.vx * b.vx + b.vy * b.vy + b.vz * b.vz))
            .sum());
  }
}
