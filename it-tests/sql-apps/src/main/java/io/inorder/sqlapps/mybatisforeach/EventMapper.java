package io.inorder.sqlapps.mybatisforeach;

import io.inorder.sqlapps.load.Event;
import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;

/** Generates a different SQL text for each batch size. */
public interface EventMapper {
  @Insert(
      """
      <script>
        INSERT INTO ${table} (event_id, created_at) VALUES
        <foreach collection="events" item="event" separator=",">
          (#{event.eventId}, #{event.createdAt})
        </foreach>
      </script>
      """)
  int insertAll(@Param("events") List<Event> events);
}
