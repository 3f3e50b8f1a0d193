package dev.offload.internal.comparator;

import static org.objectweb.asm.Opcodes.DCONST_0;
import static org.objectweb.asm.Opcodes.DCONST_1;
import static org.objectweb.asm.Opcodes.DNEG;
import static org.objectweb.asm.Opcodes.FCONST_0;
import static org.objectweb.asm.Opcodes.I2L;
import static org.objectweb.asm.Opcodes.I2S;
import static org.objectweb.asm.Opcodes.IADD;
import static org.objectweb.asm.Opcodes.IINC;
import static org.objectweb.asm.Opcodes.INEG;
import static org.objectweb.asm.Opcodes.LCONST_0;

import dev.offload.internal.bridge.Instruction;
import org.objectweb.asm.Opcodes;

/** What the JVM's instructions for constants, arithmetic and conversions take and give. */
final class Operators {
  /** By opcode, from {@code iadd} to {@code i2s}. {@code iinc} has the dash. */
  private static final String RESULTS = "IJFD".repeat(6) + "IJ".repeat(6) + "-JFDIFDIJDIJFIII";

  private Operators() {}

  static boolean isConstant(int opcode) {
    return opcode >= LCONST_0 && opcode <= Opcodes.LDC;
  }

  static Expression constant(Instruction instruction) {
    int opcode = instruction.opcode();
    if (opcode == Opcodes.LDC) {
      return loaded(instruction);
    } else if (opcode > DCONST_1) {
      return Expression.constant(instruction.operand(), int.class);
    } else if (opcode >= DCONST_0) {
      return Expression.constant((double) (opcode - DCONST_0), double.class);
    } else if (opcode >= FCONST_0) {
      return Expression.constant((float) (opcode - FCONST_0), float.class);
    }
    return Expression.constant((long) (opcode - LCONST_0), long.class);
  }

  private static Expression loaded(Instruction ldc) {
    long bits = ldc.bits();
    return switch (ldc.operand()) {
      case 'I' -> Expression.constant((int) bits, int.class);
      case 'J' -> Expression.constant(bits, long.class);
      case 'F' -> Expression.constant(Float.intBitsToFloat((int) bits), float.class);
      case 'D' -> Expression.constant(Double.longBitsToDouble(bits), double.class);
      default -> {
        if (ldc.named() instanceof String text) {
          yield Expression.constant(text, String.class);
        }
        throw new NotByKeys("has a constant that is neither a number nor a string");
      }
    };
  }

  static boolean isArithmetic(int opcode) {
    return opcode >= IADD && opcode <= I2S && opcode != IINC;
  }

  static boolean isUnary(int opcode) {
    return (opcode >= INEG && opcode <= DNEG) || opcode >= I2L;
  }

  static Class<?> resultOf(int opcode) {
    return switch (RESULTS.charAt(opcode - IADD)) {
      case 'I' -> int.class;
      case 'J' -> long.class;
      case 'F' -> float.class;
      default -> double.class;
    };
  }

  /** Whether a branch from {@code ifeq} to {@code if_icmple} is taken, given the sign it tests. */
  static boolean jumps(int opcode, int sign) {
    return switch (opcode) {
      case Opcodes.IFEQ, Opcodes.IF_ICMPEQ -> sign == 0;
      case Opcodes.IFNE, Opcodes.IF_ICMPNE -> sign != 0;
      case Opcodes.IFLT, Opcodes.IF_ICMPLT -> sign < 0;
      case Opcodes.IFGE, Opcodes.IF_ICMPGE -> sign >= 0;
      case Opcodes.IFGT, Opcodes.IF_ICMPGT -> sign > 0;
      default -> sign <= 0;
    };
  }
}
