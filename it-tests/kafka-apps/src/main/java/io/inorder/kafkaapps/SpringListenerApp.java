package io.inorder.kafkaapps;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * A batch listener on three threads, with Spring's own commits. The system properties {@code
 * broker}, {@code topic}, {@code url} and {@code table} name the source and the destination.
 */
@Configuration
@EnableKafka
public class SpringListenerApp {
  public static void main(String[] arguments) {
    new AnnotationConfigApplicationContext(SpringListenerApp.class).registerShutdownHook();
  }

  @Bean
  ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory(
      Environment settings) {
    var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
    factory.setConsumerFactory(
        new DefaultKafkaConsumerFactory<>(
            Map.of(
                "bootstrap.servers",
                settings.getRequiredProperty("broker"),
                "group.id",
                settings.getRequiredProperty("table"),
                "heartbeat.interval.ms",
                200,
                "auto.offset.reset",
                "earliest"),
            StringDeserializer::new,
            StringDeserializer::new));
    factory.setBatchListener(true);
    factory.setConcurrency(3);
    return factory;
  }

  @Bean
  Listener createListener(Environment settings) {
    return new Listener(
        new EventDao(settings.getRequiredProperty("url"), settings.getRequiredProperty("table")));
  }

  /** Inserts each poll's events into the table. */
  public static class Listener {
    private final EventDao dao;

    Listener(EventDao dao) {
      this.dao = dao;
    }

    @KafkaListener(topics = "${topic}")
    public void onEvents(List<String> batch) throws SQLException {
      dao.insertAll(batch);
    }
  }
}
