package io.inorder.sqlapps.mybatisplus;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import io.inorder.sqlapps.load.Event;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An entity with a generated id. */
public class EventEntity {
  @TableId(type = IdType.AUTO)
  @Nullable Long id;

  long eventId;
  @Nullable Instant createdAt;

  EventEntity(Event event) {
    eventId = event.eventId();
    createdAt = event.createdAt();
  }
}
