package io.inorder.metrics;

/** {@code io.inorder:type=Agent}. */
public interface AgentMXBean {
  /** Switches all pipelines to {@code off}, {@code observe}, {@code sort} or {@code order}. */
  void switchMode(String mode);
}
