package io.skep.atlas.bridge;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.skep.common.Json;
import io.skep.common.Secrets;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.hive.metastore.api.Table;

/** A COPY INTO that added rows to a table. */
record CommittedLoad(String id, String source, String user, long millis) {
  private static final String SNAPSHOT = "current-snapshot-id";

  CommittedLoad {
    source = Secrets.maskUrls(source);
  }

  /** The load that made this alter, if any, as the new snapshot's summary records it. */
  static Optional<CommittedLoad> behind(Table before, Table after, String user) {
    boolean sameSnapshot =
        Objects.equals(before.getParameters().get(SNAPSHOT), after.getParameters().get(SNAPSHOT));
    boolean rolledBack = snapshotMillis(after) < snapshotMillis(before);
    return sameSnapshot || rolledBack ? Optional.empty() : ofSnapshot(after, user);
  }

  /** The load that made the table's current snapshot, if any. */
  static Optional<CommittedLoad> ofSnapshot(Table table, String user) {
    String summary = table.getParameters().get("current-snapshot-summary");
    if (summary == null) {
      return Optional.empty();
    }
    try {
      JsonNode fields = Json.MAPPER.readTree(summary);
      String id = fields.path("skep.load-id").asText();
      return Optional.ofNullable(fields.path("skep.load-source").textValue())
          .map(source -> new CommittedLoad(id, source, user, snapshotMillis(table)));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  private static long snapshotMillis(Table table) {
    return NumberUtils.toLong(table.getParameters().get("current-snapshot-timestamp-ms"));
  }
}
