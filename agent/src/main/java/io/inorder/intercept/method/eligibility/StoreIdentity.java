package io.inorder.intercept.method.eligibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.jvm.ModuleAccess;
import io.inorder.record.ObjectGraph;
import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Identifies the store behind a receiver by the names and addresses in its fields, so that the
 * result is the same in each run. Credentials and URL parameters are left out.
 */
public final class StoreIdentity {
  private static final int MAX_DEPTH = 4;
  private static final int MAX_VISITED = 200;

  private static final Pattern NAME_FIELD =
      Pattern.compile(
          "(?i).*(table|collection|database|namespace|schema|index|topic|bucket|tenant|store|shard|host|url|uri|address|endpoint|path|file|directory)(name)?");

  /** The fields that lead from a receiver to its store's client. */
  private static final Pattern CLIENT_FIELD =
      Pattern.compile(
          "(?i).*(source|template|client|connection|collection|namespace|operations|wrapped|delegate|database|store|table)");

  private static final Pattern URL_DETAILS = Pattern.compile("(?<=//)[^/]*@|[?;].*");

  private StoreIdentity() {}

  /** Returns a hash in hexadecimal, or an empty string if {@code receiver} names no store. */
  public static String compute(Object receiver) {
    SortedSet<String> names = new TreeSet<>();
    if (!(receiver instanceof Class)) {
      ObjectGraph.traverseBreadthFirst(
          List.of(receiver),
          MAX_DEPTH,
          MAX_VISITED,
          node -> collectNames(node.value(), node.depth() == 0, names));
    }
    return names.isEmpty()
        ? ""
        : Long.toHexString(
            UUID.nameUUIDFromBytes(String.join("\n", names).getBytes(UTF_8))
                .getLeastSignificantBits());
  }

  /** Returns the objects in which to look for further names. */
  private static List<Object> collectNames(
      Object owner, boolean isReceiver, SortedSet<String> names) {
    List<Object> clients = new ArrayList<>();
    for (Field field : ObjectGraph.getInstanceFields(owner)) {
      Object value = field.getType().isPrimitive() ? null : ModuleAccess.readField(field, owner);
      boolean isOwnConstant = isReceiver && Modifier.isFinal(field.getModifiers());
      boolean isAddress =
          value instanceof Path
              || value instanceof File
              || value instanceof URI
              || value instanceof URL;
      if (isAddress || value instanceof String) {
        if (NAME_FIELD.matcher(field.getName()).matches()
            || (isOwnConstant && (isAddress || field.getName().equals("name")))) {
          names.add(URL_DETAILS.matcher(String.valueOf(value)).replaceAll(""));
        }
      } else if (value != null
          && value.getClass().getClassLoader() != null
          && (isOwnConstant || CLIENT_FIELD.matcher(field.getName()).matches())) {
        clients.add(value);
      }
    }
    return clients;
  }
}
