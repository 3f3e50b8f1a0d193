package dev.offload.fuzz;

import static dev.offload.fuzz.Primitive.BOOLEAN;
import static dev.offload.fuzz.Primitive.DOUBLE;
import static dev.offload.fuzz.Primitive.INT;
import static dev.offload.fuzz.Primitive.LONG;

import dev.offload.fuzz.Scope.Reach;
import java.util.ArrayList;
import java.util.List;

/** A functional interface, and the variables that hold the program's functions of that type. */
record FunctionKind(Signature signature, List<String> functions) implements Kind {
  /** {@code combined} is a format that takes two functions. */
  private record Interface(Signature signature, String jdkMethod, String combined) {}

  private static final List<Interface> INTERFACES =
      List.of(
          new Interface(
              new Signature("IntUnaryOperator", "applyAsInt", List.of(INT), INT),
              "Integer::reverse",
              "%s.andThen(%s)"),
          new Interface(
              new Signature("DoubleUnaryOperator", "applyAsDouble", List.of(DOUBLE), DOUBLE),
              "Math::rint",
              "%s.compose(%s)"),
          new Interface(
              new Signature("LongPredicate", "test", List.of(LONG), BOOLEAN),
              "Double::isFinite",
              "%s.negate().or(%s)"),
          new Interface(
              new Signature("LongBinaryOperator", "applyAsLong", List.of(LONG, LONG), LONG),
              "Long::compare",
              "%2$s::applyAsLong"),
          new Interface(
              new Signature("Function<Integer, Double>", "apply", List.of(INT), DOUBLE),
              "Integer::doubleValue",
              "%2$s.andThen(Math::sqrt)"),
          new Interface(
              new Signature("BinaryOperator<Long>", "apply", List.of(LONG, LONG), LONG),
              "Math::max",
              "%2$s::apply"));

  static FunctionKind declare(Scope scope) {
    Dice dice = scope.dice;
    Source source = scope.source;
    Interface chosen = dice.pick(INTERFACES);
    Signature signature = chosen.signature;
    List<String> functions = new ArrayList<>();
    for (int left = dice.between(1, 3); left > 0; left--) {
      String function =
          dice.either(
                  4,
                  () ->
                      source.calls.define(
                          signature.type(),
                          () -> signature.implement(scope.callee(Reach.CAPTURED, false), 1)))
              .or(1, () -> chosen.jdkMethod)
              .orIf(
                  !functions.isEmpty() && !source.hasComposed,
                  3,
                  () -> {
                    source.hasComposed = true;
                    return source.calls.define(
                        signature.type(),
                        () ->
                            chosen.combined.formatted(
                                call(source, signature, functions),
                                call(source, signature, functions)));
                  })
              .roll();
      functions.add(source.inputs.declare(Reach.CAPTURED, signature.type(), function));
    }
    return new FunctionKind(signature, functions);
  }

  private static String call(Source source, Signature signature, List<String> functions) {
    source.calls.noteCall(signature.type());
    return source.dice.pick(functions);
  }

  @Override
  public String javaName() {
    return signature.type();
  }

  @Override
  public String onHeap(Dice dice) {
    return Inputs.oneOf(this, functions);
  }

  @Override
  public Term member(Scope scope, Term function) {
    scope.source.calls.noteCall(signature.type());
    Primitive result = signature.result();
    String call =
        "%s.%s(%s)"
            .formatted(
                function, signature.method(), Method.arguments(scope, signature.parameters()));
    return new Term(result, signature.isBoxed() ? References.cast(result, call) : call);
  }
}
