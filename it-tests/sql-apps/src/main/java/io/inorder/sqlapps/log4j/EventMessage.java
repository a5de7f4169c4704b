package io.inorder.sqlapps.log4j;

import io.inorder.sqlapps.load.Event;
import org.apache.logging.log4j.message.Message;
import org.apache.logging.log4j.message.TimestampMessage;
import org.jspecify.annotations.Nullable;

/** A message whose text is the id of {@code event}, and which sets the log event's timestamp. */
record EventMessage(Event event) implements Message, TimestampMessage {
  @Override
  public long getTimestamp() {
    return event.createdAt().toEpochMilli();
  }

  @Override
  public String getFormattedMessage() {
    return Long.toString(event.eventId());
  }

  @Override
  public Object[] getParameters() {
    return new Object[0];
  }

  @Override
  public @Nullable Throwable getThrowable() {
    return null;
  }
}
