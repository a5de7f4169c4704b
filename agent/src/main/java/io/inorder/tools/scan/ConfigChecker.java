package io.inorder.tools.scan;

import static io.inorder.config.PipelineKeys.CARRY;
import static io.inorder.config.PipelineKeys.DRAIN_ON;
import static io.inorder.config.PipelineKeys.ENQUEUE;
import static io.inorder.config.PipelineKeys.ID;
import static io.inorder.config.PipelineKeys.IGNORE_CONTEXT;
import static io.inorder.config.PipelineKeys.KEY;
import static io.inorder.config.PipelineKeys.LATE_WRITER;
import static io.inorder.config.PipelineKeys.RECORDS;
import static io.inorder.config.PipelineKeys.RESULT;
import static io.inorder.config.PipelineKeys.SUCCESS;
import static io.inorder.config.PipelineKeys.TIMESTAMP;
import static io.inorder.config.PipelineKeys.WRITER;
import static io.inorder.tools.scan.TypeMembers.getElementType;
import static io.inorder.tools.scan.TypeMembers.getTypeName;

import io.inorder.config.Config;
import io.inorder.config.ConfigKey;
import io.inorder.config.MemberRef;
import io.inorder.config.MethodRef;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.config.ResultSpec;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.record.RecordPath;
import io.inorder.tools.scan.CheckResult.Verdict;
import io.inorder.tools.scan.MemberResolver.NotFoundException;
import java.lang.reflect.GenericSignatureFormatError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.bytebuddy.description.type.TypeDescription.Generic;

/**
 * Validates a configuration against class files, with the agent's rules for signatures and
 * collections. It cannot check run-time conditions (transactions, thread-locals, results).
 */
public final class ConfigChecker {
  private interface Check<T> {
    void run(T value) throws NotFoundException;
  }

  /** A parameter that may contain the records, and the resolution of {@code timestamp} on them. */
  private record RecordParameter(
      Generic record, Optional<Generic> container, PathResolution time) {}

  private final ApplicationClasses application;
  private final MemberResolver resolver;
  private final PipelineConfig pipeline;

  private final Set<CheckResult> results = new LinkedHashSet<>();

  private ConfigChecker(ApplicationClasses application, PipelineConfig pipeline) {
    this.application = application;
    this.pipeline = pipeline;
    resolver = new MemberResolver(application);
  }

  /** A pipeline whose mode is not {@code sort} is checked as if it were {@code order}. */
  public static List<CheckResult> check(ApplicationClasses application, Config config) {
    return config.getPipelines().stream()
        .flatMap(pipeline -> new ConfigChecker(application, pipeline).run().stream())
        .toList();
  }

  private Set<CheckResult> run() {
    checkIfSet(WRITER, method -> checkWriters(resolver.resolveMethods(method)));
    checkEach(ENQUEUE, method -> checkEnqueues(resolver.resolveMethods(method)));
    checkIfSet(LATE_WRITER, method -> checkLateWriter(resolver.resolveMethods(method)));
    checkEach(
        DRAIN_ON,
        method -> resolver.resolveMethods(method).forEach(found -> addMatch(DRAIN_ON, found)));
    checkEach(CARRY, this::checkCarry);
    checkEach(
        IGNORE_CONTEXT,
        name ->
            addResult(
                IGNORE_CONTEXT, Verdict.OK, "matches " + resolver.resolveType(name).getName()));
    checkIfSet(RESULT, this::checkResult);
    return results;
  }

  private <T> void checkIfSet(ConfigKey<Optional<T>> key, Check<T> check) {
    pipeline.get(key).ifPresent(value -> check(key, value, check));
  }

  private <T> void checkEach(ConfigKey<List<T>> key, Check<T> check) {
    pipeline.get(key).forEach(value -> check(key, value, check));
  }

  private <T> void check(ConfigKey<?> key, T value, Check<T> check) {
    try {
      check.run(value);
    } catch (NotFoundException e) {
      addResult(key, Verdict.WRONG, String.valueOf(e.getMessage()));
    } catch (IllegalStateException | GenericSignatureFormatError absent) {
      addResult(
          key,
          Verdict.UNKNOWN,
          "a class that it depends on is absent or malformed (" + absent + ")");
    }
  }

  private void checkWriters(List<ResolvedMethod> overloads) {
    ResolvedMethod first = overloads.getFirst();
    if (!application.hasEntryPoint() || overloads.stream().anyMatch(this::isReachable)) {
      overloads.forEach(this::checkWriter);
    } else if (application.getOwnCode().contains(first.owner().getName())) {
      addResult(
          WRITER,
          Verdict.UNREACHABLE,
          "the application never calls "
              + first
              + "; the scan command lists the writers that it calls");
    } else {
      addResult(
          WRITER,
          Verdict.UNREACHABLE,
          "no reachable class or configuration file refers to "
              + first.owner().getName()
              + "; if an external configuration file does, add its directory to the jars");
    }
  }

  /**
   * A library may call its own methods in many ways, so for those it suffices that the class is
   * used.
   */
  private boolean isReachable(ResolvedMethod writer) {
    return application
            .getOwnCode()
            .contains(writer.method().getDeclaringType().asErasure().getName())
        ? application.getMethodReachability().isCalled(writer)
        : application.getClassReachability().isReachable(writer.owner().getName());
  }

  private void checkWriter(ResolvedMethod writer) {
    List<PathResolution> wrappers =
        pipeline.get(RECORDS).map(path -> resolveRecordsPath(writer, path)).orElse(List.of());
    Optional<RecordParameter> parameter =
        pipeline.get(RECORDS).isEmpty()
            ? findRecordParameter(writer.method().getParameters().asTypeList())
            : findRecordParameter(
                wrappers.stream()
                    .filter(found -> found.verdict() == Verdict.OK)
                    .map(PathResolution::type)
                    .toList());
    Optional<PassThroughCause> refusal =
        writer.findViolation(pipeline, parameter.flatMap(RecordParameter::container));
    if (refusal.isPresent()) {
      addResult(WRITER, Verdict.REFUSED, writer + ": " + refusal.get().explanation());
    } else {
      addMatch(WRITER, writer);
    }
    wrappers.stream()
        .min(Comparator.comparing(PathResolution::verdict))
        .ifPresent(found -> addResult(RECORDS, found));
    parameter.ifPresent(found -> checkRecords(writer, found));
    pipeline.get(SUCCESS).ifPresent(path -> checkSuccess(writer, path));
  }

  private void checkSuccess(ResolvedMethod writer, String path) {
    PathResolution found = PathResolution.of(application, writer.method().getReturnType(), path);
    boolean isBoolean = found.type().asErasure().asUnboxed().represents(boolean.class);
    addResult(SUCCESS, found.requireType(isBoolean, "a boolean"));
  }

  private List<PathResolution> resolveRecordsPath(ResolvedMethod writer, String path) {
    return writer.method().getParameters().asTypeList().stream()
        .filter(type -> !type.isPrimitive() && !getTypeName(type).equals(String.class.getName()))
        .map(type -> PathResolution.of(application, type, path))
        .map(found ->
            found.requireType(getElementType(found.type()).isPresent(), "a collection or an array"))
        .toList();
  }

  private void checkRecords(ResolvedMethod writer, RecordParameter parameter) {
    Optional<String> wrapper =
        parameter.time.verdict().isFailure() && pipeline.get(RECORDS).isEmpty()
            ? BatchParameter.of(writer.method(), new TimestampPathFinder())
                .flatMap(BatchParameter::path)
            : Optional.empty();
    addResult(
        TIMESTAMP,
        parameter.time.verdict(),
        parameter.time.explanation()
            + wrapper
                .map(path ->
                    ". It looks like a wrapper: set "
                        + pipeline.getFullName(RECORDS)
                        + " = "
                        + path)
                .orElse(""));
    for (ConfigKey<Optional<String>> key : List.of(ID, KEY)) {
      pipeline
          .get(key)
          .ifPresent(
              path -> addResult(key, PathResolution.of(application, parameter.record, path)));
    }
  }

  /** Returns the parameter on which {@code timestamp} resolves best; strings rank last. */
  private Optional<RecordParameter> findRecordParameter(List<Generic> types) {
    List<RecordParameter> parameters = new ArrayList<>();
    pipeline
        .get(TIMESTAMP)
        .ifPresent(timestamp -> {
          for (Generic type : types) {
            Optional<Generic> element = getElementType(type);
            Generic record = element.orElse(type);
            PathResolution time =
                PathResolution.of(application, record, toRecordPath(timestamp, record));
            parameters.add(
                new RecordParameter(
                    record,
                    element.map(_ -> TypeMembers.getUpperBound(type)),
                    time.requireType(
                        TimestampPathFinder.mayBeTime(time.type()), "a number, a date or text")));
          }
        });
    return parameters.stream()
        .filter(parameter -> !parameter.record.isPrimitive())
        .min(
            Comparator.comparing((RecordParameter parameter) ->
                    getTypeName(parameter.record).equals(String.class.getName()))
                .thenComparing(parameter -> parameter.time.verdict())
                .thenComparing(parameter -> parameter.container.isEmpty()));
  }

  /**
   * In a {@code table} pipeline, {@code timestamp} is a column, which by default matches a property
   * loosely.
   */
  private String toRecordPath(String timestamp, Generic record) {
    if (pipeline.get(PipelineKeys.TABLE).isEmpty()) {
      return timestamp;
    }
    return pipeline
        .get(PipelineKeys.ENQUEUE_TIMESTAMP)
        .or(() ->
            new TypeProperties(record)
                .getNames().stream()
                    .filter(name -> RecordPath.matchesColumn(name, timestamp))
                    .findFirst())
        .orElse(timestamp);
  }

  /** One overload that takes a record is enough, since the agent ignores calls without one. */
  private void checkEnqueues(List<ResolvedMethod> enqueues) {
    if (pipeline.get(TIMESTAMP).isEmpty()) {
      enqueues.forEach(enqueue -> addMatch(ENQUEUE, enqueue));
      return;
    }
    List<ResolvedMethod> withTimestamp =
        enqueues.stream()
            .filter(enqueue ->
                resolveTimestamp(enqueue).filter(time -> !time.verdict().isFailure()).isPresent())
            .toList();
    withTimestamp.forEach(enqueue -> addMatch(ENQUEUE, enqueue));
    if (withTimestamp.isEmpty()) {
      ResolvedMethod first = enqueues.getFirst();
      addResult(
          ENQUEUE,
          Verdict.WRONG,
          first
              + " takes no record with that timestamp"
              + resolveTimestamp(first).map(time -> ": " + time.explanation()).orElse(""));
    }
  }

  private Optional<PathResolution> resolveTimestamp(ResolvedMethod method) {
    return findRecordParameter(method.method().getParameters().asTypeList())
        .map(RecordParameter::time);
  }

  private void checkLateWriter(List<ResolvedMethod> lateWriters) throws NotFoundException {
    MethodRef writer =
        pipeline
            .get(WRITER)
            .orElseThrow(() ->
                new NotFoundException(
                    "late-writer requires a writer; also set " + pipeline.getFullName(WRITER)));
    List<List<String>> expectedSignatures =
        application.findType(writer.type()).stream()
            .flatMap(type -> ResolvedMethod.findMatching(writer, type).stream())
            .map(ResolvedMethod::getParameterTypes)
            .toList();
    Optional<ResolvedMethod> compatible =
        lateWriters.stream()
            .filter(late ->
                expectedSignatures.contains(late.getParameterTypes()) || late.takesOnlyAList())
            .findFirst();
    if (compatible.isPresent()) {
      addMatch(LATE_WRITER, compatible.get());
    } else if (!expectedSignatures.isEmpty()) {
      addResult(
          LATE_WRITER,
          Verdict.WRONG,
          lateWriters.getFirst() + " must take the writer's arguments, or just a list");
    }
  }

  private void checkCarry(MemberRef member) throws NotFoundException {
    Generic type = resolver.resolveStaticField(member).getType();
    if (!TypeMembers.isSubtype(type, ThreadLocal.class)) {
      throw new NotFoundException(member + " is a " + getTypeName(type) + "; name a ThreadLocal");
    }
    addResult(CARRY, Verdict.OK, "matches " + member);
  }

  private void checkResult(ResultSpec result) throws NotFoundException {
    if (result instanceof ResultSpec.Constant constant) {
      addResult(
          RESULT,
          Verdict.OK,
          "a "
              + getTypeName(resolver.resolveStaticField(constant.field()).getType())
              + " from "
              + constant.field());
    } else if (result instanceof ResultSpec.Factory factory) {
      ResolvedMethod found =
          resolver
              .resolveMethods(
                  new MethodRef(
                      factory.method().type(), factory.method().name(), Optional.of(List.of())))
              .getFirst();
      if (!found.method().isStatic()) {
        throw new NotFoundException(
            found + " is not static; name a static method without parameters");
      }
      addResult(
          RESULT,
          Verdict.OK,
          "a " + getTypeName(found.method().getReturnType()) + " from " + found);
    }
  }

  private void addMatch(ConfigKey<?> key, ResolvedMethod signature) {
    if (!signature.method().isAbstract()) {
      addResult(key, Verdict.OK, "matches " + signature);
      return;
    }
    Optional<String> implementation =
        application.findAllSubtypes(signature.owner().getName()).stream()
            .filter(
                name -> application.findType(name).filter(type -> !type.isAbstract()).isPresent())
            .findFirst();
    addResult(
        key,
        implementation.isPresent() ? Verdict.OK : Verdict.UNKNOWN,
        "matches "
            + signature
            + implementation
                .map(name -> ", as in " + name)
                .orElse(
                    ", which no class in these jars implements; a proxy is intercepted, a lambda is not"));
  }

  private void addResult(ConfigKey<?> key, PathResolution resolution) {
    addResult(key, resolution.verdict(), resolution.explanation());
  }

  private void addResult(ConfigKey<?> key, Verdict verdict, String message) {
    results.add(new CheckResult(pipeline.getFullName(key), verdict, message));
  }
}
