package io.inorder.it.clients;

import static io.inorder.it.clients.ClientRun.EVENT_COUNT;
import static io.inorder.it.clients.ClientRun.createJvm;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs real clients without the agent, then with their recipe and the default delivery. */
@Order(1)
class ClientRecipesIT {
  private static final int MESSAGE_COUNT = 150;

  @TempDir Path directory;

  @Test
  void ordersThreeDaoInstances() {
    assertOrderedOnlyWith("dao-instances", EVENT_COUNT, each -> createJvm(each, "DaoInstancesApp"));
  }

  @Test
  void ordersLog4jJdbcAppender() {
    assertOrderedOnlyWith(
        "log4j-jdbc",
        EVENT_COUNT,
        each ->
            createJvm(each, "Log4jJdbcApp")
                .property("log4j2.configurationFile", "log4j2-jdbc.xml"));
  }

  @Test
  @Tag("postgres")
  void ordersR2dbcWriterThatReturnsMono() {
    assertR2dbcOrderedOnlyWith("r2dbc-mono", "Mono");
  }

  @Test
  @Tag("postgres")
  void ordersR2dbcWriterThatReturnsFlux() {
    assertR2dbcOrderedOnlyWith("r2dbc-flux", "Flux");
  }

  @Test
  @Tag("mongodb")
  void ordersInsertManyOnNewCollectionObjects(@TempDir Path serverDirectory) throws IOException {
    try (ServerProcesses server = new ServerProcesses(serverDirectory)) {
      String address = server.startMongoDb();
      assertOrderedOnlyWith(
          "mongodb",
          EVENT_COUNT,
          each -> createJvm(each, "MongoApp").args(address, each.getFileName().toString()));
    }
  }

  @Test
  @Tag("rabbitmq")
  void ordersListenersWithManualAcknowledgments(@TempDir Path serverDirectory) throws IOException {
    try (ServerProcesses server = new ServerProcesses(serverDirectory)) {
      String address = server.startRabbitMq();
      assertOrderedOnlyWith(
          "rabbitmq",
          MESSAGE_COUNT,
          each -> createJvm(each, "RabbitApp").args(address, each.getFileName().toString()));
    }
  }

  private void assertR2dbcOrderedOnlyWith(String recipe, String returnType) {
    assertOrderedOnlyWith(
        recipe,
        EVENT_COUNT,
        each -> createJvm(each, "R2dbcApp").args(createR2dbcDatabase(), returnType));
  }

  private static String createR2dbcDatabase() {
    URI uri = URI.create(Database.POSTGRES.createDatabase().substring("jdbc:".length()));
    return "r2dbc:pool:postgresql://" + Postgres.USER + "@" + uri.getAuthority() + uri.getPath();
  }

  private void assertOrderedOnlyWith(
      String recipe, int eventCount, Function<Path, JvmBuilder> jvms) {
    var runs = ClientRun.compareRuns(directory, ProjectPaths.readRecipe(recipe), jvms);

    ClientRun withoutAgent = runs.withoutAgent();
    withoutAgent.assertComplete(eventCount, "events");
    withoutAgent.assertDisordered("events");

    ClientRun withAgent = runs.withAgent();
    withAgent.assertComplete(eventCount, "events");
    withAgent.assertOrdered("events");
    withAgent.assertStatusMatchesRows("events", eventCount, "events");
  }
}
