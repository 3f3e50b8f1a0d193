package apps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import timing.Job;

/** Graphics: a path tracer with records, sealed interfaces and recursion. */
final class PathTracer implements Job<String> {
  record Vec(double x, double y, double z) {
    static final Vec ZERO = new Vec(0, 0, 0);

    Vec plus(Vec o) {
      return new Vec(x + o.x, y + o.y, z + o.z);
    }

    Vec minus(Vec o) {
      return new Vec(x - o.x, y - o.y, z - o.z);
    }

    Vec times(double s) {
      return new Vec(x * s, y * s, z * s);
    }

    Vec times(Vec o) {
      return new Vec(x * o.x, y * o.y, z * o.z);
    }

    double dot(Vec o) {
      return x * o.x + y * o.y + z * o.z;
    }

    Vec unit() {
      return times(1 / Math.sqrt(dot(this)));
    }
  }

  record Ray(Vec origin, Vec dir) {
    Vec at(double t) {
      return origin.plus(dir.times(t));
    }
  }

  enum Kind {
    DIFFUSE,
    METAL
  }

  record Material(Kind kind, Vec albedo) {}

  record Hit(double t, Vec point, Vec normal, Material material) {}

  sealed interface Shape permits Sphere, Plane {
    Optional<Hit> hit(Ray r, double tMax);
  }

  record Sphere(Vec centre, double radius, Material material) implements Shape {
    @Override
    public Optional<Hit> hit(Ray r, double tMax) {
      Vec oc = r.origin().minus(centre);
      double b = oc.dot(r.dir());
      double disc = b * b - oc.dot(oc) + radius * radius;
      if (disc < 0) {
        return Optional.empty();
      }
      double t = -b - Math.sqrt(disc);
      if (t < 1e-4 || t > tMax) {
        return Optional.empty();
      }
      Vec p = r.at(t);
      return Optional.of(new Hit(t, p, p.minus(centre).times(1 / radius), material));
    }
  }

  record Plane(double height, Material material) implements Shape {
    @Override
    public Optional<Hit> hit(Ray r, double tMax) {
      double t = (height - r.origin().y()) / r.dir().y();
      return t > 1e-4 && t < tMax
          ? Optional.of(new Hit(t, r.at(t), new Vec(0, 1, 0), material))
          : Optional.empty();
    }
  }

  private final List<Shape> world = new ArrayList<>();
  private final int width;
  private final int height;
  private final int samples;

  PathTracer(double scale) {
    width = scale == 0 ? 80 : 1280;
    height = scale == 0 ? 45 : 720;
    samples = scale == 0 ? 4 : Scale.size(scale, 1, 32);
    var rnd = new Random(1);
    world.add(new Plane(0, new Material(Kind.DIFFUSE, new Vec(.5, .5, .5))));
    for (int i = 0; i < 40; i++) {
      double r = .2 + .3 * rnd.nextDouble();
      world.add(
          new Sphere(
              new Vec(rnd.nextDouble(-5, 5), r, rnd.nextDouble(-9, -3)),
              r,
              new Material(
                  i % 3 == 0 ? Kind.METAL : Kind.DIFFUSE,
                  new Vec(rnd.nextDouble(), rnd.nextDouble(), rnd.nextDouble()))));
    }
  }

  private static Vec randomUnit() {
    var rnd = ThreadLocalRandom.current();
    while (true) {
      Vec v = new Vec(rnd.nextDouble(-1, 1), rnd.nextDouble(-1, 1), rnd.nextDouble(-1, 1));
      if (v.dot(v) < 1) {
        return v.unit();
      }
    }
  }

  private Vec radiance(Ray ray, int depth) {
    if (depth == 0) {
      return Vec.ZERO;
    }
    Hit nearest = null;
    for (Shape s : world) {
      Optional<Hit> h = s.hit(ray, nearest == null ? Double.POSITIVE_INFINITY : nearest.t());
      if (h.isPresent()) {
        nearest = h.get();
      }
    }
    if (nearest == null) {
      double t = .5 * (ray.dir().y() + 1);
      return new Vec(1, 1, 1).times(1 - t).plus(new Vec(.5, .7, 1).times(t));
    }
    Vec n = nearest.normal();
    Vec dir =
        switch (nearest.material().kind()) {
          case DIFFUSE -> n.plus(randomUnit()).unit();
          case METAL -> ray.dir().minus(n.times(2 * ray.dir().dot(n)));
        };
    return nearest.material().albedo().times(radiance(new Ray(nearest.point(), dir), depth - 1));
  }

  private static int channel(double v) {
    return (int) (255.99 * Math.min(1, Math.sqrt(v)));
  }

  @Override
  public String run() {
    int[] pixels = new int[width * height];
    Vec eye = new Vec(0, 1.2, 0);
    IntStream.range(0, height)
        .parallel()
        .forEach(
            y -> {
              var rnd = ThreadLocalRandom.current();
              for (int x = 0; x < width; x++) {
                Vec sum = Vec.ZERO;
                for (int s = 0; s < samples; s++) {
                  Vec dir =
                      new Vec(
                              (x + rnd.nextDouble() - width / 2.0) / height,
                              (height / 3.0 - y - rnd.nextDouble()) / height,
                              -1)
                          .unit();
                  sum = sum.plus(radiance(new Ray(eye, dir), 8));
                }
                Vec c = sum.times(1.0 / samples);
                pixels[y * width + x] = channel(c.x()) << 16 | channel(c.y()) << 8 | channel(c.z());
              }
            });
    return String.format(
        Locale.ROOT,
        "%.2f",
        Arrays.stream(pixels).map(p -> p >> 8 & 255).average().orElseThrow() / 255);
  }
}
