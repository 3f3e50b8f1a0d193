package dev.offload.internal.comparator;

import dev.offload.internal.bridge.Instruction;
import dev.offload.internal.bridge.NativeBytecode;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/**
 * Finds the {@link Form} of a comparator's class. It follows {@code compare} twice for each key:
 * with all earlier keys equal, and that one less and then greater. The results must have opposite
 * signs, and where all keys are equal the result must be zero. Those are all the paths there are.
 */
final class FormReader {
  private static final int MOST_KEYS = 16;

  /** Calls that each make several more could take for ever within any depth. */
  private static final int MOST_CALLS = 4096;

  private final Class<?> type;
  private final Map<Method, Instruction[]> code = new HashMap<>();
  private final Map<Class<?>, Integer> redefinitions = new HashMap<>();
  private final List<Form.Receiver> receivers = new ArrayList<>();

  /** The keys, in the order in which they decide. None is negated. */
  private final List<Comparison> keys = new ArrayList<>();

  /** All that any path has worked out, whether or not it used that. */
  private final List<Value> evaluated = new ArrayList<>();

  // What the path that is being followed assumes: the first key that differs, and how.
  private int deciding;
  private int decidingSign;

  private int calls;

  private FormReader(Class<?> type) {
    this.type = type;
  }

  static Form read(Class<?> type) {
    FormReader reader = new FormReader(type);
    try {
      return reader.read();
    } catch (NotByKeys | IllegalStateException | NoSuchMethodException e) {
      String name =
          type.isHidden() ? "a lambda in " + type.getNestHost().getName() : type.getName();
      String why = e instanceof NotByKeys ? e.getMessage() : "cannot be read: " + e.getMessage();
      return Form.refused("the comparator, " + name + ", " + why, reader.redefinitions);
    }
  }

  private Form read() throws NoSuchMethodException {
    Method called = Comparator.class.getMethod("compare", Object.class, Object.class);
    Method compare = select(Expression.comparator(), called);
    List<Boolean> descending = new ArrayList<>();
    int ifLess = follow(compare, -1);
    while (keys.size() > deciding) {
      if (ifLess == 0 || follow(compare, 1) != -ifLess) {
        throw new NotByKeys("does not give opposite signs for a lesser key and a greater one");
      }
      descending.add(ifLess > 0);
      deciding++;
      ifLess = follow(compare, -1);
    }
    if (ifLess != 0) {
      throw new NotByKeys("does not give 0 for equal keys");
    }
    checkThatAllIsUsed();
    List<Form.Term> terms = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      terms.add(new Form.Term(descending.get(i) ? keys.get(i).negate() : keys.get(i)));
    }
    return new Form(terms, receivers, heldObjects(), isJdksOwn(), redefinitions);
  }

  private int follow(Method compare, int sign) {
    decidingSign = sign;
    List<Expression> arguments =
        List.of(
            Expression.comparator(),
            Expression.element(Expression.FIRST),
            Expression.element(Expression.SECOND));
    return signOf(new Activation(this, compare, arguments, 0).run());
  }

  /** Returns the sign that a value has on the path that is being followed. */
  int signOf(Value value) {
    if (value instanceof Comparison comparison) {
      return (comparison.negated() ? -1 : 1) * signOfKey(comparison);
    } else if (value instanceof Expression constant
        && constant.opcode == Opcodes.LDC
        && constant.detail instanceof Integer number
        && number != Integer.MIN_VALUE) { // A caller that negated this one would get it back.
      return Integer.signum(number);
    }
    throw new NotByKeys("depends on something other than a comparison of keys");
  }

  private int signOfKey(Comparison comparison) {
    int index = indexOfKey(comparison);
    if (index > deciding) {
      throw new NotByKeys("looks at a further key after one that differs");
    } else if (index == MOST_KEYS) {
      throw new NotByKeys("has over " + MOST_KEYS + " keys");
    } else if (index == keys.size()) {
      keys.add(comparison.negated() ? comparison.negate() : comparison);
    }
    keys.set(index, keys.get(index).within(comparison.limits()));
    return index < deciding ? 0 : decidingSign;
  }

  /** Past the last, if it is a new one. */
  private int indexOfKey(Comparison comparison) {
    int index = 0;
    while (index < keys.size() && !keys.get(index).hasKeyOf(comparison)) {
      index++;
    }
    return index;
  }

  void note(Value value) {
    evaluated.add(value);
  }

  void forget(Expression harmless) {
    evaluated.remove(harmless);
  }

  /** Code that is in no key could throw in the JDK's sort, and never run in a sort by keys. */
  private void checkThatAllIsUsed() {
    for (Value value : evaluated) {
      boolean used =
          value instanceof Expression part
              ? isUsed(part)
              : indexOfKey((Comparison) value) < keys.size();
      if (!used) {
        throw new NotByKeys("computes a value that is no part of a key");
      }
    }
  }

  private boolean isUsed(Expression part) {
    boolean used = part.opcode == Opcodes.GETFIELD && part.operands.get(0).isComparator();
    for (Comparison comparison : keys) {
      Expression delegate = comparison.delegate();
      used |=
          comparison.key().hasPartLike(part) || (delegate != null && delegate.hasPartLike(part));
    }
    for (Form.Receiver receiver : receivers) {
      used |= receiver.object().hasPartLike(part);
    }
    return used;
  }

  /** The objects in the comparator's own fields, such as its key function. */
  private List<Expression> heldObjects() {
    List<Expression> held = new ArrayList<>();
    for (Value value : evaluated) {
      if (value instanceof Expression part
          && part.opcode == Opcodes.GETFIELD
          && part.operands.get(0).isComparator()
          && !part.type.isPrimitive()
          && !isAmong(part, held)) {
        held.add(part);
      }
    }
    return held;
  }

  private static boolean isAmong(Expression wanted, List<Expression> all) {
    for (Expression expression : all) {
      if (expression.isLike(wanted)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it runs only code of the JDK that has been followed here. */
  private boolean isJdksOwn() {
    for (Value value : evaluated) {
      if (value instanceof Expression part
          && (part.detail instanceof Method || part.opcode == Opcodes.GETSTATIC)) {
        return false;
      }
    }
    for (Class<?> owner : redefinitions.keySet()) {
      if (owner.getClassLoader() != null) {
        return false;
      }
    }
    return true;
  }

  /** Returns the method that a call runs on an object that the comparator holds, or on itself. */
  Method select(Expression receiver, Method called) {
    if (receiver.isComparator()) {
      return NativeBytecode.selectFor(type, called);
    }
    boolean fixed = (called.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) != 0;
    receivers.add(new Form.Receiver(receiver, fixed ? null : called.getDeclaringClass()));
    return called;
  }

  Instruction[] codeOf(Method method) {
    Class<?> owner = method.getDeclaringClass();
    if ((method.getModifiers() & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0) {
      throw new NotByKeys("compares by " + owner.getName() + "." + method.getName());
    } else if (++calls > MOST_CALLS) {
      throw new NotByKeys("makes too many calls");
    }
    Instruction[] instructions = code.get(method);
    if (instructions == null) {
      redefinitions.putIfAbsent(owner, NativeBytecode.redefinitions(owner));
      instructions = NativeBytecode.codeOf(method);
      code.put(method, instructions);
    }
    return instructions;
  }
}
