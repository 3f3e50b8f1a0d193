package dev.offload.internal.comparator;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARRAYLENGTH;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DCMPG;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IALOAD;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.IF_ICMPEQ;
import static org.objectweb.asm.Opcodes.IF_ICMPLE;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.IMUL;
import static org.objectweb.asm.Opcodes.INEG;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.ISUB;
import static org.objectweb.asm.Opcodes.L2I;
import static org.objectweb.asm.Opcodes.LCMP;
import static org.objectweb.asm.Opcodes.LSUB;
import static org.objectweb.asm.Opcodes.SALOAD;

import dev.offload.internal.bridge.Instruction;
import dev.offload.internal.comparator.Comparison.Limits;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Follows one call of a method that is given both objects. Code that depends on one of them only
 * becomes an {@link Expression}, and the calls in that are not followed.
 */
final class Activation {
  private static final int DEEPEST = 8;

  private final FormReader reader;
  private final Method method;
  private final int depth;
  private final Map<Integer, Value> locals = new HashMap<>();
  private final Deque<Value> stack = new ArrayDeque<>();

  Activation(FormReader reader, Method method, List<Expression> arguments, int depth) {
    if (depth > DEEPEST) {
      throw new NotByKeys("hands both objects down through over " + DEEPEST + " calls");
    }
    this.reader = reader;
    this.method = method;
    this.depth = depth;
    int local = 0;
    for (Expression argument : arguments) {
      locals.put(local, argument);
      local += argument.type == long.class || argument.type == double.class ? 2 : 1;
    }
  }

  /** Returns what the method returns. */
  Value run() {
    Instruction[] code = reader.codeOf(method);
    for (int at = 0; ; ) {
      Instruction next = code[at++];
      int opcode = next.opcode();
      if (opcode == IRETURN) {
        return stack.pop();
      } else if (opcode != GOTO && (opcode < IFEQ || opcode > IF_ICMPLE)) {
        step(next);
      } else if (next.operand() < at) {
        throw new NotByKeys("has a loop");
      } else if (opcode == GOTO || Operators.jumps(opcode, reader.signOf(tested(opcode)))) {
        at = next.operand();
      }
    }
  }

  private Value tested(int branch) {
    return branch < IF_ICMPEQ ? stack.pop() : compareTop(Limits.NONE);
  }

  private void step(Instruction instruction) {
    int opcode = instruction.opcode();
    Object named = instruction.named();
    if (Operators.isConstant(opcode)) {
      stack.push(Operators.constant(instruction));
    } else if (opcode >= ILOAD && opcode <= ALOAD) {
      stack.push(Objects.requireNonNull(locals.get(instruction.operand())));
    } else if (opcode >= ISTORE && opcode <= ASTORE) {
      locals.put(instruction.operand(), stack.pop());
    } else if (opcode == DUP) {
      stack.push(stack.element());
    } else if (opcode >= IALOAD && opcode <= SALOAD) {
      List<Expression> operands = pop(2);
      stack.push(evaluate(opcode, null, operands.get(0).type.componentType(), operands));
    } else if (opcode == ARRAYLENGTH) {
      stack.push(evaluate(opcode, null, int.class, pop(1)));
    } else if (opcode == CHECKCAST && named instanceof Class<?> type) {
      stack.push(evaluate(opcode, type, type, pop(1)));
    } else if ((opcode == GETFIELD || opcode == GETSTATIC) && named instanceof Field field) {
      stack.push(evaluate(opcode, field, field.getType(), pop(opcode == GETFIELD ? 1 : 0)));
    } else if (Operators.isArithmetic(opcode)) {
      stack.push(calculate(opcode));
    } else if (opcode >= LCMP && opcode <= DCMPG) {
      stack.push(compareTop(opcode == LCMP ? Limits.NONE : Limits.FLOATING_OPERATORS));
    } else if (named instanceof Method called && called.getReturnType() != void.class) {
      stack.push(call(opcode, called));
    } else {
      throw new NotByKeys("does more than take keys and compare them");
    }
  }

  private Value calculate(int opcode) {
    Value last = stack.pop();
    if (Operators.isUnary(opcode)) {
      if (opcode == INEG) {
        return negate(last);
      } else if (opcode == L2I && last instanceof Comparison difference) {
        return difference.within(Limits.INT_DIFFERENCE);
      }
      return evaluate(opcode, null, Operators.resultOf(opcode), List.of(expression(last)));
    }
    Value first = stack.pop();
    if (opcode == IMUL && (isConstant(first, -1) || isConstant(last, -1))) {
      return negate(isConstant(first, -1) ? last : first);
    }
    List<Expression> operands = List.of(expression(first), expression(last));
    if ((opcode == ISUB || opcode == LSUB) && takeBothObjects(operands)) {
      return compare(
          operands, null, opcode == ISUB ? Limits.INT_DIFFERENCE : Limits.LONG_DIFFERENCE);
    }
    return evaluate(opcode, null, Operators.resultOf(opcode), operands);
  }

  private Value negate(Value value) {
    if (value instanceof Comparison comparison) {
      return comparison.negate();
    }
    Expression operand = expression(value);
    return operand.detail instanceof Integer constant
        ? Expression.constant(-constant, int.class)
        : evaluate(INEG, null, int.class, List.of(operand));
  }

  private Value compareTop(Limits limits) {
    Value last = stack.pop();
    Value first = stack.pop();
    if (first instanceof Comparison && (isConstant(last, 0) || isConstant(last, 0L))) {
      return first;
    }
    return compare(List.of(expression(first), expression(last)), null, limits);
  }

  private Value call(int opcode, Method called) {
    boolean isStatic = Modifier.isStatic(called.getModifiers());
    List<Expression> arguments = pop(called.getParameterCount() + (isStatic ? 0 : 1));
    Class<?> owner = called.getDeclaringClass();
    String name = called.getName();
    boolean takesPair = arguments.size() == 2; // A later JDK may add overloads.
    if (opcode == INVOKESPECIAL && !Modifier.isPrivate(called.getModifiers())) {
      throw new NotByKeys("calls a method of its superclass");
    } else if (!takeBothObjects(arguments)) {
      return evaluate(opcode, called, called.getReturnType(), arguments);
    } else if (takesPair && name.equals("compare") && Boxes.isBox(owner)) {
      return compare(arguments, null, Limits.NONE);
    } else if (takesPair
        && name.equals("compareTo")
        && (Boxes.isBox(owner) || owner == Comparable.class)) {
      return compare(
          List.of(uncast(arguments.get(0)), uncast(arguments.get(1))), null, Limits.NONE);
    } else if (!isStatic && !arguments.get(0).isHeldByComparator()) {
      throw new NotByKeys("compares by " + owner.getName() + "." + name);
    } else if (name.equals("compare")
        && owner == Comparator.class
        && !arguments.get(0).isComparator()) {
      return compare(arguments.subList(1, 3), arguments.get(0), Limits.NONE);
    }
    Method target = isStatic ? called : reader.select(arguments.get(0), called);
    return new Activation(reader, target, arguments, depth + 1).run();
  }

  /** Often only one side is cast to {@code Comparable}, which every box is. */
  private Expression uncast(Expression key) {
    if (key.opcode != CHECKCAST || key.type != Comparable.class) {
      return key;
    }
    reader.forget(key);
    return uncast(key.operands.get(0));
  }

  private Comparison compare(List<Expression> pair, @Nullable Expression delegate, Limits limits) {
    Comparison comparison = Comparison.of(pair.get(0), pair.get(1), delegate, limits);
    reader.note(comparison);
    return comparison;
  }

  private Expression evaluate(
      int opcode, @Nullable Object detail, Class<?> type, List<Expression> operands) {
    if (takeBothObjects(operands)) {
      throw new NotByKeys("computes a value from both objects");
    }
    Expression result = Expression.of(opcode, detail, type, operands);
    reader.note(result);
    return result;
  }

  private List<Expression> pop(int count) {
    List<Expression> operands = new ArrayList<>();
    while (operands.size() < count) {
      operands.add(0, expression(stack.pop()));
    }
    return operands;
  }

  private static Expression expression(Value value) {
    if (value instanceof Expression expression) {
      return expression;
    }
    throw new NotByKeys("uses more of a comparison than its sign");
  }

  private static boolean isConstant(Value value, Object constant) {
    return value instanceof Expression expression
        && expression.opcode != ALOAD
        && constant.equals(expression.detail);
  }

  private static boolean takeBothObjects(List<Expression> operands) {
    int sides = 0;
    for (Expression operand : operands) {
      sides |= operand.sides;
    }
    return sides == Expression.BOTH;
  }
}
