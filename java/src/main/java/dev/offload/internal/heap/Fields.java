package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instance fields of any object, whatever their access. */
final class Fields {
  record Slot(String name, Class<?> type, long offset) {
    @Nullable Object get(Object object) {
      if (!type.isPrimitive()) {
        return RAW.getReference(object, offset);
      }
      return switch (type.descriptorString()) {
        case "Z" -> (Object) (RAW.getByte(object, offset) != 0);
        case "B" -> (Object) RAW.getByte(object, offset);
        case "C" -> (Object) (char) RAW.getShort(object, offset);
        case "S" -> (Object) RAW.getShort(object, offset);
        case "I" -> (Object) RAW.getInt(object, offset);
        case "J" -> (Object) RAW.getLong(object, offset);
        case "F" -> (Object) Float.intBitsToFloat(RAW.getInt(object, offset));
        default -> (Object) Double.longBitsToDouble(RAW.getLong(object, offset));
      };
    }
  }

  private static final ClassValue<List<Slot>> OF_CLASS =
      new ClassValue<>() {
        @Override
        protected List<Slot> computeValue(Class<?> type) {
          List<Slot> slots = new ArrayList<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              if (!Modifier.isStatic(field.getModifiers())) {
                String name = field.getName();
                slots.add(new Slot(name, field.getType(), RAW.objectFieldOffset(owner, name)));
              }
            }
          }
          return slots;
        }
      };

  private Fields() {}

  static List<Slot> of(Object object) {
    return OF_CLASS.get(object.getClass());
  }

  /** Runs no constructor. */
  static Object copyOf(Object object) {
    Object copy = RAW.allocateInstance(object.getClass());
    for (Slot slot : of(object)) {
      if (slot.type().isPrimitive()) {
        int width = RAW.arrayIndexScale(slot.type().arrayType());
        RAW.copyValue(object, slot.offset(), copy, slot.offset(), width);
      } else {
        RAW.putReference(copy, slot.offset(), RAW.getReference(object, slot.offset()));
      }
    }
    return copy;
  }
}
