package io.skep.schema.backup;

import static io.skep.schema.TestPostgres.execute;
import static io.skep.schema.TestPostgres.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.schema.DatabaseAddress;
import io.skep.schema.Migrator;
import io.skep.schema.SchemaCheck;
import io.skep.schema.SetupException;
import io.skep.schema.TestPostgres;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
  private static final String CATALOGS =
      "SELECT string_agg((id, name, description, location, create_time)::text, '|' ORDER BY id) FROM skep.catalogs c";

  @TempDir Path directory;
  private final String source = TestPostgres.migratedDatabase();
  private Path file;

  @BeforeEach
  void fill() {
    file = directory.resolve("backup.gz");
    execute(
        source,
        """
        INSERT INTO skep.catalogs (name, description, location, create_time)
        VALUES ('lake', E'tab\\t, lines\\r\\n\\\\.\\nend\\n, \\\\N, \\x01\\x01 and 🐝', 'file:/lake', 1)
        """);
  }

  @Test
  void restoresRowsAndSequencesWithoutASuperuserOrItsSecrets() throws IOException {
    String url = TestPostgres.emptyDatabase();
    execute(
        url,
        """
        CREATE ROLE restorer LOGIN PASSWORD 'word';
        CREATE SCHEMA skep AUTHORIZATION restorer; CREATE SCHEMA skep_info AUTHORIZATION restorer;
        CREATE SCHEMA skep_visible AUTHORIZATION restorer
        """);
    DatabaseAddress target = new DatabaseAddress(url).as("restorer", "word");
    backUp(source);

    new Restore(file).into(target, false);
    String login = value(url, "SELECT l FROM skep.query_login l");
    new Restore(file).into(target, true);

    new Migrator(target).validate();
    String keys = "SELECT count(*) FROM pg_constraint WHERE connamespace = 'skep'::regnamespace";
    for (String query :
        new String[] {
          CATALOGS, keys, "TABLE skep.identity", "SELECT nextval('skep.catalogs_id_seq')"
        }) {
      assertThat(value(url, query)).isEqualTo(value(source, query));
    }
    assertThat(value(url, "SELECT l FROM skep.query_login l")).isEqualTo(login);
    assertThat(text()).doesNotContain(value(source, "SELECT password FROM skep.query_login"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void coversATableThatNoListNames() throws IOException {
    execute(source, "CREATE TABLE skep.later (id serial, word text)");
    execute(source, "INSERT INTO skep.later (word) VALUES ('kept')");

    assertThat(backUp(source).rows()).containsEntry("later", 1L);
    assertThat(text()).contains("table\tlater\tid\tword\n1\tkept\n", "sequence\tlater_id_seq\t1\n");
  }

  @Test
  void seesOneMomentWhileWritersGoOn() throws IOException {
    execute(
        source,
        """
        INSERT INTO skep.catalogs (name, location, create_time)
        SELECT n, md5(n::text), 1 FROM generate_series(1, 20000) n
        """);
    ByteArrayOutputStream interrupted =
        new ByteArrayOutputStream() {
          private int writes;

          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            // The first write is gzip's header. By the third, the catalogs are half read.
            if (++writes == 3) {
              execute(source, "INSERT INTO skep.roles VALUES ('late', NULL, 1)");
            }
            super.write(bytes, offset, length);
          }
        };

    Map<String, Long> rows = Backup.toStream(new DatabaseAddress(source), interrupted).rows();

    assertThat(value(source, "SELECT count(*) FROM skep.roles")).isEqualTo("3");
    assertThat(rows).containsEntry("roles", 2L).containsEntry("catalogs", 20_001L);
  }

  @Test
  void backupOfAnOlderSchemaIsMigrated() throws Exception {
    String old = TestPostgres.emptyDatabase();
    EarlierDatabases.migrateTo(old, 10);
    execute(old, "INSERT INTO skep.catalogs (name, location, create_time) VALUES ('old', '/', 1)");
    assertThat(backUp(old).version()).isEqualTo(10);

    new Restore(file).into(new DatabaseAddress(source), true);

    new Migrator(new DatabaseAddress(source)).validate();
    assertThat(value(source, CATALOGS)).isEqualTo(value(old, CATALOGS));
  }

  @Test
  void restoredPipesArePaused() {
    execute(
        source,
        """
        INSERT INTO skep.pipes (id, database_id, table_id, name, statement, every_seconds,
                                settle_seconds, user_groups, state)
        VALUES (gen_random_uuid(), 1, 1, 'orders', '', 10, 10, '{}', 'RUNNING')
        """);
    backUp(source);

    Restore.Outcome outcome = new Restore(file).into(new DatabaseAddress(source), true);

    assertThat(outcome.abandoned()).singleElement().asString().contains("orders is paused");
    assertThat(value(source, "SELECT state FROM skep.pipes WHERE finished_at IS NOT NULL"))
        .isEqualTo("CANCELLED");
  }

  @Test
  void everyCutAndEveryFlippedBitIsRefused() throws IOException {
    backUp(source);
    byte[] whole = Files.readAllBytes(file);
    String text = text();
    Random random = new Random(5);

    for (int at = 0; at < whole.length; at++) {
      Files.write(file, Arrays.copyOf(whole, at));
      assertThatThrownBy(() -> new Restore(file)).hasMessageContaining("cut short");

      byte[] flipped = whole.clone();
      flipped[at] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, flipped);
      try {
        new Restore(file);
        // A few bits, such as those of gzip's time stamp, mean nothing.
        assertThat(text()).isEqualTo(text);
      } catch (SetupException e) {
        assertThat(e).hasMessageMatching(".*(damaged|not a file that).*");
      }
    }
  }

  @Test
  void refusalLeavesTheTargetAsItWas() throws IOException {
    backUp(source);
    execute(source, "UPDATE skep.catalogs SET description = 'newer'");
    DatabaseAddress target = new DatabaseAddress(source);

    assertThatThrownBy(() -> new Restore(file).into(target, false))
        .hasMessageContainingAll("not empty", "--overwrite");
    Path orphan = edited(text -> text.replace("table\tdescriptors", "table\tstrangers"));
    assertThatThrownBy(() -> new Restore(orphan).into(target, true))
        .hasMessageContaining("strangers");
    Path badRow = edited(text -> text.replace("file:/lake\t1", "file:/lake\tone"));
    assertThatThrownBy(() -> new Restore(badRow).into(target, true))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("integer");
    Path newer =
        edited(text -> text.replace("schema\t" + SchemaCheck.latestVersion(), "schema\t999"));
    assertThatThrownBy(() -> new Restore(newer)).hasMessageContainingAll("999", "Upgrade Skep");
    execute(source, "CREATE VIEW public.mine AS SELECT name FROM skep.catalogs");
    assertThatThrownBy(() -> new Restore(file).into(target, true))
        .hasMessageContaining("public.mine");

    assertThat(value(source, "SELECT description FROM skep.catalogs")).isEqualTo("newer");
    assertThat(value(source, "TABLE public.mine")).isEqualTo("lake");
  }

  @Test
  void failedBackupLeavesTheLastOneAndNothingElse() throws IOException {
    backUp(source);
    byte[] last = Files.readAllBytes(file);

    assertThatThrownBy(() -> backUp(TestPostgres.emptyDatabase()))
        .hasMessageContaining("no Skep schema");

    assertThat(file).hasBinaryContent(last);
    assertThat(directory.toFile().list()).containsExactly("backup.gz");
  }

  private BackupContents backUp(String url) {
    return Backup.toFile(new DatabaseAddress(url), file);
  }

  private String text() throws IOException {
    try (InputStream text = new GZIPInputStream(Files.newInputStream(file))) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  private Path edited(UnaryOperator<String> edit) throws IOException {
    Path copy = Files.createTempFile(directory, "edited", ".gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(copy))) {
      out.write(edit.apply(text()).getBytes(UTF_8));
    }
    return copy;
  }
}
