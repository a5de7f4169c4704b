package io.inorder.intercept.method;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A method that has a writer's batch in the local variable {@code batchSlot}. */
record BatchMethod(ClassDesc owner, String name, String descriptor, int batchSlot) {
  /** {@code operands} are the receiver, if there is one, and the arguments. */
  static int findSlot(List<ClassDesc> operands, int index) {
    return operands.stream().limit(index).mapToInt(type -> TypeKind.from(type).slotSize()).sum();
  }

  static List<ClassDesc> getOperands(MethodTypeDesc type, boolean isStatic) {
    return (isStatic ? type : type.insertParameterTypes(0, ConstantDescs.CD_Object))
        .parameterList();
  }

  /**
   * Returns the instructions other than conversions and boxing. There are none for a method of the
   * JDK, of an interface or of a generated class.
   *
   * @param context a class whose loader can see {@link #owner}
   */
  List<Instruction> readCode(Class<?> context) {
    String path = "/" + owner.descriptorString().replaceAll("^L|;$", "") + ".class";
    try (InputStream in = path.startsWith("/java/") ? null : context.getResourceAsStream(path)) {
      if (in == null) {
        return List.of();
      }
      ClassModel type = ClassFile.of().parse(in.readAllBytes());
      for (MethodModel method : type.methods()) {
        if (method.methodName().equalsString(name)
            && method.methodType().equalsString(descriptor)) {
          return method.code().stream()
              .flatMap(body -> body.elementStream().filter(Instruction.class::isInstance))
              .map(Instruction.class::cast)
              .filter(instruction ->
                  !(instruction instanceof ConvertInstruction)
                      && !(instruction instanceof InvokeInstruction call
                          && call.name().equalsString("valueOf")))
              .toList();
        }
      }
      return new BatchMethod(
              type.superclass().orElseThrow().asSymbol(), name, descriptor, batchSlot)
          .readCode(context);
    } catch (IOException | IllegalArgumentException _) {
      return List.of();
    }
  }

  /** Returns the methods and lambdas to which {@code code} passes the batch. */
  List<BatchMethod> findCallees(List<Instruction> code) {
    return IntStream.range(0, code.size())
        .filter(i -> code.get(i) instanceof LoadInstruction load && load.slot() == batchSlot)
        .mapToObj(i -> findCallee(code.subList(i + 1, code.size())))
        .filter(Objects::nonNull)
        .toList();
  }

  /**
   * Follows the value on top of the operand stack past simple arguments, to the call that takes it.
   */
  private static @Nullable BatchMethod findCallee(List<Instruction> code) {
    int depth = 0;
    for (Instruction instruction : code) {
      MethodTypeDesc type =
          switch (instruction) {
            case InvokeInstruction call -> call.typeSymbol();
            case InvokeDynamicInstruction call -> call.typeSymbol();
            default -> null;
          };
      Opcode opcode = instruction.opcode();
      if (type != null) {
        List<ClassDesc> operands =
            getOperands(type, opcode == Opcode.INVOKESTATIC || opcode == Opcode.INVOKEDYNAMIC);
        if (operands.size() > depth) {
          return createCallee(instruction, findSlot(operands, operands.size() - 1 - depth));
        }
        depth += (type.returnType().equals(ConstantDescs.CD_void) ? 0 : 1) - operands.size();
      } else if (instruction instanceof LoadInstruction
          || instruction instanceof ConstantInstruction
          || opcode == Opcode.GETSTATIC
          || opcode == Opcode.NEW
          || (opcode == Opcode.DUP && depth > 0)) {
        depth++;
      } else if (opcode != Opcode.CHECKCAST && !(opcode == Opcode.GETFIELD && depth > 0)) {
        return null;
      }
    }
    return null;
  }

  private static @Nullable BatchMethod createCallee(Instruction instruction, int slot) {
    return switch (instruction) {
      case InvokeInstruction call ->
          new BatchMethod(
              call.owner().asSymbol(), call.name().stringValue(), call.type().stringValue(), slot);
      case InvokeDynamicInstruction call
          when call.bootstrapArgs().size() > 1
              && call.bootstrapArgs().get(1) instanceof DirectMethodHandleDesc lambda ->
          new BatchMethod(lambda.owner(), lambda.methodName(), lambda.lookupDescriptor(), slot);
      default -> null;
    };
  }
}
