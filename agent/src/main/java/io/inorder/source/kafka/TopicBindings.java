package io.inorder.source.kafka;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.source.SourceCoordinator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Maps each topic to its pipelines under the current configuration. Thread-safe. */
public final class TopicBindings {
  /** A binding outlives its pipeline's configuration, because consumers still refer to it. */
  private final Map<String, PipelineBinding> byPipeline = new HashMap<>();

  private volatile Map<String, List<PipelineBinding>> byTopic = Map.of();
  private volatile Set<PipelineBinding> all = Set.of();

  public synchronized void applyConfig(
      Config config, Function<String, SourceCoordinator> coordinators) {
    Map<String, List<PipelineBinding>> topics = new HashMap<>();
    Set<PipelineBinding> configured = new LinkedHashSet<>();
    for (PipelineConfig pipeline : config.getPipelines()) {
      for (String topic : Set.copyOf(pipeline.get(PipelineKeys.KAFKA_TOPICS))) {
        PipelineBinding binding =
            byPipeline.computeIfAbsent(
                pipeline.getName(),
                name -> new PipelineBinding(pipeline, coordinators.apply(name)));
        binding.configure(pipeline, config.hasExplicitDirectory());
        topics.computeIfAbsent(topic, name -> new ArrayList<>()).add(binding);
        configured.add(binding);
      }
    }
    byTopic = topics;
    all = configured;
  }

  public List<PipelineBinding> getByTopic(String topic) {
    return byTopic.getOrDefault(topic, List.of());
  }

  public boolean hasDeferredPipeline() {
    return all.stream().anyMatch(PipelineBinding::isDeferred);
  }

  public Collection<PipelineBinding> getAll() {
    return all;
  }
}
