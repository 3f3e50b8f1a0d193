package dev.offload.fuzz;

import java.util.List;

/** Writes loops, none of which makes more than a few passes. */
final class Loops {
  /** The formats take the counter's name. The first is a statement before the loop. */
  private record Form(Primitive counter, String before, String header, String first, String tail) {
    Form(Primitive counter, String header) {
      this(counter, "", header, "", "");
    }
  }

  private static final String ZERO = "int %s = 0;\n";
  private static final List<Form> FORMS =
      List.of(
          new Form(Primitive.INT, "for (int %1$s = 0; %1$s < 3; %1$s++)"),
          new Form(Primitive.INT, "for (int %1$s = 0; %1$s < ($I & 3) + 1; %1$s++)"),
          new Form(Primitive.INT, "for (int %1$s = $I %% 5; %1$s >= 0; %1$s--)"),
          new Form(Primitive.INT, "for (int %1$s = Integer.MAX_VALUE - 2; %1$s > 0; %1$s++)"),
          new Form(Primitive.INT, "for (int %1$s = $I; %1$s != 0; %1$s >>>= 9)"),
          new Form(Primitive.LONG, "for (long %1$s = $J | 1; %1$s != 0; %1$s <<= 17)"),
          new Form(Primitive.BYTE, "for (byte %1$s = 20; %1$s > 0; %1$s += 40)"),
          new Form(Primitive.FLOAT, "for (float %1$s = 0; %1$s < 1; %1$s += 0.3f)"),
          new Form(Primitive.INT, ZERO, "while (%s++ < 4 && $Z)", "", ""),
          new Form(Primitive.INT, ZERO, "while (true)", "if (++%s > 3) break;\n", ""),
          new Form(Primitive.INT, ZERO, "do", "", " while (++%s < 4 && $Z);"),
          new Form(Primitive.INT, ZERO, "do", "", " while (%1$s++ < 1 || %1$s < 4 && $Z);"));

  private Loops() {}

  static String any(Scope scope) {
    return around(scope, "");
  }

  /** A loop whose body starts with these statements. */
  static String around(Scope scope, String statements) {
    Form form = scope.dice.pick(FORMS);
    Term counter = new Term(form.counter, scope.source.name("k"));
    Scope control = scope.lower();
    String first = control.fill(form.first, counter) + statements;
    return control.fill(form.before, counter)
        + labelled(scope.with(counter), control.fill(form.header, counter), first)
        + control.fill(form.tail, counter)
        + "\n";
  }

  /** A loop whose header declares the variable. */
  static String over(Scope scope, String header, Term variable) {
    return labelled(scope.with(variable), header, Statements.observe(scope, variable)) + "\n";
  }

  private static String labelled(Scope inner, String header, String first) {
    String label = inner.source.name("loop");
    inner.jumps.addAll(List.of("break", "continue", "break " + label, "continue " + label));
    return label + ": " + header + " " + Statements.block(inner, first, "");
  }
}
