package io.skep.server.cli;

import io.skep.core.model.Settings;
import io.skep.infoschema.query.ReaderLogins;
import io.skep.schema.DatabaseAddress;
import io.skep.schema.Migrator;
import io.skep.schema.Migrator.Migration;
import io.skep.schema.SetupException;
import io.skep.schema.local.PrivatePostgres;
import io.skep.server.config.ServerConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "migrate",
    header = "Create or upgrade the schema in PostgreSQL.",
    description =
        "%nApplies every pending migration in one transaction. It needs no superuser, and several"
            + " may run at once.%n",
    abbreviateSynopsis = true,
    sortOptions = false)
final class MigrateCommand implements Runnable {
  enum Report {
    INFO,
    VALIDATE
  }

  @Mixin final SettingOptions options = new SettingOptions();

  @Parameters(
      arity = "0..1",
      paramLabel = "info|validate",
      description = {
        "info: list the migrations and their states.",
        "validate: fail unless this release can serve from the schema."
      })
  @Nullable Report report;

  @Option(names = "--dry-run", order = 3, description = "List what would be applied, and stop.")
  boolean dryRun;

  @Override
  public void run() {
    ServerConfig config = options.resolve();
    Optional<DatabaseAddress> database = config.database();
    if (database.isPresent()) {
      runOn(database.get(), config.settings());
      return;
    }
    Path home = config.privateDatabaseHome();
    if ((dryRun || report != null) && !PrivatePostgres.existsIn(home)) {
      throw new SetupException(
          "There is no database in " + home + ". Give --database-url, or another --data-dir.");
    }
    try (PrivatePostgres postgres = PrivatePostgres.start(home, 0, 0)) {
      runOn(postgres.address(), config.settings());
    }
  }

  private void runOn(DatabaseAddress database, Settings settings) {
    Migrator migrator = new Migrator(database);
    if (report == Report.INFO) {
      for (Migration migration : migrator.info()) {
        print(migration.state().name().toLowerCase(Locale.ROOT), migration);
      }
    } else if (report == Report.VALIDATE) {
      migrator.validate();
      System.out.println("The schema suits this release.");
    } else {
      List<Migration> migrations = dryRun ? migrator.pending() : migrator.migrate();
      migrations.forEach(migration -> print(dryRun ? "pending" : "applied", migration));
      System.out.println(
          dryRun && !migrations.isEmpty()
              ? "This was a dry run: nothing changed."
              : "The schema is up to date.");
      if (!dryRun) {
        printForDba(new ReaderLogins(database, settings).install());
      }
    }
  }

  private static void printForDba(List<String> statements) {
    if (!statements.isEmpty()) {
      System.out.println(
          "This login may not manage roles. For the read-only logins, have a DBA run this in the"
              + " same database:");
      statements.forEach(statement -> System.out.println(statement + ";"));
    }
  }

  private static void print(String state, Migration migration) {
    System.out.printf("%-8s %3s  %s%n", state, migration.version(), migration.description());
  }
}
