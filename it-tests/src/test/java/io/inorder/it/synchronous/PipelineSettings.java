package io.inorder.it.synchronous;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Configures the pipeline of a {@link Scenario}. Its writer is the method {@code write}. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface PipelineSettings {
  /** Settings in addition to {@code writer}, {@code timestamp} and {@code enqueue}. */
  String[] value() default {};

  /** Whether the {@code enqueue} key names {@link Scenario#enqueue}. */
  boolean enqueue() default false;

  /** Whether the agent must pass the calls through unmeasured, with the reason {@code shape}. */
  boolean unsupportedShape() default false;

  /** The class that declares the writer; by default, the scenario's class. */
  Class<?> writerClass() default Scenario.class;
}
