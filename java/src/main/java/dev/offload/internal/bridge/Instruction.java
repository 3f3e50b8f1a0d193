package dev.offload.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * One of the JVM's instructions. Short and wide forms are given as the plain one, and every small
 * int constant as a {@code bipush}.
 *
 * @param operand a local, a value, the index of the instruction to jump to, or the descriptor of
 *     what an {@code ldc} loads
 * @param bits those of the number that an {@code ldc} loads
 * @param named the accessible field or method, the class of a cast, or the string that is loaded
 */
public record Instruction(int opcode, int operand, long bits, @Nullable Object named) {}
