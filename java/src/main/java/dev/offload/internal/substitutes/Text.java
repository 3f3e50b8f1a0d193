package dev.offload.internal.substitutes;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The stand-in for a StringBuilder. With one encoding, it takes a fraction of the JDK's code. */
final class Text {
  private char[] letters;
  private int count;

  Text() {
    this(32);
  }

  Text(int capacity) {
    letters = new char[capacity];
  }

  Text(String start) {
    this(start.length() + 16);
    append(start);
  }

  Text(CharSequence start) {
    this(start.length() + 16);
    append(start);
  }

  void ensureCapacity(int wanted) {
    if (wanted > letters.length) {
      letters = Arrays.copyOf(letters, Math.multiplyExact(wanted, 2));
    }
  }

  /** Returns where the room starts. */
  private int extend(int more) {
    ensureCapacity(count + more);
    count += more;
    return count - more;
  }

  Text append(char letter) {
    int at = extend(1);
    letters[at] = letter;
    return this;
  }

  Text append(@Nullable String string) {
    return append((CharSequence) string);
  }

  Text append(long value) {
    int sign = value < 0 ? 1 : 0;
    int digits = 1;
    for (long rest = value / 10; rest != 0; rest /= 10) {
      digits++;
    }
    int at = extend(sign + digits);
    letters[at] = '-';
    long rest = value;
    for (int index = count - 1; index >= at + sign; index--) {
      letters[index] = (char) ('0' + Math.abs((int) (rest % 10)));
      rest /= 10;
    }
    return this;
  }

  Text append(int value) {
    return append((long) value);
  }

  Text append(boolean value) {
    return append(String.valueOf(value));
  }

  Text append(float value) {
    return append(String.valueOf(value));
  }

  Text append(double value) {
    return append(String.valueOf(value));
  }

  Text append(@Nullable Object value) {
    return append(String.valueOf(value));
  }

  Text append(@Nullable CharSequence value) {
    CharSequence text = value == null ? "null" : value;
    return append(text, 0, text.length());
  }

  Text append(CharSequence value, int from, int to) {
    int at = extend(to - Objects.checkFromToIndex(from, to, value.length()));
    for (int index = from; index < to; index++) {
      letters[at + index - from] = value.charAt(index);
    }
    return this;
  }

  Text append(char[] more) {
    return append(more, 0, more.length);
  }

  Text append(char[] more, int from, int length) {
    int at = extend(length);
    System.arraycopy(more, from, letters, at, length);
    return this;
  }

  Text appendCodePoint(int codePoint) {
    return append(Character.toChars(codePoint));
  }

  Text replace(int from, int to, String string) {
    int end = Math.min(to, count);
    int tail = count - end;
    Objects.checkFromToIndex(from, end, count);
    extend(string.length() - (end - from));
    System.arraycopy(letters, end, letters, count - tail, tail);
    for (int index = 0; index < string.length(); index++) {
      letters[from + index] = string.charAt(index);
    }
    return this;
  }

  Text insert(int at, @Nullable String string) {
    return replace(at, at, string == null ? "null" : string);
  }

  Text insert(int at, char letter) {
    return insert(at, String.valueOf(letter));
  }

  Text insert(int at, int value) {
    return insert(at, String.valueOf(value));
  }

  Text insert(int at, long value) {
    return insert(at, String.valueOf(value));
  }

  Text delete(int from, int to) {
    return replace(from, to, "");
  }

  Text deleteCharAt(int index) {
    return delete(Objects.checkIndex(index, count), index + 1);
  }

  /** A surrogate pair keeps its order. */
  Text reverse() {
    for (int left = 0; left < count / 2; left++) {
      swap(left, count - 1 - left);
    }
    for (int index = 0; index < count - 1; index++) {
      if (Character.isSurrogatePair(letters[index + 1], letters[index])) {
        swap(index, ++index);
      }
    }
    return this;
  }

  private void swap(int one, int other) {
    char letter = letters[one];
    letters[one] = letters[other];
    letters[other] = letter;
  }

  int length() {
    return count;
  }

  boolean isEmpty() {
    return count == 0;
  }

  void setLength(int length) {
    int at = extend(Objects.checkIndex(length, Integer.MAX_VALUE) - count);
    for (int index = at; index < length; index++) {
      letters[index] = 0;
    }
  }

  char charAt(int index) {
    return letters[Objects.checkIndex(index, count)];
  }

  void setCharAt(int index, char letter) {
    letters[Objects.checkIndex(index, count)] = letter;
  }

  int indexOf(String part) {
    return toString().indexOf(part);
  }

  int indexOf(String part, int from) {
    return toString().indexOf(part, from);
  }

  int lastIndexOf(String part) {
    return toString().lastIndexOf(part);
  }

  String substring(int from) {
    return substring(from, count);
  }

  String substring(int from, int to) {
    return new String(letters, Objects.checkFromToIndex(from, to, count), to - from);
  }

  Ints chars() {
    int length = count;
    return new Ints(
        Flow.Feed.ofIndices(0, length, 0, index -> new Element(letters[index]))
            .whileUnchanged(() -> count == length));
  }

  @Override
  public String toString() {
    return new String(letters, 0, count);
  }
}
