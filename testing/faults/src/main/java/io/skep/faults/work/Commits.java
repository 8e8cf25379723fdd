package io.skep.faults.work;

import static io.skep.faults.work.Session.DATABASE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Call;
import io.skep.faults.history.Change;
import io.skep.faults.history.Fact;
import io.skep.faults.history.Reading;
import io.skep.faults.history.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CommitTransactionRequestParser;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * Iceberg's two ways to commit over Thrift and two over REST, racing each other and the loads on a
 * few tables.
 */
public final class Commits implements Workload {
  /** The identity of the table whose pointer guard may be switched off. */
  public static final String UNGUARDED = "unguarded";

  static final List<String> LOADED = List.of("loaded1_t", "loaded2_t");

  private static final String LOCKED = "commit under a lock";
  private static final String LOCK_FREE = "commit without a lock";
  private static final String REST = "commit over REST";
  private static final String REST_TRANSACTION = "commit two over REST";
  private static final String BUSY = "busy_t";
  private static final int CLIENTS_OF_EACH_KIND = 4;
  private static final int READERS = 2;

  private final List<String> tables = new ArrayList<>(LOADED);
  private final boolean unguarded;

  public Commits(boolean unguarded) {
    this.unguarded = unguarded;
    // The loaded tables' metadata grows, so they get the smaller share of the commits.
    for (int i = 0; i < 3; i++) {
      tables.addAll(List.of(BUSY, unguarded ? UNGUARDED + "_t" : "other_t"));
    }
  }

  @Override
  public List<Client> setUp(Session session) throws TException {
    for (String table : Set.copyOf(tables)) {
      // Upkeep would delete the old metadata files, by which the chain of commits is checked.
      String sql =
          "CREATE TABLE %s.%s (file STRING, line INT) TBLPROPERTIES ('skep.pointer.guard' = '%s', 'skep.upkeep' = 'false')"
              .formatted(DATABASE, table, !(unguarded && table.startsWith(UNGUARDED)));
      session.mustChange("create table", Change.adding(Set.of(Fact.table(table))), c -> c.sql(sql));
    }
    List<Client> clients = new ArrayList<>();
    clients.addAll(Collections.nCopies(CLIENTS_OF_EACH_KIND, this::commitUnderLock));
    clients.addAll(Collections.nCopies(CLIENTS_OF_EACH_KIND, this::commitWithoutLock));
    clients.addAll(Collections.nCopies(CLIENTS_OF_EACH_KIND, this::commitOverRest));
    clients.add(this::commitLate);
    clients.addAll(Collections.nCopies(READERS, this::hop));
    return clients;
  }

  @Override
  public Set<String> verbs() {
    return Set.of(LOCKED, LOCK_FREE, REST, REST_TRANSACTION);
  }

  @Override
  public void inspect(Session session, Aftermath after) throws TException, IOException {
    for (String table : Set.copyOf(tables)) {
      List<String> chain =
          MetadataFiles.chainTo(
              session.lake(), table, pointer(read(session, table)), after.facts());
      after.chains().put(Fact.identity(table), chain);
      for (String file : chain) {
        after.needed().add(new Aftermath.LiveFile(Fact.identity(table), file));
      }
    }
  }

  static Table read(Session session, String name) throws TException {
    Session.Answer<Table> table =
        session.ask(c -> c.hive().get_table_req(new GetTableRequest(DATABASE, name)).getTable());
    String restCommit = table.value().getParameters().get(MetadataFiles.REST_COMMIT);
    noteVersion(session, name, pointer(table.value()), restCommit, table.span());
    return table.value();
  }

  static String pointer(Table table) {
    return requireNonNull(table.getParameters().get(MetadataFiles.POINTER));
  }

  private void hop(Session session) throws TException {
    String table = session.any(tables);
    for (int i = 0; i < 4; i++) {
      if (session.random().nextBoolean()) {
        read(session, table);
      } else {
        Session.Answer<JsonNode> loaded = session.ask(c -> c.rest("GET", route(table), ""));
        noteVersion(
            session,
            table,
            loaded.value().required("metadata-location").asText(),
            loaded.value().at("/metadata/properties/" + MetadataFiles.REST_COMMIT).textValue(),
            loaded.span());
      }
    }
  }

  private static void noteVersion(
      Session session, String table, String pointer, @Nullable String restCommit, Span span) {
    session.history().seen().addAll(MetadataFiles.facts(table, pointer));
    session.history().seen().addAll(MetadataFiles.restFacts(table, restCommit));
    session
        .history()
        .readings()
        .add(new Reading(Fact.identity(table), MetadataFiles.version(pointer), span));
  }

  private static String route(String table) {
    return "namespaces/" + DATABASE + "/tables/" + table;
  }

  /** With no requirement, so it is the server that must build on the newest version. */
  private void commitOverRest(Session session) {
    String id = UUID.randomUUID().toString();
    boolean single = session.random().nextInt(3) > 0;
    List<String> names = single ? List.of(session.any(tables)) : List.of(BUSY, session.any(LOADED));
    Set<Fact> facts = new HashSet<>();
    List<UpdateTableRequest> requests = new ArrayList<>();
    for (String name : names) {
      facts.addAll(MetadataFiles.restFacts(name, id));
      requests.add(
          UpdateTableRequest.create(
              TableIdentifier.of(DATABASE, name),
              List.of(),
              List.of(new MetadataUpdate.SetProperties(Map.of(MetadataFiles.REST_COMMIT, id)))));
    }
    String path = single ? route(names.get(0)) : "transactions/commit";
    String body =
        single
            ? UpdateTableRequestParser.toJson(requests.get(0))
            : CommitTransactionRequestParser.toJson(new CommitTransactionRequest(requests));
    session.change(
        single ? REST : REST_TRANSACTION, Change.adding(facts), c -> c.rest("POST", path, body));
  }

  /** The client alone compares the pointer, under a lock that may be gone when its alter lands. */
  private void commitUnderLock(Session session) throws TException, IOException {
    String table = session.any(tables);
    LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, DATABASE);
    component.setTablename(table);
    LockRequest request = new LockRequest(List.of(component), "faults", "localhost");
    LockResponse lock = session.ask(c -> c.hive().lock(request)).value();
    long id = lock.getLockid();
    try {
      while (lock.getState() != LockState.ACQUIRED) {
        Waits.sleep(150);
        lock = session.ask(c -> c.hive().check_lock(new CheckLockRequest(id))).value();
      }
      commit(session, LOCKED, read(session, table), Map.of());
    } finally {
      session.ask(
          c -> {
            c.hive().unlock(new UnlockRequest(id));
            return true;
          });
    }
  }

  /** As a writer whose lock ran out while another committed. Only the pointer guard stops it. */
  private void commitLate(Session session) throws TException, IOException {
    Table stale = read(session, tables.get(tables.size() - 1));
    commitIfUnchanged(session, stale.deepCopy());
    commit(session, LOCKED, stale, Map.of());
  }

  private void commitWithoutLock(Session session) throws TException, IOException {
    commitIfUnchanged(session, read(session, session.any(tables)));
  }

  private static void commitIfUnchanged(Session session, Table table) throws IOException {
    commit(
        session,
        LOCK_FREE,
        table,
        Map.of(
            "expected_parameter_key",
            MetadataFiles.POINTER,
            "expected_parameter_value",
            pointer(table)));
  }

  private static void commit(Session session, String verb, Table table, Map<String, String> hints)
      throws IOException {
    String name = table.getTableName();
    String next = MetadataFiles.writeNext(session.lake(), pointer(table));
    table.putToParameters(MetadataFiles.BASE, pointer(table));
    table.putToParameters(MetadataFiles.POINTER, next);
    EnvironmentContext context = new EnvironmentContext(new HashMap<>(hints));
    context.putToProperties("DO_NOT_UPDATE_STATS", "true");
    Waits.sleep(session.random().nextInt(150));
    Call call =
        session.change(
            verb,
            Change.adding(MetadataFiles.facts(name, next)),
            c -> c.hive().alter_table_with_environment_context(DATABASE, name, table, context));
    if (call.isAcknowledged()) {
      noteVersion(session, name, next, null, call.span());
    }
  }
}
