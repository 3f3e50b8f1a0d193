package dev.offload.fuzz;

import java.util.List;

/**
 * Loops over one row, a pattern to a line. They are Java, in which {@code i} is the row, {@code w}
 * the width, at least 6, and {@code d} an input from 0 to 2. {@link Rows} fills in the rest:
 *
 * <ul>
 *   <li>{@code each(a, b)} is a loop whose {@code j} takes some of the values from a up to b. All
 *       of a program's go the same way, and {@code other(a, b)} goes its own.
 *   <li>{@code place <- x;} stores or adds something that depends on x. With {@code :=} it only
 *       stores.
 *   <li>{@code in[x]} is a cell that nothing writes, and {@code out[x]} one of this row. {@link
 *       Grids} has the other grids.
 *   <li>{@code slot} is a long on the heap, and {@code field} an int, that belong to this row.
 * </ul>
 */
final class RowPatterns {
  /** No iteration depends on another. */
  static final List<String> INDEPENDENT =
      """
      each(0, w) { out[j] <- in[j]; }
      each(0, w) { out[j] <- out[j]; }
      each(0, w) { out[j] <- in[j]; also[j] <- out[j]; }
      each(0, w) { also[j] <- out[j]; }
      each(1, w - 1) { out[j] <- mix(mix(0, in[j - 1]), in[j + 1]); }
      each(0, w - 1) { out[j + 1] <- in[j / 2]; }
      each(0, w) { out[w - 1 - j] <- in[j]; }
      each(0, w) { out[j] <- spare[j]; }
      long v = mix(i, in[0]); each(0, w) { out[j] <- v; }
      long v = 0; each(0, w) { v = mix(j, in[j]); out[j] <- v; }
      each(0, w) { long[] v = {i, j}; v[j & 1]++; out[j] <- v[0]; }
      for (int k = 0; k < 4; k++) { long v = mix(k, in[k]); each(0, w) { out[j] <- v; } }
      long v = 1; for (int k = 0; k < d; k++) { v = mix(v, in[k]); each(0, w) { out[j] <- v; } }
      int j = 0; do { out[j] <- in[j]; } while (++j < w);
      each(0, w) { int v = 0; for (long u = mix(j, in[j]) & 63; u != 0; u >>= 1) { v++; } out[j] <- v; }
      for (int k = 0; k < 3; k++) { each(0, w) { band[k * w + j] <- in[j]; } }
      each(0, w) { for (int k = 0; k < 3; k++) { band[3 * j + k] <- in[j]; } }
      int v = 0; each(0, w) { out[v] <- in[j]; v++; }
      int v = 0; each(0, w) { band[v] <- in[j]; v++; band[v] <- j; v += 2; }
      int v = 0; each(0, w) { band[v] <- in[j]; v += d + 1; }
      int v = w; each(0, w) { v--; out[v] <- in[j]; }
      long v = -7; each(0, w) { out[j] <- v; v += 0x100000001L * d; }
      long[] v = new long[2]; each(0, w) { v[0] = j; v[1] = mix(j, in[j]); out[j] <- v[j & 1]; }
      long[] v = new long[d + 2]; each(0, w) { for (int k = 0; k < v.length; k++) { v[k] = mix(k, in[j]); } out[j] <- v[j % v.length]; }
      Cell v = new Cell(); each(0, w) { v.value = j; out[j] <- v.next(); }
      """
          .lines()
          .toList();

  /** Loops that accumulate. Whether or not lanes can share one, the order of its terms shows. */
  static final List<String> REDUCTIONS =
      """
      float v = 0; each(0, w) { v += REAL; } slot <- v;
      float v = i; each(0, w) { v = REAL + v; } out[0] <- v;
      double v = 1e9; each(0, w) { v -= REAL * 1e-3; } field = (int) mix(0, v);
      float v = 1; each(0, w) { v *= 1 + REAL * 1e-9f; } slot <- v;
      long v = 0; each(0, w) { v ^= mix(j, in[j]); } slot <- v;
      float v = 0; each(0, w) { v = Math.max(v, oneIn(300, i, j) ? Float.NaN : REAL); } slot <- v;
      float v = -0f; each(0, w) { if (oneIn(3, i, j)) v += REAL; } slot <- v;
      float v = -0f; each(0, w) { if (oneIn(w, i, j)) v += -0f; } slot <- v;
      float v = 0; each(0, w) { if (oneIn(2, i, j)) v += REAL; else v += 0.1f; } slot <- v;
      float v = 0; int u = 0; each(0, w) { if (oneIn(4, i, j)) continue; v += REAL; u++; } slot <- v / u;
      float v = 0; int u = 0; each(0, w) { v += mix(0, in[u]) % 1000 * 0.37f; u++; } slot <- v + u;
      float v = 0; each(0, w) { v += REAL; } each(0, w) { out[j] <- v; }
      float v = 0; each(0, w) { v += REAL; } float u = 0; each(0, w) { u += REAL - v; } slot <- u;
      for (int k = 0; k < 3; k++) { float v = k; each(0, w) { v += REAL; } out[k] <- v; }
      float v = 0; for (int k = 0; k < 3; k++) { each(0, w) { v += REAL * k; } } slot <- v;
      float v = 0; each(0, w) { float u = 0; for (int k = 0; k < d; k++) { u += REAL; } v += u; } slot <- v;
      float v = 0; each(0, w) { float[] u = {REAL, j}; v += u[j & 1]; } slot <- v;
      float[] u = new float[w]; each(0, w) { u[j] = REAL; } float v = 0; each(0, w) { v += u[j]; } slot <- v;
      out[3] <- i; float v = 0; each(0, w) { v += mix(0, out[j]) % 1000 * 0.37f; } out[4] <- v;
      field++; float v = field; each(0, w) { v += REAL; } field += (int) v;
      if (oneIn(2, i, 0)) return; float v = 0; each(0, w) { v += REAL; } slot <- v;
      float v = 0; each(0, ragged.length) { v += mix(0, ragged[j]) % 1000 * 0.37f; } slot <- v;
      float v = 0; each(0, w) { v += mix(0, cut[j]) % 1000 * 0.37f; } slot <- v;
      float v = 0; each(0, w) { v += w / (oneIn(n * w, i, j) ? 0 : 1) * 0.37f; } slot <- v;
      float v = 0; each(0, w) { v = REAL - v; } slot <- v;
      float v = 0; each(0, w) { v += v * 1e-3f + REAL; } slot <- v;
      float v = 0; each(0, w) { v += REAL; v += 0.1f; } slot <- v;
      float v = 1; each(0, w) { if (oneIn(9, i, j)) v *= 0.5f; else v += REAL; } slot <- v;
      float v = 0; each(0, w) { if (v < 1e5f) v += REAL; } slot <- v;
      float v = 0; each(0, w) { if (oneIn(30, i, j)) v = 0; v += REAL; } slot <- v;
      float v = 0; each(0, w) { v += REAL; if (oneIn(40, i, j)) break; } slot <- v;
      float v = 0; float u = 0; each(0, w) { v += REAL; u += v; } slot <- u;
      float[] u = {0}; float v = 0; each(0, w) { v += u[0]; u[0] = REAL; } slot <- v;
      """
          .replace("REAL", "mix(j, in[j]) % 100000 * 0.37f")
          .lines()
          .toList();

  /** The first six read only what they have stored. The rest need the row's old contents. */
  static final List<String> OVERWRITES =
      """
      each(0, w) { out[j] := j; } each(0, w) { out[j] <- out[j]; }
      each(0, w) { out[j] := j; for (int k = 0; k < d; k++) { out[j] <- out[j]; } }
      each(d, w) { out[j] := j; } for (int k = 0; k < 3; k++) { each(d, w) { out[j] <- out[j]; } }
      each(0, w) { out[j] := in[j]; } long v = 0; each(0, w) { v = mix(v, out[j]); } slot := v;
      out[d] := i; each(0, w) { out[d] <- mix(mix(0, out[d]), in[j]); }
      each(0, w) { out[j] := j; } each(0, w) { if (oneIn(2, i, j)) { also[j] := out[j]; } }
      each(1, w) { out[j] := j; } each(0, w) { out[j] <- out[j]; }
      each(0, w - 1) { out[j] := j; } each(0, w - 1) { out[j] <- out[j + 1]; }
      each(0, w - d) { out[j] := j; } each(0, w) { out[j] <- out[j]; }
      each(0, w) { out[j] := j; } other(0, w) { out[j] <- out[j]; }
      each(0, w) { if (oneIn(9, i, j)) continue; out[j] := j; } each(0, w) { out[j] <- out[j]; }
      each(0, w) { if (oneIn(40, i, j)) break; out[j] := j; } each(0, w) { out[j] <- out[j]; }
      if (oneIn(2, i, 0)) { each(0, w) { out[j] := j; } } each(0, w) { out[j] <- out[j]; }
      for (int k = 0; k < d; k++) { each(0, w) { out[j] := k; } } each(0, w) { out[j] <- out[j]; }
      for (int k = 0; k < 2; k++) { each(0, w) { slot <- out[j]; } each(0, w) { out[j] := k; } }
      each(0, w) { twin[j] := j; } each(0, w) { out[j] <- out[j]; }
      each(0, w) { out[j] := twin[j]; } each(0, w) { out[j] <- out[j]; }
      int v = 0; for (; v < d; v++) { out[v] := v; } slot <- out[v];
      """
          .lines()
          .toList();

  private static final String CARRIED =
      """
      long v = 1; each(0, w) { v = mix(v, in[j]); out[j] <- v; }
      long v = 1; each(0, w) { out[j] <- v; v = mix(0, in[j]); }
      long v = 1; each(0, w) { if (oneIn(3, i, j)) v = j; out[j] <- v; }
      int v = 0; each(0, w) { if (oneIn(2, i, j)) { out[v] <- j; v++; } }
      long v = 1; for (int k = 0; k < 3; k++) { long u = v; each(0, w) { out[j] <- u; v = j; } }
      each(0, w) { slot <- in[j]; out[j] <- j; }
      each(0, w) { out[j] <- slot; slot = j; }
      each(0, w) { out[j] <- field; field += j; }
      each(0, w) { out[j] <- j; if (oneIn(20, i, j)) field = j; }
      long[] v = new long[2]; each(0, w) { out[j] <- v[0]; v[j & 1] += j; }
      long[] v = new long[w]; each(0, w) { v[j] = mix(j, in[j]); } each(0, w) { out[j] <- v[j / 2]; }
      int[] u = {i, d}; int[] v = u.clone(); each(0, w) { out[j] <- v[1]; v[1] = j; }
      Cell v = new Cell(); each(0, w) { out[j] <- v.next(); }
      Cell v = new Cell(); each(0, w) { Cell u = new Cell(); u.value = j; out[j] <- v.value; v = u; }
      """;
  private static final String STRIDES =
      """
      int v = 0; each(0, w) { band[v] <- in[j]; v += d; }
      int v = 0; each(0, w) { band[v] <- in[j]; band[v + 1] <- j; v += d; }
      int v = 0; each(0, w) { band[v] <- in[j]; v += j & 1; }
      int v = 0; each(0, w) { out[v] <- j; v++; } each(0, w) { v--; out[v] <- in[j]; }
      int v = 0; each(0, w) { band[v] <- j; v += d; } each(0, w) { band[j] <- in[j]; }
      int v = 0; for (int k = 0; k < 3; k++) { each(0, w) { band[v] <- k; v++; } }
      int v = 0; for (int k = 0; k < 3; k++) { each(0, w) { band[v] <- k; v++; } v -= v / 3; }
      int v = 0; each(0, w) { out[v >>> 30] <- in[j]; v += 0x40000000; }
      int v = 0; each(0, w) { out[j] <- v; v += 0x7654321 * i; } slot <- v;
      short v = 32760; each(0, w) { out[j] <- v; v++; }
      """;

  private static final String SCRATCH =
      """
      long[] v = new long[2]; each(0, w) { v[0] = j; out[j] <- v[j & 1]; v[1] = j; }
      long[] v = new long[2]; each(0, w) { if (oneIn(2, i, j)) v[0] = j; out[j] <- v[0]; }
      long[] v = new long[2]; each(0, w) { v[0] = j; out[j] <- v[0]; } slot <- v[0];
      long[] v = new long[2]; each(0, w) { v[0] = j; out[j] <- v[0]; } each(0, w) { also[j] <- v[0]; }
      long[] v = new long[4]; each(0, w) { for (int k = 0; k < 1 + j % 4; k++) { v[k] = j; } out[j] <- v[2]; }
      long[] v = new long[4]; each(0, w) { for (int k = 1; k < 4; k++) { v[k] = v[k - 1] + j; } v[0] = j; out[j] <- v[3]; }
      long[] v = new long[4]; each(0, w) { for (int k = 0; k < 4; k += 2) { v[k] = j; } out[j] <- v[j & 3]; v[1] = j; }
      long[] v = new long[4]; each(0, w) { for (int k = 0; k < 4; k++) { if (oneIn(5, j, k)) break; v[k] = j; } out[j] <- v[j & 3]; }
      long[] v = new long[5]; each(0, w) { for (int k = 0; k < 5; k++) { v[k] = mix(k, in[j]); } Arrays.sort(v); out[j] <- v[2]; }
      long[] v = new long[d + 3]; each(0, w) { Arrays.fill(v, j); v[j % 3]++; out[j] <- v[1]; }
      long[] v = new long[6]; each(0, w) { for (int k = 0; k < 2; k++) { for (int u = 0; u < 3; u++) { v[2 * u + k] = mix(k, j); } } out[j] <- v[j % 6]; }
      long[] v = new long[6]; each(0, w) { for (int k = 0; k < 2; k++) { for (int u = 0; u < 3; u++) { v[2 * k + u] = mix(k, j); } } out[j] <- v[j % 6]; v[5] = j; }
      long[] v = new long[6]; each(0, w) { for (int k = 0; k < 2; k++) { if (oneIn(3, j, k)) continue; for (int u = 0; u < 3; u++) { v[3 * k + u] = j; } } out[j] <- v[j % 6]; }
      byte[][] v = new byte[2][w]; each(0, w) { v[j & 1][j] = (byte) j; out[j] <- v[0][j / 2]; }
      int[] v = new int[w]; each(0, w) { v[j] = j; } int[] u = Arrays.copyOf(v, w + d); each(0, w) { out[j] <- u[w - 1 - j]; }
      """;

  private static final String USED_AFTERWARDS =
      """
      long v = 1; each(0, w) { out[j] <- j; v = mix(j, in[j]); } slot <- v;
      int v = 1; each(0, w) { out[j] <- j; v = j; } each(0, w) { also[j] <- v; }
      boolean v = false; each(0, w) { out[j] <- j; if (j == 5) v = true; } if (v) { slot <- 1; }
      int j = 0; for (; j < w; j++) { out[j] <- j; } slot <- j;
      int j = d; for (; j < w - 3; j += 2) { out[j] <- j; } for (; j < w; j++) { out[j] <- 1; }
      Cell v = new Cell(); each(0, w) { out[j] <- j; v.value = j; } each(0, w) { out[j] <- v.value; }
      """;
  private static final String OTHER_CELLS =
      """
      each(1, w) { out[j] <- out[j - 1]; }
      each(0, w - 1) { out[j] <- out[j + 1]; }
      each(0, w - 1) { out[j] <- j; out[j + 1] <- in[j]; }
      each(0, w - 2) { out[j] <- out[j + d]; }
      each(0, w) { out[j] <- out[0]; }
      each(0, w) { out[j] <- out[j / 2]; }
      each(0, w) { out[j / 2] <- in[j]; }
      each(0, w) { out[j & 3] <- in[j]; }
      each(0, w) { out[j * (d & 1)] <- in[j]; }
      each(0, w) { out[j * 0x40000000 >>> 30] <- in[j]; }
      each(0, w) { out[j] <- out[w - 1 - j]; }
      each(0, w) { out[oneIn(9, i, j) ? 0 : j] <- in[j]; }
      each(0, w) { int v = j; if (oneIn(9, i, j)) v = 1; out[v] <- in[j]; }
      each(0, w - 2) { for (int k = 0; k < 3; k++) { out[j + k] <- in[j]; } }
      each(0, w / 2) { out[2 * j] <- out[j]; }
      each(0, w / 2) { out[2 * j] <- out[2 * j + 1]; }
      each(1, w / 2) { out[2 * j] <- j; out[2 * j - 2] <- j; }
      """;
  private static final String SEVERAL_LOOPS =
      """
      for (int k = 0; k < 3; k++) { each(0, w - 2) { out[j + k] <- in[j]; } }
      for (int k = 0; k < 3; k++) { each(k, w) { out[j] <- in[j]; } }
      for (int k = 0; k < 3; k++) { each(0, w - k) { out[j] <- in[j]; } }
      for (int k = 0; k < 3; k++) { each(0, w) { out[j] <- out[k]; } }
      for (int k = 0; k < 3; k++) { long v = mix(0, out[k]); each(0, w) { out[j] <- v; } }
      for (int k = 1; k < 4; k++) { for (int j = 0; j < w; j += k) { out[j] <- k; } }
      for (int k = 0; k < 4; k++) { if (oneIn(2, i, k)) continue; each(0, w) { out[j] <- k; } }
      int v = 0; for (int k = 0; k < 3; k++) { each(0, w - 2) { out[j + v] <- k; } v++; }
      for (int k = 0; k < 3; k++) { each(0, w - 4) { out[k * d + j] <- k; } }
      for (int k = 0; k < 2; k++) { int v = k * (w / 2); each(0, w / 2) { out[v + j] <- k; } }
      for (int k = 0; k < 3; k++) { int v = i * 0x1234567 + k; each(0, w / 2 - 2) { out[2 * (j + k)] <- v; } }
      each(0, w / 2) { out[2 * j] <- j; } each(1, w / 2) { out[2 * j - 1] <- out[2 * j]; }
      each(0, w) { out[j] <- j; } each(1, w) { out[j] <- in[j]; }
      for (int k = 0; k < 3; k++) { each(0, w) { band[k * (w - 1) + j] <- k; } }
      each(0, w) { band[j] <- j; } each(0, w) { band[w + j] <- band[j + d]; }
      each(0, w - 1) { for (int k = 0; k < 4; k++) { band[3 * j + k] <- in[j]; } }
      each(0, w) { out[j] <- j; } other(0, w) { out[j] <- in[j]; }
      each(0, w - 1) { out[j] <- j; } each(0, w - 1) { also[j] <- out[j + 1]; }
      each(0, w - 1) { also[j] <- out[j + 1]; } each(0, w - 1) { out[j] <- j; }
      each(0, w) { out[j] <- j; } long v = 0; each(0, w) { v = mix(v, out[j]); } slot = v;
      """;
  private static final String AROUND_THE_LOOP =
      """
      out[1] <- i; each(0, w) { out[j] <- j; }
      each(0, w) { out[j] <- j; } out[w - 2] <- i;
      long v = mix(0, out[d]); each(0, w) { out[j] <- v; }
      each(0, w) { out[j] <- j; } slot <- out[2];
      slot += 3; each(0, w) { out[j] <- j; }
      each(0, w) { out[j] <- slot; } slot = 5;
      field++; each(0, w) { out[j] <- field; }
      for (int k = 0; k < 3; k++) { each(0, w) { out[j] <- k; } field += k; }
      if (oneIn(2, i, mix(0, out[0]))) { each(0, w) { out[j] <- j; } }
      """;
  private static final String CONTROL =
      """
      each(0, w) { if (oneIn(20, i, j)) break; out[j] <- j; }
      each(0, w) { out[j] <- j; if (oneIn(20, i, j)) return; }
      each(0, w) { if (oneIn(3, i, j)) continue; out[j] <- j; }
      each(0, w) { if (oneIn(3, j, mix(0, in[j]))) { out[j] <- j; } }
      each(0, w) { if (oneIn(2, i, j)) { out[j] <- j; } else { also[j] <- j; } }
      all: for (int k = 0; k < 3; k++) { each(0, w) { if (oneIn(30, k, j)) continue all; out[j] <- k; } }
      for (int j = 0; j < w && !oneIn(20, i, j); j++) { out[j] <- j; }
      for (int j = 0; j < w; j++) { out[j] <- j; if (oneIn(5, i, j)) j++; }
      for (int j = 1; j < w; j += j) { out[j] <- j; }
      for (int j = 0; j < w - j; j++) { out[j] <- j; }
      for (byte j = 0; j >= 0 && j < w; j++) { out[j] <- j; }
      for (int t = Integer.MAX_VALUE - 5; t > 0; t++) { out[Integer.MAX_VALUE - t] <- t; }
      int v = w; for (int j = 0; j < v; j++) { out[j] <- j; if (oneIn(5, i, j)) v--; }
      int v = 0; for (int j = 0; j < (v = w); j++) { out[j] <- v; v = j; }
      field = w; for (int j = 0; j < field; j++) { out[j] <- j; if (oneIn(5, i, j)) field--; }
      for (int j = 0; j < w - (mix(0, out[0]) & 3); j++) { out[j] <- j; }
      """;
  private static final String ALIASES =
      """
      each(0, w) { out[j] <- twin[j]; }
      each(1, w) { out[j] <- twin[j - 1]; }
      each(0, w - 1) { out[j] <- twin[j + 1]; }
      each(0, w - 1) { out[j] <- j; twin[j + 1] <- j; }
      long v = mix(0, twin[1]); each(0, w) { out[j] <- v; }
      for (int k = 0; k < 4; k++) { each(0, w) { out[j] <- twin[k]; } }
      for (int k = 0; k < 4; k++) { each(0, w) { out[j] <- twin[j]; } }
      for (int k = 0; k < 4; k++) { each(0, w) { out[j] <- k; twin[j] <- k; } }
      each(0, w) { out[j] <- j; } each(1, w) { twin[j] <- j; }
      """;
  private static final String MISSING_CELLS =
      """
      each(0, ragged.length) { ragged[j] <- in[j]; }
      each(0, w) { if (j < ragged.length) { out[j] <- ragged[j]; } }
      each(0, w) { if (j >= ragged.length) break; ragged[j] <- j; }
      for (int k = 0; k < d; k++) { each(0, w) { ragged[j] <- k; } }
      if (sparse == null) return; each(0, w) { sparse[j] <- in[j]; }
      each(0, w) { out[j] <- sparse == null ? 1 : mix(0, sparse[j]); }
      each(0, w * (d & 1)) { sparse[j] <- in[j]; }
      each(0, w) { cut[j] <- in[j]; }
      each(0, w) { out[j] <- cut[j]; }
      """;

  /** After a handler the arrays are compared too, so an iteration that ran past the throw shows. */
  private static final String EXCEPTIONS =
      """
      each(0, w) { cut[j == 5 && i == n - 2 ? -1 : j] <- j; }
      each(0, w) { out[j] <- j; if (oneIn(n * w, i, j)) throw new IllegalStateException(); }
      try { each(0, w) { cut[j] <- in[j]; } } CATCH
      try { each(0, w) { out[j] <- cut[j]; } } CATCH
      try { for (int k = 0; k < 3; k++) { each(0, w) { cut[j] <- k; } } } CATCH
      try { each(0, w) { out[j] <- w / (oneIn(n * w, i, j) ? 0 : 1); } } CATCH
      try { each(0, w) { out[j] <- j == 5 && d == 0 ? mix(0, sparse[j]) : 1; } } CATCH
      each(0, w) { try { out[j] <- cut[j]; } CATCH }
      """
          .replace("CATCH", "catch (RuntimeException e) { Trial.noteCatch(); }");

  /** Each differs from an independent loop in one thing, which may or may not matter. */
  static final List<String> SUBTLE =
      (CARRIED
              + STRIDES
              + SCRATCH
              + USED_AFTERWARDS
              + OTHER_CELLS
              + SEVERAL_LOOPS
              + AROUND_THE_LOOP
              + CONTROL
              + ALIASES
              + MISSING_CELLS
              + EXCEPTIONS)
          .lines()
          .toList();

  private RowPatterns() {}
}
