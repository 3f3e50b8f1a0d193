package dev.offload.fuzz;

import static java.util.stream.Collectors.joining;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Declares classes with random fields and methods. A method calls only those before it. */
final class Classes {
  private final Scope caller;
  private final Source source;
  private final Dice dice;
  private final StringBuilder text = new StringBuilder();

  private Classes(Scope caller) {
    this.caller = caller;
    this.source = caller.source;
    this.dice = caller.dice;
  }

  /** A class, mostly with mutable fields, and up to two subclasses. */
  static Kind hierarchy(Scope caller) {
    Classes classes = new Classes(caller);
    return classes.finish(classes.writeHierarchy());
  }

  /** One record, or an interface with a default method and its records. */
  static Kind records(Scope caller) {
    Classes classes = new Classes(caller);
    return classes.finish(
        caller.dice.percent(45) ? classes.writeRecord(null) : classes.writeInterface());
  }

  static Kind enumeration(Scope caller) {
    Classes classes = new Classes(caller);
    return classes.finish(classes.writeEnum());
  }

  private Kind finish(Kind kind) {
    source.members.append(text);
    return kind;
  }

  private ClassKind writeHierarchy() {
    ClassKind base = new ClassKind(source.name("Base"));
    int subclasses = dice.between(0, 2);
    boolean isAbstract = subclasses > 0 && dice.percent(40);
    base.methods.add(newMethod(false));
    if (dice.percent(70)) {
      base.methods.add(newMethod(true));
    }
    List<ClassKind> ancestry = new ArrayList<>(List.of(base));
    writeClass(base, null, isAbstract);
    for (int i = 0; i < subclasses; i++) {
      if (dice.percent(60)) {
        ancestry.subList(1, ancestry.size()).clear();
      }
      ClassKind parent = ancestry.get(ancestry.size() - 1);
      ClassKind subclass = new ClassKind(source.name("Sub"));
      subclass.fields.addAll(parent.fields);
      subclass.methods.addAll(parent.methods);
      writeClass(subclass, parent, false);
      ancestry.forEach(ancestor -> ancestor.concrete.add(subclass));
      ancestry.add(subclass);
    }
    return base;
  }

  private void writeClass(ClassKind type, ClassKind parent, boolean isAbstract) {
    int inherited = type.fields.size();
    type.fields.addAll(newFields(70, true));
    if (parent != null && dice.percent(15)) {
      type.fields.set(inherited, parent.fields.get(0)); // Hides that field.
    }
    if (!isAbstract) {
      type.concrete.add(type);
    }
    text.append(isAbstract ? "abstract " : "").append("static class ").append(type.javaName());
    text.append(parent == null ? "" : " extends " + parent.javaName()).append(" {\n");
    writeFields(type, inherited);
    for (Method method : type.methods) {
      if (parent == null || dice.percent(65)) {
        Scope scope = inside(type, method);
        if (parent != null) {
          scope.methods.add(method.renamed("super." + method.name()));
        }
        text.append(method.define(scope));
      }
    }
    text.append("}\n");
  }

  /** With the constructor. */
  private void writeFields(ClassKind type, int inherited) {
    List<Term> fields = type.fields;
    StringBuilder body = new StringBuilder();
    if (inherited > 0) {
      body.append(
          IntStream.range(0, inherited)
              .mapToObj(i -> "a" + i)
              .collect(joining(", ", "super(", "); ")));
    }
    for (int i = inherited; i < fields.size(); i++) {
      Term field = fields.get(i);
      text.append(field.assignable() ? "" : "final ").append(field.declaration()).append(";\n");
      // Now and then a field keeps its default value.
      if (!field.assignable() || dice.percent(90)) {
        body.append("%s = a%s; ".formatted(field, i));
      }
    }
    String parameters =
        IntStream.range(0, fields.size())
            .mapToObj(i -> fields.get(i).type().javaName() + " a" + i)
            .collect(joining(", "));
    text.append("%s(%s) { %s}\n".formatted(type.javaName(), parameters, body));
  }

  private ClassKind writeInterface() {
    ClassKind type = new ClassKind(source.name("Shape"));
    Method required = newMethod(false);
    Method provided = newMethod(false);
    type.methods.addAll(List.of(required, provided));
    text.append("interface %s {\n".formatted(type.javaName()));
    text.append(required.header(inside(type, required))).append(";\n");
    text.append("default ").append(provided.define(inside(type, provided))).append("}\n");
    type.concrete.addAll(dice.several(1, 3, () -> writeRecord(type)));
    return type;
  }

  private ClassKind writeRecord(ClassKind implemented) {
    ClassKind type = new ClassKind(source.name("Rec"));
    type.accessor = "()";
    type.concrete.add(type);
    type.fields.addAll(newFields(0, true));
    type.methods.addAll(implemented == null ? List.of(newMethod(false)) : implemented.methods);
    text.append(
        "record %s(%s)%s {\n"
            .formatted(
                type.javaName(),
                type.fields.stream().map(Term::declaration).collect(joining(", ")),
                implemented == null ? "" : " implements " + implemented.javaName()));
    Method first = type.methods.get(0);
    text.append("public ").append(first.define(inside(type, first)));
    if (implemented != null && dice.percent(25)) {
      Method provided = type.methods.get(1);
      Scope scope = inside(type, provided);
      scope.methods.add(provided.renamed(implemented.javaName() + ".super." + provided.name()));
      text.append("public ").append(provided.define(scope));
    }
    text.append("}\n");
    return type;
  }

  private ClassKind writeEnum() {
    ClassKind type = new ClassKind(source.name("Mode"));
    Method method = newMethod(false);
    type.methods.add(method);
    type.fields.addAll(newFields(0, false));
    type.constants.addAll(dice.several(2, 4, () -> source.name("E")));
    text.append("enum %s {\n".formatted(type.javaName()));
    for (String constant : type.constants) {
      text.append(
          type.fields.stream()
              .map(field -> field.primitive().literal(dice))
              .collect(joining(", ", constant + "(", ")")));
      if (dice.percent(35)) {
        Scope scope = inside(type, method);
        scope.methods.add(method.renamed("super." + method.name()));
        text.append(" {\n").append(method.define(scope)).append("}");
      }
      text.append(",\n");
    }
    text.append(";\n");
    writeFields(type, 0);
    text.append(method.define(inside(type, method))).append("}\n");
    return type;
  }

  private List<Term> newFields(int percentMutable, boolean withParts) {
    return dice.several(
        1,
        3,
        () ->
            withParts && dice.percent(25)
                ? new Term(new Reference(Kind.any(caller), false), source.name("f"))
                : new Term(
                    dice.pick(Primitive.ANY), source.name("f"), dice.percent(percentMutable)));
  }

  private Method newMethod(boolean writes) {
    List<Type> parameters = dice.several(1, 2, () -> dice.pick(Primitive.ANY));
    return new Method(source.name("m"), dice.pick(Primitive.ANY), parameters, Reach.STATIC, writes);
  }

  private Scope inside(ClassKind type, Method method) {
    Scope scope = caller.callee(Reach.STATIC, false);
    type.fields.forEach(field -> scope.variables.add(ClassKind.seenAs(field, method.writes())));
    scope.methods.addAll(type.methods.subList(0, type.methods.indexOf(method)));
    return scope;
  }
}
