package io.inorder.tools.scan;

import io.inorder.config.NameSuggester;
import io.inorder.tools.scan.ClassSummary.Annotation;
import io.inorder.tools.scan.SqlText.Column;
import java.lang.classfile.ClassModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.description.type.TypeDefinition;
import net.bytebuddy.description.type.TypeDescription;

/** The table and the inserted columns of a JPA, MyBatis-Plus or Spring Data JDBC entity. */
record EntityMapping(String table, List<Column> columns) {
  private static final String JPA = "(jakarta|javax)\\.persistence\\.";
  private static final String MYBATIS_PLUS = "com\\.baomidou\\.mybatisplus\\.annotation\\.";
  private static final String SPRING_DATA =
      "org\\.springframework\\.data\\.relational\\.core\\.mapping\\.";

  private static final Pattern JPA_ENTITY = Pattern.compile(JPA + "Entity");
  private static final Pattern TABLE =
      Pattern.compile(JPA + "Table|" + MYBATIS_PLUS + "TableName|" + SPRING_DATA + "Table");
  private static final Pattern COLUMN =
      Pattern.compile(JPA + "Column|" + MYBATIS_PLUS + "TableField|" + SPRING_DATA + "Column");
  private static final Pattern NOT_INSERTED =
      Pattern.compile(".*\\.(Transient|ReadOnlyProperty|Formula)");

  /** Returns empty if {@code summary} is not an entity with a table of its own. */
  static Optional<EntityMapping> of(ApplicationClasses application, ClassSummary summary) {
    Optional<Annotation> entity = findAnnotation(summary.annotations(), JPA_ENTITY);
    Optional<Annotation> table = findAnnotation(summary.annotations(), TABLE);
    Optional<TypeDescription> type = application.findType(summary.name());
    if (type.isEmpty()
        || (table.isEmpty() && (entity.isEmpty() || extendsEntity(application, type.get())))) {
      return Optional.empty();
    }
    // Spring Data R2DBC shares the annotation with Spring Data JDBC.
    if (table.filter(found -> found.type().startsWith("org.springframework")).isPresent()
        && application
            .getClassNames()
            .contains("org.springframework.data.r2dbc.core.R2dbcEntityTemplate")) {
      return Optional.empty();
    }
    // Hibernate keeps names as they are, except under Spring Boot, which converts explicit ones
    // too.
    boolean isJpa = entity.isPresent();
    boolean usesSnakeCase =
        !isJpa
            || application.getClassNames().contains("org.springframework.boot.SpringApplication");
    NamingStrategy naming = new NamingStrategy(usesSnakeCase, isJpa && usesSnakeCase);
    String name =
        naming.toPhysicalName(
            table,
            entity
                .map(found -> found.values().get("name"))
                .orElse(NameSuggester.getSimpleName(summary.name())));
    return Optional.of(
        new EntityMapping(
            table
                .map(found -> found.values().get("schema"))
                .map(schema -> schema + "." + name)
                .orElse(name),
            findColumns(application, type.get(), naming)));
  }

  private record NamingStrategy(boolean convertsImplicitNames, boolean convertsExplicitNames) {
    String toPhysicalName(Optional<Annotation> annotation, String implicitName) {
      Optional<String> explicitName =
          annotation.map(found -> found.values().getOrDefault("name", found.values().get("value")));
      String name = SqlText.unquoteName(explicitName.orElse(implicitName));
      return (explicitName.isPresent() ? convertsExplicitNames : convertsImplicitNames)
          ? name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_").toLowerCase(Locale.ROOT)
          : name;
    }
  }

  private static List<Column> findColumns(
      ApplicationClasses application, TypeDescription type, NamingStrategy naming) {
    Map<String, List<Annotation>> annotationsByMember = new HashMap<>();
    for (TypeDefinition supertype : TypeMembers.getHierarchy(type)) {
      application
          .parseClass(
              TypeMembers.getTypeName(supertype),
              bytes -> readMemberAnnotations(ClassSummary.parse(bytes)))
          .ifPresent(members -> members.forEach(annotationsByMember::putIfAbsent));
    }
    List<Column> columns = new ArrayList<>();
    for (FieldDescription field : TypeMembers.getFields(type)) {
      List<Annotation> annotations =
          Stream.of(field.getName(), "get" + field.getName())
              .flatMap(member ->
                  annotationsByMember
                      .getOrDefault(member.toLowerCase(Locale.ROOT), List.of())
                      .stream())
              .toList();
      if (!field.isStatic()
          && !field.isTransient()
          && annotations.stream().noneMatch(EntityMapping::excludesFromInsert)) {
        columns.add(
            new Column(
                naming.toPhysicalName(findAnnotation(annotations, COLUMN), field.getName()),
                TimestampPathFinder.toSqlType(field.getType())));
      }
    }
    return columns;
  }

  /** Returns the annotations of the fields and methods that have any, by lower-case name. */
  private static Map<String, List<Annotation>> readMemberAnnotations(ClassModel model) {
    Map<String, List<Annotation>> annotations = new HashMap<>();
    model
        .methods()
        .forEach(method ->
            annotations.put(
                method.methodName().stringValue().toLowerCase(Locale.ROOT),
                Annotation.readAll(method)));
    model
        .fields()
        .forEach(field ->
            annotations.put(
                field.fieldName().stringValue().toLowerCase(Locale.ROOT),
                Annotation.readAll(field)));
    annotations.values().removeIf(List::isEmpty);
    return annotations;
  }

  private static boolean excludesFromInsert(Annotation annotation) {
    return NOT_INSERTED.matcher(annotation.type()).matches()
        || "false"
            .equals(
                annotation.values().getOrDefault("insertable", annotation.values().get("exist")));
  }

  /** By default, a subclass of an entity is stored in the table of that entity. */
  private static boolean extendsEntity(ApplicationClasses application, TypeDescription type) {
    return TypeMembers.getHierarchy(type).stream()
        .skip(1)
        .flatMap(supertype ->
            application
                .parseClass(TypeMembers.getTypeName(supertype), ClassSummary::readWithoutCode)
                .stream())
        .anyMatch(supertype -> findAnnotation(supertype.annotations(), JPA_ENTITY).isPresent());
  }

  private static Optional<Annotation> findAnnotation(List<Annotation> annotations, Pattern type) {
    return annotations.stream()
        .filter(annotation -> type.matcher(annotation.type()).matches())
        .findFirst();
  }
}
