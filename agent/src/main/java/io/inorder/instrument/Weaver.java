package io.inorder.instrument;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.TypeInitializer;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.auxiliary.AuxiliaryType;
import net.bytebuddy.implementation.bytecode.constant.IntegerConstant;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.pool.TypePool;
import net.bytebuddy.utility.AsmClassReader;
import org.jspecify.annotations.Nullable;

/**
 * Inlines advice into method bodies and changes nothing else, so that loaded classes can be
 * retransformed. Byte Buddy is not initialized until this class is first used.
 *
 * <p>Methods are described from their descriptors alone. That avoids a type pool's start-up time,
 * and works for generated classes, whose referenced types may have no class file.
 */
final class Weaver {
  private static final Map<Class<?>, Advice> ADVICE = new ConcurrentHashMap<>();

  /** One piece of advice for one method. */
  record Weave(InstrumentationRule rule, MethodMatcher.Match match) {}

  private Weaver() {}

  static boolean supportsVersion(byte[] classFile) {
    return ClassHeader.readMajorVersion(classFile) <= ClassFileVersion.latest().getMajorVersion();
  }

  /** Synchronized, because concurrent initialization of Byte Buddy's classes can deadlock. */
  static synchronized byte[] weaveClass(String className, byte[] classFile, List<Weave> weaves) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    TypeDescription type = new NamedType(className);
    ClassFileVersion version = ClassFileVersion.ofClassFile(classFile);
    Implementation.Context context =
        Implementation.Context.Disabled.Factory.INSTANCE.make(
            type,
            new AuxiliaryType.NamingStrategy.Suffixing("unused"),
            TypeInitializer.None.INSTANCE,
            version,
            version,
            version.isAtLeast(ClassFileVersion.JAVA_V6)
                ? Implementation.Context.FrameGeneration.GENERATE
                : Implementation.Context.FrameGeneration.DISABLED);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String generics, String[] exceptions) {
            MethodVisitor code = super.visitMethod(access, name, descriptor, generics, exceptions);
            for (Weave weave : weaves) {
              MethodHeader method = weave.match().method();
              if (method.name().equals(name) && method.descriptor().equals(descriptor)) {
                int handlerIndex = weave.rule().getHandlerIndex(className, weave.match());
                code =
                    ADVICE
                        .computeIfAbsent(weave.rule().getAdvice(), Weaver::resolveAdvice)
                        .wrap(
                            type,
                            new IndexedMethod(type, method, handlerIndex),
                            code,
                            context,
                            TypePool.Empty.INSTANCE,
                            0,
                            0);
              }
            }
            return code;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static Advice resolveAdvice(Class<?> advice) {
    Advice.OffsetMapping indexMapping =
        (type, method, assigner, arguments, sort) ->
            new Advice.OffsetMapping.Target.ForStackManipulation(
                IntegerConstant.forValue(((IndexedMethod) method).handlerIndex));
    try {
      return Advice.withCustomMapping()
          .with(AsmClassReader.Factory.Default.ASM_ONLY)
          .bind(Advices.HandlerIndex.class, indexMapping)
          .to(
              advice,
              ClassFileLocator.Simple.of(
                  advice.getName(), AdviceHandlerRegistry.readRemappedClassFile(advice)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static TypeDescription.Generic describeType(Type type) {
    TypeDescription described =
        switch (type.getSort()) {
          case Type.ARRAY ->
              TypeDescription.ArrayProjection.of(
                  describeType(type.getElementType()).asErasure(), type.getDimensions());
          case Type.OBJECT -> new NamedType(type.getClassName());
          default ->
              TypeDescription.ForLoadedType.of(
                  MethodType.fromMethodDescriptorString("()" + type.getDescriptor(), null)
                      .returnType());
        };
    return described.asGenericType();
  }

  private static List<TypeDescription.Generic> describeType(Type[] types) {
    List<TypeDescription.Generic> described = new ArrayList<>();
    for (Type type : types) {
      described.add(describeType(type));
    }
    return described;
  }

  /** A class of which only the name is known, which suffices for widening to Object and casting. */
  private static final class NamedType extends TypeDescription.Latent {
    NamedType(String name) {
      super(
          name, Opcodes.ACC_PUBLIC, TypeDescription.ForLoadedType.of(Object.class).asGenericType());
    }

    @Override
    public @Nullable TypeDescription getDeclaringType() {
      return null;
    }
  }

  /** A method description that passes its handler's index to the advice. */
  private static final class IndexedMethod extends MethodDescription.Latent {
    private final int handlerIndex;

    IndexedMethod(TypeDescription type, MethodHeader method, int handlerIndex) {
      super(
          type,
          new MethodDescription.Token(
              method.name(),
              method.access(),
              describeType(Type.getReturnType(method.descriptor())),
              describeType(Type.getArgumentTypes(method.descriptor()))));
      this.handlerIndex = handlerIndex;
    }
  }
}
