package io.inorder;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.inorder.config.Durability;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.Clock;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Lowest first: a layer may use only those before it. A trailing ".." includes subpackages. */
  private static final List<String> LAYERS =
      List.of(
          "jvm",
          "log",
          "order",
          "config",
          "passthrough",
          "record",
          "sequence",
          "metrics",
          "instrument",
          "source",
          "delivery",
          "delivery.scheduler",
          "delivery.synchronous",
          "delivery.deferred.journal",
          "delivery.deferred.buffer",
          "delivery.deferred",
          "intercept.method.async",
          "intercept.method.codec",
          "intercept.method.eligibility",
          "intercept.method",
          "intercept.jdbc..",
          "source.kafka..",
          "runtime",
          "tools.measure",
          "tools.scan",
          "tools.suggest",
          "tools.report",
          "tools.cli",
          "boot");

  private static final JavaClasses AGENT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.inorder");

  private static String[] qualifyNames(List<String> layers) {
    return layers.stream().map(layer -> "io.inorder." + layer).toArray(String[]::new);
  }

  @Test
  void everyClassBelongsToALayer() {
    classes().should().resideInAnyPackage(qualifyNames(LAYERS)).check(AGENT);
  }

  @Test
  void layersDependOnlyOnLowerLayers() {
    for (int i = 1; i < LAYERS.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(qualifyNames(LAYERS.subList(0, i)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(qualifyNames(LAYERS.subList(i, i + 1)))
          .check(AGENT);
    }
  }

  @Test
  void deliveryIsIndependentOfJavaMethods() {
    noClasses()
        .that()
        .resideInAPackage("io.inorder.delivery..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Method.class, MethodHandle.class)
        .check(AGENT);
  }

  @Test
  void deliveryAndInterceptionNameNoBroker() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.inorder.delivery..",
            "io.inorder.intercept..",
            "io.inorder.order",
            "io.inorder.source")
        .should()
        .accessField(PipelineKeys.class, "KAFKA_TOPICS")
        .orShould()
        .accessField(Durability.class, "KAFKA")
        .check(AGENT);
  }

  @Test
  void orderAndBufferUseNoThreadsFilesOrSystemClock() {
    noClasses()
        .that()
        .resideInAnyPackage("io.inorder.order", "io.inorder.delivery.deferred.buffer")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.util.concurrent..", "java.nio.file..", "java.nio.channels..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Clock.class)
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(AGENT);
  }

  /** Only that package is loaded by a class loader that sees the application's Kafka client. */
  @Test
  void onlyTheKafkaClientAdapterUsesKafkaTypes() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.inorder.source.kafka.client..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(AGENT);
  }
}
