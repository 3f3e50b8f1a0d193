package dev.offload.internal.bridge;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Inflates what {@code gzip --no-name} wrote, for the native library, which checks the contents.
 *
 * <p>The JDK's streams would inflate between arrays, and so hold off the collector nearly all the
 * time. On JDK 17 that can make another thread's allocation throw {@code OutOfMemoryError}.
 */
final class PackedFile {
  private static final int HEADER_BYTES = 10;

  private final InputStream gzip;
  private final byte[] chunk = new byte[64 << 10];
  private final ByteBuffer input = ByteBuffer.allocateDirect(chunk.length);
  private final Inflater inflater = new Inflater(true);

  PackedFile(InputStream gzip) throws IOException {
    this.gzip = gzip;
    gzip.skipNBytes(HEADER_BYTES);
  }

  /** Fills a direct buffer from its start, and returns how many bytes it holds: 0 at the end. */
  int read(ByteBuffer output) throws IOException, DataFormatException {
    output.clear();
    while (output.hasRemaining() && !inflater.finished()) {
      if (inflater.inflate(output) == 0 && !inflater.finished()) {
        int count = gzip.read(chunk);
        if (count < 0) {
          throw new EOFException("it is cut off");
        }
        inflater.setInput(input.clear().put(chunk, 0, count).flip());
      }
    }
    return output.position();
  }

  void close() throws IOException {
    inflater.end();
    gzip.close();
  }
}
