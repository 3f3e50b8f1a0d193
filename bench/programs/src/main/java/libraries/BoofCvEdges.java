package libraries;

import boofcv.alg.filter.binary.ThresholdImageOps;
import boofcv.alg.filter.blur.BlurImageOps;
import boofcv.alg.filter.derivative.GradientSobel;
import boofcv.struct.image.GrayF32;
import boofcv.struct.image.GrayU8;
import java.util.Arrays;
import java.util.SplittableRandom;
import timing.Job;

/** Blur, Sobel gradient and threshold of 4K video frames. */
final class BoofCvEdges implements Job<GrayU8> {
  private final int frames;
  private final GrayF32[] video;
  private final GrayF32 blurred;
  private final GrayF32 work;
  private final GrayF32 dx;
  private final GrayF32 dy;
  private final GrayU8 edges;

  BoofCvEdges(double scale) {
    int width = Scale.pick(scale, 64, 3840);
    int height = Scale.pick(scale, 1100, 2160);
    frames = Scale.size(scale, 1, 60);
    SplittableRandom random = new SplittableRandom(9);
    video = new GrayF32[Math.min(frames, 4)];
    for (int frame = 0; frame < video.length; frame++) {
      video[frame] = new GrayF32(width, height);
      for (int i = 0; i < width * height; i++) {
        int square = (i % width / 40 + i / width / 40) % 2;
        video[frame].data[i] = (float) (square * 200 + random.nextInt(56));
      }
    }
    blurred = new GrayF32(width, height);
    work = new GrayF32(width, height);
    dx = new GrayF32(width, height);
    dy = new GrayF32(width, height);
    edges = new GrayU8(width, height);
  }

  @Override
  public GrayU8 run() {
    for (int frame = 0; frame < frames; frame++) {
      BlurImageOps.gaussian(video[frame % video.length], blurred, -1, 15, work);
      GradientSobel.process(blurred, dx, dy, null);
      ThresholdImageOps.threshold(dx, edges, 5f, false);
    }
    return edges;
  }

  @Override
  public String checksum(GrayU8 result) {
    return Arrays.hashCode(dy.data) + "," + Arrays.hashCode(result.data);
  }
}
