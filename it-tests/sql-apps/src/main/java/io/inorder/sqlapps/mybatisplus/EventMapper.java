package io.inorder.sqlapps.mybatisplus;

import com.baomidou.mybatisplus.core.mapper.BaseMapper;

/** The mapper of {@link EventEntity}. */
public interface EventMapper extends BaseMapper<EventEntity> {}
