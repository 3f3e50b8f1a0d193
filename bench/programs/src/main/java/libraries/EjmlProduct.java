package libraries;

import java.util.Arrays;
import java.util.Random;
import org.ejml.simple.SimpleMatrix;
import timing.Job;

/** The product of two dense matrices. */
final class EjmlProduct implements Job<SimpleMatrix> {
  private final SimpleMatrix left;
  private final SimpleMatrix right;

  EjmlProduct(double scale) {
    int rows = Scale.size(Math.pow(scale, 1.0 / 3), 1024, 3500);
    int columns = Scale.pick(scale, 64, rows);
    Random random = new Random(8);
    left = SimpleMatrix.random_DDRM(rows, columns, 0, 1, random);
    right = SimpleMatrix.random_DDRM(columns, columns, 0, 1, random);
  }

  @Override
  public SimpleMatrix run() {
    return left.mult(right);
  }

  @Override
  public String checksum(SimpleMatrix product) {
    return Integer.toString(Arrays.hashCode(product.getDDRM().data));
  }
}
