package io.skep.faults.work;

import static java.util.stream.Collectors.joining;

import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Call;
import io.skep.faults.history.Change;
import io.skep.faults.history.Fact;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.thrift.TException;

/** COPY INTO, of a few new files at a time. Each row says which file and line it came from. */
public final class Loads implements Workload {
  private static final String VERB = "load";
  private static final List<String> TABLES =
      Stream.concat(Commits.LOADED.stream(), Stream.of(Upkeep.TABLE)).toList();
  private static final int CLIENTS = 4;
  private static final int ROWS = 25;

  private final Set<Fact> offered = ConcurrentHashMap.newKeySet();
  private final AtomicInteger files = new AtomicInteger();

  @Override
  public List<Client> setUp(Session session) throws IOException {
    // Classes load slowly at first, and clients would give up on a run's first few loads.
    load(session);
    return Collections.nCopies(
        CLIENTS,
        client -> {
          load(client);
          Waits.sleep(client.random().nextInt(3_000));
        });
  }

  @Override
  public Set<String> verbs() {
    return Set.of(VERB);
  }

  @Override
  public void inspect(Session session, Aftermath after) throws TException, IOException {
    offered.forEach(file -> after.rows().put(file, noRows()));
    for (String name : TABLES) {
      inspect(session, name, after);
    }
  }

  /** Counts the table's rows of each file, and notes the files that the table needs. */
  static void inspect(Session session, String name, Aftermath after)
      throws TException, IOException {
    String pointer = Commits.pointer(Commits.read(session, name));
    LakeFiles io = new LakeFiles(session.lake());
    try {
      countRows(new BaseTable(new StaticTableOperations(pointer, io), name), after);
    } catch (NotFoundException e) {
      // The file is noted as needed, so the checker reports it.
    }
    io.opened()
        .forEach(file -> after.needed().add(new Aftermath.LiveFile(Fact.identity(name), file)));
  }

  static String rowsOf(String file) {
    return IntStream.range(0, ROWS)
        .mapToObj(line -> file + "," + line)
        .collect(joining("\n", "file,line\n", "\n"));
  }

  /** A client in doubt may run the statement again, which must then skip what it has loaded. */
  private void load(Session session) throws IOException {
    String table = session.any(TABLES);
    Set<Fact> batch = new HashSet<>();
    for (int i = session.random().nextInt(3); i >= 0; i--) {
      String file = files.incrementAndGet() + ".csv";
      Files.writeString(session.lake().landing().resolve(file), rowsOf(file));
      batch.add(Fact.in(table, Fact.Kind.LOAD, file));
    }
    offered.addAll(batch);
    String sql =
        "COPY INTO %s.%s FROM '@landing' FILES (%s)"
            .formatted(
                Session.DATABASE,
                table,
                batch.stream().map(file -> "'" + file.name() + "'").collect(joining(", ")));
    Call call = session.change(VERB, Change.adding(batch), c -> c.sql(sql));
    if (session.random().nextInt(call.isAcknowledged() ? 10 : 2) == 0) {
      session.change(VERB, Change.adding(batch), c -> c.sql(sql));
    }
  }

  private static void countRows(Table table, Aftermath after) throws IOException {
    for (Snapshot snapshot : table.snapshots()) {
      snapshot.allManifests(table.io()).forEach(file -> table.io().newInputFile(file.path()));
    }
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        Fact file = Fact.in(table.name(), Fact.Kind.LOAD, row.get(0, String.class));
        after.facts().add(file);
        List<Integer> counts = after.rows().computeIfAbsent(file, stray -> noRows());
        int line = row.get(1, Integer.class);
        counts.set(line, counts.get(line) + 1);
      }
    }
  }

  private static List<Integer> noRows() {
    return new ArrayList<>(Collections.nCopies(ROWS, 0));
  }
}
