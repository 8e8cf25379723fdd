package io.skep.server.upkeep;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.server.ServerPerClass;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.thrift.TException;

/** Tables that only statements tidy, and an engine beside them that takes no lock. */
abstract class UpkeepTest extends ServerPerClass {
  protected Engine create(String definition, String... properties) throws TException {
    String more = Stream.of(properties).map(it -> ", " + it).collect(joining());
    sql(
        "CREATE TABLE $.t %s TBLPROPERTIES ('skep.upkeep' = 'false'%s)"
            .formatted(definition, more));
    return open("t");
  }

  protected Engine open(String table) throws TException {
    return new Engine(new BaseTable(new LockFreeOperations(server.thrift(), db, table), table));
  }

  /** Loads one new file with this id, and returns the load's id. */
  protected String load(int id) throws IOException {
    server.land("%s/%d.csv".formatted(db, id), "id\n" + id + "\n");
    return copy().at("/rows/0/4").asText();
  }

  protected JsonNode copy() {
    return sql("COPY INTO $.t FROM '@landing/" + db + "'");
  }

  protected String row(String statement) {
    List<String> rows = rows(statement);
    assertThat(rows).hasSize(1);
    return rows.get(0);
  }

  protected static void soon(Runnable assertion) throws InterruptedException {
    for (int tries = 0; ; tries++) {
      try {
        assertion.run();
        return;
      } catch (AssertionError e) {
        if (tries == 600) {
          throw e;
        }
        Thread.sleep(50);
      }
    }
  }
}
