package io.inorder.clients;

import static java.util.Collections.nCopies;

import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonInt64;
import org.bson.Document;
import org.springframework.util.Assert;

/** Workers call {@code insertMany} on a new collection object for each batch. */
public final class MongoApp {
  private static final String COLLECTION = "events";

  private MongoApp() {}

  /** {@code arguments} contains the connection string and the name of a database. */
  static void main(String[] arguments) {
    try (var client = MongoClients.create(arguments[0])) {
      MongoDatabase database = client.getDatabase(arguments[1]);
      database.getCollection(COLLECTION).drop();
      BatchQueue.runWorkload(
          MongoApp::createDocument,
          nCopies(Workload.THREAD_COUNT, batch -> insertBatch(database, batch)));
      Workload.printRows(
          "events",
          database
              .getCollection(COLLECTION)
              .find()
              .hint(new Document("$natural", 1))
              .map(document -> new Event(document.getLong("_id"), document.getLong("createdAt")))
              .into(new ArrayList<>()));
    }
  }

  /** Timestamps have the millisecond precision of a BSON date, so consecutive batches have ties. */
  private static Document createDocument(Event event) {
    return new Document("_id", event.id()).append("createdAt", event.createdAt() / 1_000);
  }

  private static void insertBatch(MongoDatabase database, List<Document> batch) {
    var insertedIds = database.getCollection(COLLECTION).insertMany(batch).getInsertedIds();
    for (int index = 0; index < batch.size(); index++) {
      Assert.state(
          new BsonInt64(batch.get(index).getLong("_id")).equals(insertedIds.get(index)),
          "insertMany returned a wrong id at index " + index);
    }
  }
}
