package io.inorder.instrument;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.jvm.ModuleAccess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applies the advice to real libraries, since a VerifyError would stop the application. */
class WeaverTest {
  /** Java 5 bytecode, without stack map frames; and Java 17 bytecode. */
  @ParameterizedTest
  @ValueSource(classes = {picocli.CommandLine.class, de.siegmar.fastcsv.reader.CsvReader.class})
  void everyMethodOfALibraryTakesEveryAdviceAndStillVerifies(Class<?> library) throws Exception {
    ModuleAccess.setInstrumentation(ByteBuddyAgent.install());
    List<String> classNames;
    try (JarFile jar =
        new JarFile(
            new File(library.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      classNames =
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class") && !name.contains("-"))
              .map(name -> Types.toBinaryName(name.substring(0, name.lastIndexOf('.'))))
              .toList();
    }
    WeavingLoader loader = new WeavingLoader();

    for (String name : classNames) {
      // Asking for methods links the class, which verifies it.
      assertThat(loader.loadClass(name).getMethods()).isNotNull();
    }

    assertThat(loader.weaveCount).isGreaterThan(classNames.size());
  }

  private static final class WeavingLoader extends ClassLoader {
    private int weaveCount;

    WeavingLoader() {
      super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) {
      try {
        byte[] original =
            ClassHeaders.readClassFile(getSystemClassLoader(), name.replace('.', '/'));
        List<Weaver.Weave> weaves = new ArrayList<>();
        for (MethodHeader method : ClassHeader.read(original).methods()) {
          for (Class<?> advice : selectAdvice(method)) {
            InstrumentationRule rule =
                InstrumentationRule.createBuiltIn(
                    "test", MethodMatcher.inClass(name), advice, (self, args) -> null);
            weaves.add(new Weaver.Weave(rule, new MethodMatcher.Match(method, false)));
          }
        }
        weaveCount += weaves.size();
        byte[] bytes = Weaver.weaveClass(name, original, weaves);
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private static List<Class<?>> selectAdvice(MethodHeader method) {
      if (!method.hasOwnBody() || method.name().equals("<clinit>")) {
        return List.of();
      }
      return method.name().equals("<init>")
          ? List.of(Advices.Construct.class)
          : List.of(Advices.Intercept.class, Advices.Around.class, Advices.ProbeAdvice.class);
    }
  }
}
