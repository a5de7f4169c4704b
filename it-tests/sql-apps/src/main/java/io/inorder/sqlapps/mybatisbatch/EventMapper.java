package io.inorder.sqlapps.mybatisbatch;

import io.inorder.sqlapps.load.Event;
import org.apache.ibatis.annotations.Insert;

/** Inserts one row per call. */
public interface EventMapper {
  @Insert("INSERT INTO ${table} (event_id, created_at) VALUES (#{eventId}, #{createdAt})")
  void insert(Event event);
}
