package io.inorder.sqlapps.mybatisplus;

import com.baomidou.mybatisplus.spring.service.impl.ServiceImpl;

/** Inherits {@code saveBatch}. */
public final class EventService extends ServiceImpl<EventMapper, EventEntity> {
  EventService(EventMapper mapper) {
    baseMapper = mapper;
  }
}
