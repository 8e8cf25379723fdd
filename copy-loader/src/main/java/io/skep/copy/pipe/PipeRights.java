package io.skep.copy.pipe;

import io.skep.copy.source.Sources;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.auth.access.Access;
import io.skep.core.auth.access.Permission;
import io.skep.core.model.Caller;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.TableKey;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Holds a pipe to the rights that its owner has now. */
final class PipeRights {
  private final Postgres postgres;
  private final Access access;
  private volatile Map<String, Function<String, List<String>>> directories = Map.of();

  PipeRights(Postgres postgres, Access access) {
    this.postgres = postgres;
    this.access = access;
  }

  void lookUpGroupsIn(Map<String, Function<String, List<String>>> byName) {
    directories = byName;
  }

  /** A directory speaks for the user only if it gives the very groups that the login did. */
  PipeOwner ownerFor(Caller caller) {
    String user = caller.userName();
    for (Map.Entry<String, Function<String, List<String>>> directory : directories.entrySet()) {
      if (user != null && gives(directory.getValue(), user, caller.groups())) {
        return new PipeOwner(user, caller.groups(), directory.getKey());
      }
    }
    return new PipeOwner(user, caller.groups(), null);
  }

  Caller callerFor(PipeOwner owner) {
    String user = owner.user();
    if (user == null) {
      if (access.checks(Caller.ANONYMOUS)) {
        throw Failure.DENIED.because(
            "The pipe has no owner, since it was made without a login. Drop it, and create it again");
      }
      return Caller.ANONYMOUS;
    }
    return Caller.proven(
        user,
        owner.directory() == null
            ? owner.groups()
            : directories.getOrDefault(owner.directory(), gone -> List.of()).apply(user));
  }

  /** What the pipe's COPY INTO would need. With permissions off, this costs no statement. */
  void require(Caller caller, long tableId, CopyStatement copy) {
    if (!access.checks(caller)) {
      return;
    }
    postgres.scan(
        transaction -> {
          access.require(transaction, caller, Permission.INSERT, tableId, "the pipe's table");
          if (copy.options().evolves()) {
            access.require(transaction, caller, Permission.ALTER, tableId, "the pipe's table");
          }
        });
    access.requireSource(caller, Sources.nameIn(copy));
  }

  /** A pipe is controlled by its owner, and by the owners of its database and of its table. */
  void requireControl(Transaction transaction, Caller caller, TableKey name, Pipe pipe) {
    if (!isOwner(caller, pipe)
        && !access.allows(transaction, caller, Permission.OWN, name.database())) {
      access.require(transaction, caller, Permission.OWN, pipe.tableId(), "the pipe " + name);
    }
  }

  static boolean isOwner(Caller caller, Pipe pipe) {
    return caller.userName() != null && caller.userName().equals(pipe.owner().user());
  }

  private static boolean gives(
      Function<String, List<String>> directory, String user, List<String> groups) {
    try {
      return Set.copyOf(directory.apply(user)).equals(Set.copyOf(groups));
    } catch (MetastoreException e) {
      if (e.failure() != Failure.DENIED) {
        throw e;
      }
      return false;
    }
  }
}
