package io.skep.atlas.bridge;

import io.skep.atlas.messages.Entity;
import io.skep.atlas.messages.EntityId;
import io.skep.atlas.messages.HookMessage;
import io.skep.core.catalog.schema.DeclaredTables;
import io.skep.core.catalog.table.TableRules;
import io.skep.core.model.DatabaseKey;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.Table;

/** Builds Atlas messages in one user's name, reading what events lack from the transaction. */
final class Messages {
  private static final int LOADS_PER_MESSAGE = 20;

  private final HiveNames names;
  private final HiveEntities entities;
  private final Lineage lineage;
  private final Transaction transaction;
  private final String user;

  Messages(BridgeConfig config, Transaction transaction, String user) {
    this.names = config.names();
    this.entities = new HiveEntities(config);
    this.lineage = new Lineage(config);
    this.transaction = transaction;
    this.user = user;
  }

  List<HookMessage> database(Database stored, boolean created) {
    Database database = stored.deepCopy();
    Masking.mask(database);
    EntityGraph graph =
        entities.database(new DatabaseKey(database.getCatalogName(), database.getName()), database);
    return List.of(created ? graph.create(user) : graph.update(user));
  }

  /** Atlas deletes a table's columns and storage with it. Its lineage stays, as history. */
  List<HookMessage> delete(SyncScope name) {
    if (name.table() == null) {
      return List.of(HookMessage.delete(user, List.of(names.database(name.databaseKey()))));
    }
    return entities.isIgnored(name.tableKey()) ? List.of() : List.of(deleteTable(name.tableKey()));
  }

  /** With the load that created the table, if any. Later loads have events of their own. */
  List<HookMessage> create(Table stored) {
    if (entities.isIgnored(TableRules.key(stored))) {
      return List.of();
    }
    Table table = DeclaredTables.of(stored);
    List<HookMessage> messages = new ArrayList<>(List.of(graph(table, true).create(user)));
    CommittedLoad.ofSnapshot(table, user)
        .ifPresent(load -> messages.addAll(loads(table, List.of(load))));
    return messages;
  }

  List<HookMessage> update(Table stored, boolean withLineage) {
    if (entities.isIgnored(TableRules.key(stored))) {
      return List.of();
    }
    Table table = DeclaredTables.of(stored);
    List<HookMessage> messages = new ArrayList<>(List.of(graph(table, withLineage).update(user)));
    if (withLineage) {
      messages.addAll(loads(table, TableDetailStore.loads(transaction, table)));
    }
    return messages;
  }

  /** Lineage is otherwise sent only when it changes, so as not to overwrite HiveServer2's. */
  List<HookMessage> alter(SchemaChange alter, boolean withLineage) {
    if (entities.isIgnored(alter.from())) {
      return update(alter.after(), true);
    }
    if (entities.isIgnored(alter.to())) {
      return List.of(deleteTable(alter.from()));
    }
    Optional<Lineage.Backing> was = lineage.backing(alter.before());
    Optional<Lineage.Backing> is = lineage.backing(alter.after());
    List<HookMessage> messages = new ArrayList<>();
    if (!entities.isPruned(alter.from())) {
      messages.addAll(reshapeParts(alter));
    }
    if (alter.renamesTable()) {
      Entity renamed =
          Entity.of(names.table(alter.to()))
              .with("name", alter.to().name())
              .with("aliases", List.of(alter.from().name()));
      messages.add(HookMessage.partialUpdate(user, names.table(alter.from()), renamed));
    }
    if (was.isPresent() && is.isEmpty()) {
      messages.add(HookMessage.delete(user, List.of(lineage.creation(alter.before()))));
    } else if (was.isPresent() && alter.renamesTable()) {
      EntityId process = lineage.creation(alter.after());
      messages.add(rename(lineage.creation(alter.before()), process, process.qualifiedName()));
    }
    boolean moved = is.isPresent() && was.filter(is.get()::sameAs).isEmpty();
    messages.add(graph(alter.after(), withLineage || moved).update(user));
    if (withLineage) {
      messages.addAll(loads(alter.after(), TableDetailStore.loads(transaction, alter.after())));
    }
    CommittedLoad.behind(alter.before(), alter.after(), user)
        .ifPresent(load -> messages.addAll(loads(alter.after(), List.of(load))));
    return messages;
  }

  /** Deletes and renames column and storage entities, whose names include the table's name. */
  private List<HookMessage> reshapeParts(SchemaChange alter) {
    List<HookMessage> messages = new ArrayList<>();
    if (!alter.dropped().isEmpty()) {
      messages.add(
          HookMessage.delete(
              user, alter.dropped().stream().map(it -> names.column(alter.from(), it)).toList()));
    }
    alter
        .kept()
        .forEach(
            (old, name) -> {
              if (alter.renamesTable() || !old.equals(name)) {
                messages.add(
                    rename(names.column(alter.from(), old), names.column(alter.to(), name), name));
              }
            });
    if (alter.renamesTable()) {
      messages.add(
          HookMessage.partialUpdate(
              user, names.storage(alter.from()), Entity.of(names.storage(alter.to()))));
    }
    return messages;
  }

  private EntityGraph graph(Table declared, boolean withBacking) {
    Table table = declared.deepCopy();
    Masking.mask(table);
    TableDetailStore.addConstraints(transaction, table);
    EntityGraph graph = entities.table(table);
    return lineage
        .backing(table)
        .filter(backing -> withBacking)
        .map(backing -> graph.plus(lineage.of(table, backing)))
        .orElse(graph);
  }

  private List<HookMessage> loads(Table table, List<CommittedLoad> loads) {
    List<HookMessage> messages = new ArrayList<>();
    for (int from = 0; from < loads.size(); from += LOADS_PER_MESSAGE) {
      loads.subList(from, Math.min(from + LOADS_PER_MESSAGE, loads.size())).stream()
          .map(load -> lineage.of(table, load))
          .reduce(EntityGraph::plus)
          .ifPresent(graph -> messages.add(graph.create(user)));
    }
    return messages;
  }

  private HookMessage rename(EntityId from, EntityId to, String name) {
    return HookMessage.partialUpdate(user, from, Entity.of(to).with("name", name));
  }

  private HookMessage deleteTable(TableKey table) {
    return HookMessage.delete(user, List.of(names.table(table)));
  }
}
