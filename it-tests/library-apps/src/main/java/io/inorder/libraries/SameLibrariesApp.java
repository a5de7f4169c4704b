package io.inorder.libraries;

import static net.bytebuddy.matcher.ElementMatchers.named;

import ch.qos.logback.classic.LoggerContext;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.MethodDelegation;
import org.slf4j.LoggerFactory;

/** Bundles its own Byte Buddy, which generates its writer, and SLF4J, which stores the records. */
public final class SameLibrariesApp {
  /** The record type. */
  public record Job(int id, long startedAt) {}

  /** The writer, which only a generated class implements. */
  public interface Store {
    void write(List<Job> jobs);
  }

  /** The delegate of the generated class. */
  public static final class LogStore {
    private LogStore() {}

    public static void write(List<Job> jobs) {
      jobs.forEach(
          job -> LoggerFactory.getLogger("jobs").info("job-{} at {}", job.id, job.startedAt));
    }
  }

  private SameLibrariesApp() {}

  public static void main(String[] args) throws Exception {
    System.out.println(
        "Byte Buddy from " + ByteBuddy.class.getProtectionDomain().getCodeSource().getLocation());
    Store store =
        new ByteBuddy()
            .subclass(Store.class)
            .method(named("write"))
            .intercept(MethodDelegation.to(LogStore.class))
            .make()
            .load(Store.class.getClassLoader())
            .getLoaded()
            .getConstructor()
            .newInstance();
    LoggerContext logging = (LoggerContext) LoggerFactory.getILoggerFactory();
    Runtime.getRuntime().addShutdownHook(new Thread(logging::stop));
    LoadGenerator.emitRecords(id -> {
      Job job = new Job(id, System.currentTimeMillis());
      LoadGenerator.sleepRandomly();
      store.write(List.of(job));
    });
  }
}
