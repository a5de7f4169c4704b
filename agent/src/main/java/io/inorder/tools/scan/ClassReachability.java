package io.inorder.tools.scan;

import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.classfile.instruction.ConstantInstruction.LoadConstantInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Determines which library classes the application may load. It overestimates: the roots are its
 * own classes, the classes named in any resource and those that a component scan may find, and
 * every class name in a constant pool is a reference. The exception is {@code X.class.getName()} in
 * a library, which mostly serves a comparison: it leads to the classes that X uses, but not to X.
 */
final class ClassReachability {
  private static final Pattern CLASS_NAME = Pattern.compile("[\\w$]++(?:\\.[\\w$]++)++");
  private static final Pattern DESCRIPTOR = Pattern.compile("L([\\w/$]++)[;<]");
  private static final Pattern COMPONENT_ANNOTATION =
      Pattern.compile(
          ".*\\.(Component|Service|Repository|Mapper|(Rest)?Controller|Configuration|Named|Singleton|Stateless|\\w+Scoped|Plugin)");

  private final ApplicationClasses application;
  private final Set<String> reachable = new HashSet<>();
  private final Set<String> enqueued = new HashSet<>();
  private final Deque<String> pending = new ArrayDeque<>();
  private boolean hasAllRoots;

  ClassReachability(ApplicationClasses application) {
    this.application = application;
    application.getClassNames().stream()
        .filter(application.getOwnCode()::contains)
        .forEach(this::addClass);
  }

  /** Reads only as many classes as the result requires. */
  boolean isReachable(String className) {
    if (!searchFor(className) && !hasAllRoots) {
      hasAllRoots = true;
      application.forEachResource(
          _ -> true,
          text -> CLASS_NAME.matcher(text).results().forEach(name -> addClass(name.group())));
      application.getClassNames().stream()
          .filter(name -> !reachable.contains(name) && isComponent(name))
          .forEach(this::addClass);
    }
    return searchFor(className);
  }

  private boolean searchFor(String className) {
    while (!reachable.contains(className) && !pending.isEmpty()) {
      application.reportProgress(
          "Followed the references of " + (enqueued.size() - pending.size()) + " classes");
      String referrer = pending.pop();
      application
          .parseClass(referrer, bytes -> readReferences(ClassSummary.parse(bytes)))
          .orElse(Map.of())
          .forEach((name, isUsed) -> {
            if ((isUsed || application.getOwnCode().contains(referrer))
                && !(referrer + "$").startsWith(name + "$")) {
              addClass(name);
            } else {
              enqueueClass(name);
            }
          });
    }
    return reachable.contains(className);
  }

  private boolean isComponent(String className) {
    return application
        .parseClass(className, bytes -> ClassSummary.Annotation.readAll(ClassSummary.parse(bytes)))
        .orElse(List.of())
        .stream()
        .anyMatch(annotation -> COMPONENT_ANNOTATION.matcher(annotation.type()).matches());
  }

  private void addClass(String name) {
    if (enqueueClass(name)) {
      reachable.add(name);
    }
  }

  /** Returns false if the application has no class {@code name}. */
  private boolean enqueueClass(String name) {
    boolean exists = application.getClassNames().contains(name);
    if (exists && enqueued.add(name)) {
      pending.add(name);
    }
    return exists;
  }

  /**
   * Returns the possible class names in {@code model}, each with whether more than its name is
   * used.
   */
  private static Map<String, Boolean> readReferences(ClassModel model) {
    Map<String, Boolean> references = new HashMap<>();
    Set<String> memberOwners = new HashSet<>();
    for (PoolEntry entry : model.constantPool()) {
      if (entry instanceof MemberRefEntry member) {
        memberOwners.add(member.owner().asInternalName());
      } else if (entry instanceof Utf8Entry utf8) {
        String text = utf8.stringValue();
        if (text.indexOf(';') < 0) {
          references.put(text.replace('/', '.'), true);
        } else {
          DESCRIPTOR
              .matcher(text)
              .results()
              .forEach(type -> references.put(type.group(1).replace('/', '.'), true));
        }
      }
    }
    if (memberOwners.contains("java/lang/Class")) {
      findNameLiterals(model)
          .filter(name -> !memberOwners.contains(name))
          .forEach(name -> references.put(name.replace('/', '.'), false));
    }
    return references;
  }

  /** Returns the internal name of each X in {@code X.class.getName()}. */
  private static Stream<String> findNameLiterals(ClassModel model) {
    return model.methods().stream()
        .flatMap(method -> method.code().stream())
        .flatMap(CodeModel::elementStream)
        .gather(Gatherers.windowSliding(2))
        .flatMap(pair ->
            pair.getFirst() instanceof LoadConstantInstruction load
                    && load.constantEntry() instanceof ClassEntry type
                    && pair.getLast() instanceof InvokeInstruction invoke
                    && invoke.name().equalsString("getName")
                ? Stream.of(type.asInternalName())
                : Stream.empty());
  }
}
