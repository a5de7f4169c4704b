package io.inorder.clients;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.util.Assert;

/** Four listeners of one queue insert each message, then acknowledge it manually. */
public final class RabbitApp implements ChannelAwareMessageListener {

  private final EventDao dao = new EventDao();
  private final CountDownLatch unacknowledged = new CountDownLatch(Workload.BATCH_COUNT);
  private volatile boolean acknowledgedBeforeInsert;

  /** {@code arguments} contains the broker's URI and the name of a queue. */
  static void main(String[] arguments) throws InterruptedException {
    var connections = new CachingConnectionFactory(URI.create(arguments[0]));
    try {
      new RabbitApp().runWorkload(connections, arguments[1]);
    } finally {
      connections.destroy();
    }
  }

  @Override
  public void onMessage(Message message, @Nullable Channel channel) throws IOException {
    ByteBuffer body = ByteBuffer.wrap(message.getBody());
    Event event = new Event(body.getLong(), body.getLong());
    Workload.simulateLookup();
    dao.insert(event);
    if (!dao.findAll().contains(event)) {
      acknowledgedBeforeInsert = true;
    }
    requireNonNull(channel).basicAck(message.getMessageProperties().getDeliveryTag(), false);
    unacknowledged.countDown();
  }

  private void runWorkload(CachingConnectionFactory connections, String queue)
      throws InterruptedException {
    var admin = new RabbitAdmin(connections);
    admin.declareQueue(new Queue(queue));
    var container = new SimpleMessageListenerContainer(connections);
    container.setQueueNames(queue);
    container.setConcurrentConsumers(Workload.THREAD_COUNT);
    container.setAcknowledgeMode(AcknowledgeMode.MANUAL);
    container.setMessageListener(this);
    container.start();
    Workload.produceBatches(
        1, batch -> admin.getRabbitTemplate().send(queue, encodeMessage(batch)));
    unacknowledged.await();
    container.stop();

    Assert.state(!acknowledgedBeforeInsert, "A message was acknowledged before its row was stored");
    Assert.state(admin.getRabbitTemplate().receive(queue) == null, "A message was requeued");
    Workload.printRows("events", dao.findAll());
  }

  private static Message encodeMessage(List<Event> batch) {
    Event event = batch.getFirst();
    return new Message(
        ByteBuffer.allocate(2 * Long.BYTES).putLong(event.id()).putLong(event.createdAt()).array());
  }
}
