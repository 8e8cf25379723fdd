package io.skep.core.privilege;

import io.skep.core.database.Databases;
import io.skep.core.model.Failure;
import io.skep.core.partition.Partitions;
import io.skep.core.sql.Postgres;
import io.skep.core.sql.SqlFragment;
import io.skep.core.sql.Transaction;
import io.skep.core.table.StoredTable;
import io.skep.core.table.Tables;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.PrincipalPrivilegeSet;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.PrivilegeGrantInfo;
import org.jspecify.annotations.Nullable;

/**
 * Privileges on objects. A grant follows its object through renames and goes when the object does.
 * A bag applies whole or not at all.
 */
public final class Privileges {
  /** Hive's name for grants that were made through SQL, as opposed to copied from a plugin. */
  private static final String SQL_AUTHORIZER = "SQL";

  private static final String PER_PARTITION = "PARTITION_LEVEL_PRIVILEGE";
  private static final SqlFragment NOTHING = new SqlFragment("false", query -> {});

  private final Postgres postgres;
  private final Targets targets;

  public Privileges(Postgres postgres, Databases databases, Tables tables, Partitions partitions) {
    this.postgres = postgres;
    this.targets = new Targets(databases, tables, partitions);
  }

  public void grant(@Nullable PrivilegeBag bag) {
    postgres.execute(transaction -> new GrantChanges(transaction, targets, bag).grant());
  }

  public void revoke(@Nullable PrivilegeBag bag, boolean onlyGrantOption) {
    postgres.execute(
        transaction -> new GrantChanges(transaction, targets, bag).revoke(onlyGrantOption));
  }

  /** Makes the bag the authorizer's only grants on the object, or on all of a table's columns. */
  public void refresh(
      @Nullable HiveObjectRef object, @Nullable String authorizer, @Nullable PrivilegeBag bag) {
    HiveObjectRef scope = required(object);
    postgres.execute(
        transaction -> new GrantChanges(transaction, targets, bag).refresh(scope, authorizer));
  }

  /**
   * Direct grants. With no principal name, those of everyone. An object with no database stands for
   * all objects of its type, and one with no type for everything.
   */
  public List<HiveObjectPrivilege> list(
      @Nullable String name, @Nullable PrincipalType type, @Nullable HiveObjectRef object) {
    HiveObjectRef scope = required(object);
    return postgres.snapshot(
        transaction ->
            GrantListing.where(transaction, to(name, type).and(within(transaction, scope))));
  }

  /** What the user and the groups hold on exactly this object, directly or through roles. */
  public PrincipalPrivilegeSet heldOn(
      @Nullable HiveObjectRef object, @Nullable String user, @Nullable List<String> groups) {
    HiveObjectRef named = required(object);
    return postgres.snapshot(
        transaction -> {
          Optional<Target> target = targets.find(transaction, named);
          Holdings holdings =
              GrantStore.holdings(
                  transaction, holders(user, groups), target.map(Target::itself).orElse(NOTHING));
          return Level.of(named) == Level.GLOBAL
              ? holdings.global()
              : target.map(holdings::on).orElseGet(holdings::nothing);
        });
  }

  /** Stores the privileges that came inside a new table. Runs no statement if there are none. */
  public void grantInitial(
      Transaction transaction, StoredTable table, @Nullable PrincipalPrivilegeSet privileges) {
    if (privileges == null) {
      return;
    }
    Target target = Target.table(table.id());
    Set<Grant> grants = new LinkedHashSet<>();
    grants.addAll(initial(target, PrincipalType.USER, privileges.getUserPrivileges()));
    grants.addAll(initial(target, PrincipalType.GROUP, privileges.getGroupPrivileges()));
    grants.addAll(initial(target, PrincipalType.ROLE, privileges.getRolePrivileges()));
    GrantStore.insert(transaction, grants);
  }

  /** Copies the table's grants to new partitions, if the table asks for that. */
  public void inherit(Transaction transaction, StoredTable table, List<Long> partitionIds) {
    if (arePerPartition(table)) {
      GrantStore.copyToPartitions(transaction, table.id(), partitionIds);
    }
  }

  /** The caller has locked or deleted these partitions. */
  public void dropPartitions(Transaction transaction, long tableId, List<Long> partitionIds) {
    GrantStore.deleteOfPartitions(transaction, tableId, partitionIds);
  }

  /**
   * As {@link #heldOn} for each partition of the table, by its id. One statement reads them all.
   */
  public Function<Long, PrincipalPrivilegeSet> ofPartitions(
      Transaction transaction,
      StoredTable table,
      @Nullable String user,
      @Nullable List<String> groups) {
    SqlFragment inTable = new SqlFragment("g.table_id = ?", query -> query.bind(table.id()));
    Holdings holdings =
        GrantStore.holdings(
            transaction, holders(user, groups), inTable.and(Level.PARTITION.anyObject()));
    return id -> holdings.on(Target.table(table.id()).partition(id));
  }

  /** Whether new partitions inherit grants, and the calls "with auth" return them. */
  public static boolean arePerPartition(StoredTable table) {
    return Boolean.parseBoolean(table.parameters().get(PER_PARTITION));
  }

  private SqlFragment within(Transaction transaction, HiveObjectRef scope) {
    if (!scope.isSetObjectType()) {
      return SqlFragment.TRUE;
    }
    if (!scope.isSetDbName()) {
      return Level.of(scope).anyObject();
    }
    return targets.find(transaction, scope).map(Target::itself).orElse(NOTHING);
  }

  private static SqlFragment to(@Nullable String name, @Nullable PrincipalType type) {
    if (name == null) {
      return SqlFragment.TRUE;
    }
    return new SqlFragment(
        "g.principal_name = ? AND g.principal_type = coalesce(?, g.principal_type)",
        query -> query.bind(name).bind(type));
  }

  private static List<Principal> holders(@Nullable String user, @Nullable List<String> groups) {
    List<Principal> holders = new ArrayList<>();
    if (user != null) {
      holders.add(new Principal(PrincipalType.USER, user));
      holders.add(Principal.role(Roles.PUBLIC));
    }
    if (groups != null) {
      groups.forEach(group -> holders.add(new Principal(PrincipalType.GROUP, group)));
    }
    return holders;
  }

  private static List<Grant> initial(
      Target table, PrincipalType type, @Nullable Map<String, List<PrivilegeGrantInfo>> byName) {
    List<Grant> grants = new ArrayList<>();
    if (byName != null) {
      byName.forEach(
          (name, infos) -> {
            Principal principal = Principal.of(type, name);
            infos.forEach(info -> grants.addAll(Grant.of(table, principal, info, SQL_AUTHORIZER)));
          });
    }
    return grants;
  }

  private static HiveObjectRef required(@Nullable HiveObjectRef object) {
    if (object == null) {
      throw Failure.REFUSED.because("The privilege's object is missing");
    }
    return object;
  }
}
