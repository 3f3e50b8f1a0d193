package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.booleanField;
import static dev.offload.internal.substitutes.Intrinsics.clearAtCommit;
import static dev.offload.internal.substitutes.Intrinsics.field;
import static dev.offload.internal.substitutes.Intrinsics.intField;
import static dev.offload.internal.substitutes.Intrinsics.is;
import static dev.offload.internal.substitutes.Intrinsics.unsupported;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * For BufferedImage, on rasters of ints or bytes in sRGB or the standard grey. The JDK's code goes
 * through every colour space. No class of java.desktop is named, since that module may be missing.
 */
final class Images {
  // BufferedImage's types.
  private static final int INT_RGB = 1;
  private static final int INT_ARGB = 2;
  private static final int INT_BGR = 4;
  private static final int BYTES_BGR = 5;
  private static final int BYTES_ABGR = 6;
  private static final int BYTE_GRAY = 10;

  private static final String INTS = "sun/awt/image/IntegerComponentRaster";
  private static final String OTHER_TYPES =
      "use an image of TYPE_INT_RGB, INT_ARGB, INT_BGR, 3BYTE_BGR, 4BYTE_ABGR or BYTE_GRAY";
  private static final int OPAQUE = 0xFF000000;

  private Images() {}

  static int[] types() {
    return new int[] {INT_RGB, INT_ARGB, INT_BGR, BYTES_BGR, BYTES_ABGR, BYTE_GRAY};
  }

  public static int getRGB(Object image, int x, int y) {
    Object raster = field(image, "raster");
    int type = typeOf(image);
    int at = pixelAt(raster, x, y);
    int[] bands = (int[]) field(raster, "dataOffsets");
    if (is(raster, INTS)) {
      int pixel = ((int[]) field(raster, "data"))[at + bands[0]];
      return type == INT_ARGB
          ? pixel
          : OPAQUE | (type == INT_RGB ? pixel : Integer.reverseBytes(pixel) >> 8);
    }
    byte[] data = (byte[]) field(raster, "data");
    int first = data[at + bands[0]] & 0xFF;
    if (type == BYTE_GRAY) {
      byte[] fromLinear = (byte[]) field(field(image, "colorModel"), "tosRGB8LUT");
      return OPAQUE | (fromLinear[first] & 0xFF) * 0x10101;
    }
    int alpha = type == BYTES_ABGR ? data[at + bands[3]] << 24 : OPAQUE;
    return alpha | first << 16 | (data[at + bands[1]] & 0xFF) << 8 | (data[at + bands[2]] & 0xFF);
  }

  public static void setRGB(Object image, int x, int y, int rgb) {
    Object raster = field(image, "raster");
    int type = typeOf(image);
    int at = pixelAt(raster, x, y);
    int[] bands = (int[]) field(raster, "dataOffsets");
    // So that copies in video memory are made again.
    clearAtCommit(field(raster, "theTrackable"), "theTracker");
    if (is(raster, INTS)) {
      ((int[]) field(raster, "data"))[at + bands[0]] =
          type == INT_ARGB
              ? rgb
              : type == INT_RGB ? rgb & ~OPAQUE : Integer.reverseBytes(rgb) >>> 8;
      return;
    }
    byte[] data = (byte[]) field(raster, "data");
    if (type == BYTE_GRAY) {
      short[] toLinear = (short[]) field(field(image, "colorModel"), "fromsRGB8LUT16");
      float grey =
          (0.2125f * (toLinear[rgb >> 16 & 0xFF] & 0xFFFF)
                  + 0.7154f * (toLinear[rgb >> 8 & 0xFF] & 0xFFFF)
                  + 0.0721f * (toLinear[rgb & 0xFF] & 0xFFFF))
              / 65535.0f;
      data[at + bands[0]] = (byte) (int) (grey * 255 + 0.5f);
      return;
    }
    data[at + bands[0]] = (byte) (rgb >> 16);
    data[at + bands[1]] = (byte) (rgb >> 8);
    data[at + bands[2]] = (byte) rgb;
    if (type == BYTES_ABGR) {
      data[at + bands[3]] = (byte) (rgb >> 24);
    }
  }

  public static int[] getRGB(
      Object image,
      int left,
      int top,
      int width,
      int height,
      int @Nullable [] given,
      int offset,
      int stride) {
    int[] pixels = given == null ? new int[offset + height * stride] : given;
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        pixels[offset + y * stride + x] = getRGB(image, left + x, top + y);
      }
    }
    return pixels;
  }

  public static void setRGB(
      Object image,
      int left,
      int top,
      int width,
      int height,
      int[] pixels,
      int offset,
      int stride) {
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        setRGB(image, left + x, top + y, pixels[offset + y * stride + x]);
      }
    }
  }

  /** An image of such a type may still have a colour space of its own, or premultiplied alpha. */
  private static int typeOf(Object image) {
    int type = intField(image, "imageType");
    Object raster = field(image, "raster");
    Object model = field(image, "colorModel");
    boolean isPlain =
        booleanField(model, "is_sRGB") && !booleanField(model, "isAlphaPremultiplied");
    if (is(raster, INTS) && isPlain && (type == INT_RGB || type == INT_ARGB || type == INT_BGR)) {
      return type;
    }
    if (is(raster, "sun/awt/image/ByteComponentRaster")
        && is(model, "java/awt/image/ComponentColorModel")
        && (type == BYTE_GRAY
            ? booleanField(model, "is_LinearGray_stdScale")
            : isPlain && (type == BYTES_BGR || type == BYTES_ABGR))) {
      return type;
    }
    unsupported(OTHER_TYPES);
    return type;
  }

  private static int pixelAt(Object raster, int x, int y) {
    Objects.checkIndex(x, intField(raster, "width"));
    Objects.checkIndex(y, intField(raster, "height"));
    return y * intField(raster, "scanlineStride")
        + (is(raster, INTS) ? x : x * intField(raster, "pixelStride"));
  }
}
