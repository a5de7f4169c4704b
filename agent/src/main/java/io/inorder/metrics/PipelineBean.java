package io.inorder.metrics;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ReflectionException;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.jspecify.annotations.Nullable;

/** A pipeline's MBean: a read-only attribute for each {@link Metric}, and {@code switchMode}. */
final class PipelineBean implements DynamicMBean {
  private static final String MODE = "Mode";
  private static final String PASSED_THROUGH = "PassedThrough";
  private static final String SWITCH_MODE = "switchMode";

  private final PipelineMetricsCollector collector;
  private final Consumer<String> switchMode;

  PipelineBean(PipelineMetricsCollector collector, Consumer<String> switchMode) {
    this.collector = collector;
    this.switchMode = switchMode;
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    Object value = readAttributes().get(name);
    if (value == null) {
      throw new AttributeNotFoundException(name);
    }
    return value;
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    Map<String, Object> values = readAttributes();
    AttributeList found = new AttributeList();
    for (String name : names) {
      if (values.containsKey(name)) {
        found.add(new Attribute(name, values.get(name)));
      }
    }
    return found;
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException("Attributes are read-only; use " + SWITCH_MODE);
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public @Nullable Object invoke(String operation, Object @Nullable [] arguments, String[] types)
      throws ReflectionException {
    if (!operation.equals(SWITCH_MODE) || arguments == null || arguments.length != 1) {
      throw new ReflectionException(new NoSuchMethodException(operation));
    }
    switchMode.accept(String.valueOf(arguments[0]));
    return null;
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    List<MBeanAttributeInfo> attributes = new ArrayList<>();
    attributes.add(describeAttribute(MODE, String.class, "The mode in effect."));
    attributes.add(
        describeAttribute(PASSED_THROUGH, TabularData.class, "Passed-through calls, by reason."));
    for (Metric metric : Metric.values()) {
      attributes.add(
          describeAttribute(
              getAttributeName(metric),
              metric.isSeconds() ? Double.class : Long.class,
              metric.help));
    }
    MBeanParameterInfo[] mode = {
      new MBeanParameterInfo("mode", String.class.getName(), "off, observe, sort or order")
    };
    MBeanOperationInfo[] operations = {
      new MBeanOperationInfo(
          SWITCH_MODE, "Sets the mode of this pipeline.", mode, "void", MBeanOperationInfo.ACTION)
    };
    return new MBeanInfo(
        getClass().getName(),
        "A pipeline of the inorder agent.",
        attributes.toArray(new MBeanAttributeInfo[0]),
        null,
        operations,
        null);
  }

  private Map<String, Object> readAttributes() {
    PipelineStatus status = collector.getStatus();
    Map<String, Object> values = new LinkedHashMap<>();
    values.put(MODE, status.mode());
    values.put(PASSED_THROUGH, createTable(status.passedThrough()));
    for (Metric metric : Metric.values()) {
      values.put(getAttributeName(metric), status.get(metric));
    }
    return values;
  }

  private static TabularData createTable(Map<String, Long> callsByReason) {
    try {
      String[] columns = {"reason", "calls"};
      OpenType<?>[] types = {SimpleType.STRING, SimpleType.LONG};
      var row = new CompositeType(PASSED_THROUGH, PASSED_THROUGH, columns, columns, types);
      var table =
          new TabularDataSupport(
              new TabularType(PASSED_THROUGH, PASSED_THROUGH, row, new String[] {"reason"}));
      for (Map.Entry<String, Long> calls : callsByReason.entrySet()) {
        table.put(
            new CompositeDataSupport(
                row, columns, new Object[] {calls.getKey(), calls.getValue()}));
      }
      return table;
    } catch (OpenDataException e) {
      throw new IllegalStateException(e);
    }
  }

  private static MBeanAttributeInfo describeAttribute(String name, Class<?> type, String help) {
    return new MBeanAttributeInfo(name, type.getName(), help, true, false, false);
  }

  /** HELD_RECORDS becomes HeldRecords. */
  static String getAttributeName(Metric metric) {
    StringBuilder name = new StringBuilder();
    for (String word : metric.name().split("_", -1)) {
      name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }
}
