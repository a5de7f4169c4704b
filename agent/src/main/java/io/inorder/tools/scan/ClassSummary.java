package io.inorder.tools.scan;

import java.lang.classfile.AnnotationElement;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.LoadableConstantEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.MethodHandleEntry;
import java.lang.classfile.constantpool.StringEntry;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.reflect.AccessFlag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The methods of one class and the calls that each makes. All names are binary names.
 *
 * @param isGeneric true if the class has type parameters or passes type arguments to a supertype
 */
record ClassSummary(
    String name,
    List<String> supertypes,
    boolean isGeneric,
    List<Annotation> annotations,
    List<Body> methods) {
  private static final ClassFile PARSER =
      ClassFile.of(
          ClassFile.DebugElementsOption.DROP_DEBUG, ClassFile.LineNumbersOption.DROP_LINE_NUMBERS);

  /** A symbolic method reference; {@code owner} need not be the declaring class. */
  record Call(String owner, String name, String descriptor) {
    static Call of(MemberRefEntry method) {
      return new Call(
          toBinaryName(method.owner()), method.name().stringValue(), method.type().stringValue());
    }
  }

  /**
   * A method.
   *
   * @param calls includes lambdas and method references
   * @param strings the string constants in its code; in a concatenation, U+0001 stands for a
   *     variable
   */
  record Body(
      Call method,
      boolean isAbstract,
      List<Annotation> annotations,
      List<Call> calls,
      List<String> strings) {}

  /** A run-time annotation, with the string and boolean values that it sets explicitly. */
  record Annotation(String type, Map<String, String> values) {
    static List<Annotation> readAll(AttributedElement element) {
      return element.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
          .flatMap(attribute -> attribute.annotations().stream())
          .map(annotation -> {
            Map<String, String> values = new HashMap<>();
            for (AnnotationElement pair : annotation.elements()) {
              values.put(pair.name().stringValue(), toText(pair.value()));
            }
            values.values().removeIf(String::isEmpty);
            String descriptor = annotation.className().stringValue();
            return new Annotation(
                descriptor.substring(1, descriptor.length() - 1).replace('/', '.'), values);
          })
          .toList();
    }

    private static String toText(AnnotationValue value) {
      return switch (value) {
        case AnnotationValue.OfString text -> text.stringValue();
        case AnnotationValue.OfBoolean flag -> Boolean.toString(flag.booleanValue());
        case AnnotationValue.OfArray array ->
            array.values().stream().map(Annotation::toText).collect(Collectors.joining(" "));
        default -> "";
      };
    }
  }

  static ClassModel parse(byte[] bytes) {
    return PARSER.parse(bytes);
  }

  static ClassSummary read(byte[] bytes) {
    return read(parse(bytes), /* withCode= */ true);
  }

  /** Faster than {@link #read(byte[])}, and returns only the signatures of the methods. */
  static ClassSummary readWithoutCode(byte[] bytes) {
    return read(parse(bytes), /* withCode= */ false);
  }

  private static ClassSummary read(ClassModel model, boolean withCode) {
    String owner = toBinaryName(model.thisClass());
    List<Body> methods = new ArrayList<>();
    for (MethodModel method : model.methods()) {
      Body body =
          new Body(
              new Call(owner, method.methodName().stringValue(), method.methodType().stringValue()),
              method.flags().has(AccessFlag.ABSTRACT),
              withCode ? Annotation.readAll(method) : List.of(),
              new ArrayList<>(),
              new ArrayList<>());
      if (withCode) {
        method.code().ifPresent(code -> code.forEach(element -> collectInstruction(element, body)));
      }
      methods.add(body);
    }
    return new ClassSummary(
        owner,
        getSupertypeNames(model),
        model.findAttribute(Attributes.signature()).isPresent(),
        Annotation.readAll(model),
        methods);
  }

  /** Returns the superclass, then the interfaces. */
  static List<String> readSupertypes(byte[] bytes) {
    return getSupertypeNames(parse(bytes));
  }

  Optional<Body> findBody(Call call) {
    return methods.stream()
        .filter(body ->
            body.method.name.equals(call.name) && body.method.descriptor.equals(call.descriptor))
        .findFirst();
  }

  private static void collectInstruction(CodeElement element, Body body) {
    switch (element) {
      case InvokeInstruction invoke -> body.calls.add(Call.of(invoke.method()));
      case InvokeDynamicInstruction invoke ->
          invoke
              .invokedynamic()
              .bootstrap()
              .arguments()
              .forEach(argument -> collectConstant(argument, body));
      case ConstantInstruction.LoadConstantInstruction load ->
          collectConstant(load.constantEntry(), body);
      default -> {}
    }
  }

  private static void collectConstant(LoadableConstantEntry constant, Body body) {
    if (constant instanceof StringEntry text) {
      body.strings.add(text.stringValue());
    } else if (constant instanceof MethodHandleEntry handle
        && handle.reference().type().charAt(0) == '(') {
      body.calls.add(Call.of(handle.reference()));
    }
  }

  private static List<String> getSupertypeNames(ClassModel model) {
    return Stream.concat(model.superclass().stream(), model.interfaces().stream())
        .map(ClassSummary::toBinaryName)
        .toList();
  }

  private static String toBinaryName(ClassEntry type) {
    return type.asInternalName().replace('/', '.');
  }
}
