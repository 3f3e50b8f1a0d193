package dev.offload.fuzz;

/**
 * A reference that is not null. It is writable if the object, and all that it reaches, is temporary
 * or belongs to the current element.
 */
record Reference(Kind kind, boolean writable) implements Type {
  Reference {
    writable &= kind.canAllocate();
  }

  @Override
  public String javaName() {
    return kind.javaName();
  }

  boolean accepts(Type other) {
    return other instanceof Reference that
        && kind.equals(that.kind)
        && (that.writable || !writable);
  }
}
