package dev.offload.internal.comparator;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.LDC;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Code with no branch that makes a value from the comparator and the objects that it compares. */
final class Expression implements Value {
  /** Bits of {@link #sides}. */
  static final int FIRST = 1;

  static final int SECOND = 2;
  static final int BOTH = FIRST | SECOND;

  /** A local that is used twice doubles the size, so a short method can pass any limit. */
  private static final int MOST_PARTS = 500;

  final int opcode;

  /** A constant, a field, a method or a class; for a parameter, its local in a key's method. */
  final @Nullable Object detail;

  final Class<?> type;
  final List<Expression> operands;

  /** Which of the two objects it depends on. */
  final int sides;

  private final int parts;

  private Expression(
      int opcode, @Nullable Object detail, Class<?> type, List<Expression> operands, int ownSide) {
    this.opcode = opcode;
    this.detail = detail;
    this.type = type;
    this.operands = operands;
    int allSides = ownSide;
    int allParts = 1;
    for (Expression operand : operands) {
      allSides |= operand.sides;
      allParts += operand.parts;
    }
    sides = allSides;
    parts = allParts;
    if (parts > MOST_PARTS) {
      throw new NotByKeys("has a key of over " + MOST_PARTS + " operations");
    }
  }

  static Expression comparator() {
    return new Expression(ALOAD, 1, Object.class, List.of(), 0);
  }

  static Expression element(int side) {
    return new Expression(ALOAD, 2, Object.class, List.of(), side);
  }

  static Expression constant(Object value, Class<?> type) {
    return new Expression(LDC, value, type, List.of(), 0);
  }

  static Expression of(
      int opcode, @Nullable Object detail, Class<?> type, List<Expression> operands) {
    return new Expression(opcode, detail, type, operands, 0);
  }

  boolean isElement() {
    return opcode == ALOAD && sides != 0;
  }

  boolean isComparator() {
    return opcode == ALOAD && sides == 0;
  }

  /** Whether it only follows fields from the comparator, and so runs none of the program's code. */
  boolean isHeldByComparator() {
    return isComparator()
        || ((opcode == GETFIELD || opcode == CHECKCAST) && operands.get(0).isHeldByComparator());
  }

  /**
   * Returns the object that {@link #isHeldByComparator}, or null if a null or a cast stops that.
   */
  @Nullable Object heldBy(Object comparator) {
    if (isComparator()) {
      return comparator;
    }
    Object holder = operands.get(0).heldBy(comparator);
    try {
      return detail instanceof Field field && holder != null
          ? field.get(holder)
          : type.isInstance(holder) ? holder : null;
    } catch (IllegalAccessException e) {
      throw new NotByKeys(e.toString());
    }
  }

  /** Whether the two are the same code, whichever of the objects each takes. */
  boolean isLike(Expression other) {
    boolean like = opcode == other.opcode && Objects.equals(detail, other.detail);
    for (int i = 0; like && i < operands.size(); i++) {
      like = operands.get(i).isLike(other.operands.get(i));
    }
    return like;
  }

  boolean hasPartLike(Expression part) {
    boolean found = isLike(part);
    for (int i = 0; !found && i < operands.size(); i++) {
      found = operands.get(i).hasPartLike(part);
    }
    return found;
  }
}
