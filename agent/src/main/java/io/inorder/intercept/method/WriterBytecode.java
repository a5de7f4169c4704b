package io.inorder.intercept.method;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the code of a writer, and of the methods that it passes its batch to, shows about its use of
 * that batch.
 *
 * @param returnsBatchSize whether every return is of the batch's size, which no order changes
 * @param usesIdentity whether the batch is a key, a lock or a pooled object, or the result is
 *     shared through a field, so that a copy cannot replace it
 * @param usesPositions whether it reads the first or last record, as for a header or a checkpoint,
 *     throws a number that may be an index, or returns an array of fixed length, which is not one
 *     value per record
 */
record WriterBytecode(boolean returnsBatchSize, boolean usesIdentity, boolean usesPositions) {
  private static final int MAX_METHOD_COUNT = 32;

  private static final Set<String> IDENTITY_METHODS =
      Set.of(
          "get",
          "remove",
          "contains",
          "containsKey",
          "offer",
          "release",
          "recycle",
          "returnObject",
          "identityHashCode");

  static WriterBytecode read(Method writer, int parameterIndex) {
    Class<?> owner = writer.getDeclaringClass();
    Class<?> resultType = writer.getReturnType();
    MethodTypeDesc type =
        MethodTypeDesc.ofDescriptor(
            MethodType.methodType(resultType, writer.getParameterTypes()).descriptorString());
    boolean isStatic = Modifier.isStatic(writer.getModifiers());
    int slot =
        BatchMethod.findSlot(
            BatchMethod.getOperands(type, isStatic), parameterIndex + (isStatic ? 0 : 1));
    var root =
        new BatchMethod(
            ClassDesc.of(owner.getName()), writer.getName(), type.descriptorString(), slot);
    List<Instruction> writerCode = root.readCode(owner);
    boolean usesIdentity =
        (resultType.isArray() || Iterable.class.isAssignableFrom(resultType))
            && findsSharedResult(writerCode);
    boolean usesPositions = resultType.isArray() && findsFixedLengthArray(writerCode);
    List<BatchMethod> methods = new ArrayList<>(List.of(root));
    for (int i = 0; i < Math.min(methods.size(), MAX_METHOD_COUNT); i++) {
      BatchMethod method = methods.get(i);
      List<Instruction> code = i == 0 ? writerCode : method.readCode(owner);
      usesIdentity |= findsIdentityUse(code, method.batchSlot());
      usesPositions |= findsPositionUse(code, method.batchSlot());
      method.findCallees(code).stream()
          .filter(callee -> !methods.contains(callee))
          .forEach(methods::add);
    }
    return new WriterBytecode(findsOnlySizeReturns(writerCode, slot), usesIdentity, usesPositions);
  }

  private static boolean findsPositionUse(List<Instruction> code, int batchSlot) {
    return IntStream.range(0, code.size() - 1)
        .anyMatch(i ->
            readsFixedPosition(code, i, batchSlot) || throwsNumber(code.get(i), code.get(i + 1)));
  }

  private static boolean findsFixedLengthArray(List<Instruction> code) {
    return findOperands(code, Opcode.NEWARRAY).anyMatch(ConstantInstruction.class::isInstance);
  }

  /** Matches a result that is read from a field, or is a variable that is stored in one. */
  private static boolean findsSharedResult(List<Instruction> code) {
    return findOperands(code, Opcode.ARETURN)
        .anyMatch(result ->
            result instanceof FieldInstruction
                || (result instanceof LoadInstruction load
                    && findOperands(code, Opcode.PUTFIELD, Opcode.PUTSTATIC)
                        .anyMatch(value -> isLoad(value, load.slot()))));
  }

  /** Returns the instruction before each one that has any of {@code opcodes}. */
  private static Stream<Instruction> findOperands(List<Instruction> code, Opcode... opcodes) {
    return IntStream.range(1, code.size())
        .filter(i -> List.of(opcodes).contains(code.get(i).opcode()))
        .mapToObj(i -> code.get(i - 1));
  }

  private static boolean findsOnlySizeReturns(List<Instruction> code, int batchSlot) {
    int[] returns =
        IntStream.range(0, code.size())
            .filter(i -> code.get(i) instanceof ReturnInstruction)
            .toArray();
    return returns.length > 0
        && code.stream()
            .noneMatch(instruction ->
                instruction instanceof StoreInstruction store && store.slot() == batchSlot)
        && IntStream.of(returns)
            .allMatch(i ->
                i >= 2
                    && isLoad(code.get(i - 2), batchSlot)
                    && (code.get(i - 1).opcode() == Opcode.ARRAYLENGTH
                        || isCall(code.get(i - 1), Set.of("size"))));
  }

  private static boolean findsIdentityUse(List<Instruction> code, int batchSlot) {
    for (int i = 0; i + 1 < code.size(); i++) {
      Instruction next = code.get(i + 1);
      boolean isLastArgument =
          isCall(next, IDENTITY_METHODS)
              && ((InvokeInstruction) next).typeSymbol().parameterCount() > 0;
      boolean isLocked =
          i + 3 < code.size()
              && next.opcode() == Opcode.DUP
              && code.get(i + 3).opcode() == Opcode.MONITORENTER;
      if (isLoad(code.get(i), batchSlot) && (isLastArgument || isLocked)) {
        return true;
      }
    }
    return false;
  }

  /** Matches {@code getFirst()}, {@code getLast()}, and an index that is constant or size - n. */
  private static boolean readsFixedPosition(List<Instruction> code, int start, int batchSlot) {
    if (!isLoad(code.get(start), batchSlot)) {
      return false;
    }
    Instruction next = code.get(start + 1);
    int indexLength = next instanceof ConstantInstruction ? 1 : isLoad(next, batchSlot) ? 4 : 0;
    int end = start + 1 + indexLength;
    return indexLength == 0
        ? isCall(next, Set.of("getFirst", "getLast"))
        : end < code.size()
            && (code.get(end).opcode() == Opcode.AALOAD || isCall(code.get(end), Set.of("get")));
  }

  private static boolean throwsNumber(Instruction constructor, Instruction next) {
    return next.opcode() == Opcode.ATHROW
        && constructor instanceof InvokeInstruction call
        && !call.owner().asInternalName().startsWith("java/")
        && call.typeSymbol().parameterList().contains(ConstantDescs.CD_int);
  }

  private static boolean isLoad(Instruction instruction, int slot) {
    return instruction instanceof LoadInstruction load && load.slot() == slot;
  }

  private static boolean isCall(Instruction instruction, Set<String> methodNames) {
    return instruction instanceof InvokeInstruction call
        && methodNames.contains(call.name().stringValue());
  }
}
