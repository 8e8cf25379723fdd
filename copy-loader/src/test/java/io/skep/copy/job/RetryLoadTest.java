package io.skep.copy.job;

import static io.skep.core.Replica.CALLER;
import static io.skep.core.Replica.SALES;

import io.skep.copy.queue.LoadStatus;
import io.skep.core.memory.Spool;
import java.nio.file.Files;
import java.util.UUID;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;

/** Gives the tests of RETRY LOAD a table whose constraints they can change. */
abstract class RetryLoadTest extends LoadTest {
  static final String CONTINUE = COPY + " (ON_ERROR 'continue')";

  /** Replaces the table's one CHECK. */
  void allow(String condition) {
    if (metastore.core().constraints.of(SALES.table("t")).getCheckConstraintsSize() > 0) {
      metastore.core().constraints.drop(CALLER, SALES.table("t"), "ck");
    }
    SQLAllTableConstraints added = new SQLAllTableConstraints();
    added.addToCheckConstraints(
        new SQLCheckConstraint("hive", "sales", "t", "id", condition, "ck", true, false, false));
    metastore.core().constraints.add(CALLER, added);
  }

  void addPrimaryKey() {
    SQLAllTableConstraints added = new SQLAllTableConstraints();
    added.addToPrimaryKeys(new SQLPrimaryKey("sales", "t", "id", 1, "pk", true, false, false));
    metastore.core().constraints.add(CALLER, added);
  }

  UUID loaded(String sql) {
    LoadStatus status = run(sql);
    succeeded(status);
    return status.id();
  }

  static UUID submitRetry(Loads replica, UUID load, String options) {
    return replica.submitRetry(CALLER, "RETRY LOAD '%s' %s".formatted(load, options), load);
  }

  LoadStatus retry(UUID load) {
    return retry(load, "");
  }

  LoadStatus retry(UUID load, String options) {
    return finish(submitRetry(loads, load, options));
  }

  byte[] download(UUID load) {
    try (Spool spool = new Spool(temporary)) {
      loads.download(CALLER, load, spool);
      return spool.copy(0, spool.size());
    }
  }

  void remove(String name) {
    Uncheck.run(() -> Files.delete(temporary.resolve("in").resolve(name)));
  }
}
