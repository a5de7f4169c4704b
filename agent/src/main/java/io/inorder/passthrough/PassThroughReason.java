package io.inorder.passthrough;

import java.util.Locale;

/**
 * The categories of {@link PassThroughCause}, each with its default remedy. A remedy that disables
 * a safety check must state what the user declares by it.
 */
public enum PassThroughReason {
  SHAPE("see the recipes for the supported parameter types"),
  RESULT(
      "set delivery = synchronous, or set result, which declares that callers need nothing from the call's outcome"),
  CHANGES_RECORDS(
      "set delivery = synchronous, or set result, which declares that callers never read those changes"),
  ASYNCHRONOUS("name the method that does the write itself, or set delivery = synchronous"),
  SESSION("name the method that also commits, or set delivery = synchronous"),
  TRANSACTION("name the method that opens the transaction, or set delivery = synchronous"),
  THREAD_CONTEXT(
      "set delivery = synchronous; or name its static field in carry, which declares that a copy of the value is valid later on another thread; or name its class in ignore-context, which declares that the value affects neither what is written nor where"),
  HANDLE("name an inner method that takes only records and values, or set delivery = synchronous"),
  BOUND_ARGUMENT("name an inner method that takes only the records"),
  NOT_JOURNALABLE("name a method that takes plain data, or set delivery = synchronous"),
  JOURNAL("free disk space, or set dir to a writable directory that no other JVM uses"),
  WRITER_FAILING("ordering resumes once a write succeeds"),
  STALLED("ordering resumes once a write finishes"),
  TOO_MANY_STREAMS("reuse writer instances, or set delivery = synchronous"),
  BROKER("set delivery = synchronous"),
  CONFIGURATION("correct that key"),
  AGENT_FAULT("report this as a bug");

  private final String remedy;
  private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

  PassThroughReason(String remedy) {
    this.remedy = remedy;
  }

  /** Returns the name used in metrics and logs. */
  public String getLabel() {
    return label;
  }

  public PassThroughCause withDetail(String detail) {
    return new PassThroughCause(this, detail + "; " + remedy);
  }
}
