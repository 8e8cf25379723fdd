package io.skep.schema.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.schema.DatabaseAddress;
import io.skep.schema.SetupException;
import io.skep.schema.TestPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivatePostgresTest {
  @TempDir Path directory;

  @Test
  void isDurableAndPrivateUnderADirectoryThatOthersCannotEnter() throws IOException {
    DurableFiles.permit(directory, "rwx------");
    Path home = directory.resolve("it's a $home");

    try (PrivatePostgres postgres = PrivatePostgres.start(home, 0, 0)) {
      Map.of(
              "fsync", "on",
              "synchronous_commit", "on",
              "full_page_writes", "on",
              "jit", "off",
              "listen_addresses", "127.0.0.1",
              "unix_socket_directories", "")
          .forEach(
              (name, value) ->
                  assertThat(TestPostgres.value(url(postgres), "SHOW " + name)).isEqualTo(value));
      DatabaseAddress stranger =
          new DatabaseAddress(postgres.address().url() + "?user=skep&password=wrong");
      assertThatThrownBy(stranger::connect).hasMessageContaining("authentication failed");
    }

    assertThat(permissions(directory)).isEqualTo("rwx------");
    assertThat(permissions(home.resolve("password"))).isEqualTo("rw-------");
    assertThat(home.resolve("data/postmaster.pid")).doesNotExist();
  }

  @Test
  void packagedProgramsServeWhenNoneAreInstalledAndKeepTheirDataAfterwards() {
    try (PrivatePostgres postgres = PrivatePostgres.start(directory, 0, 0, false, false)) {
      TestPostgres.execute(url(postgres), "CREATE TABLE kept AS SELECT 'yes' AS answer");
      assertThat(TestPostgres.value(url(postgres), "SHOW server_version")).startsWith("17.");
    }

    try (PrivatePostgres postgres = PrivatePostgres.startDisposable(directory, 0)) {
      assertThat(TestPostgres.value(url(postgres), "SELECT answer FROM kept")).isEqualTo("yes");
    }
  }

  @Test
  void leftoversAreClearedWithoutSignallingTheProcessThatInheritedThePid() throws IOException {
    Files.createDirectories(directory.resolve("new-1/base"));
    PrivatePostgres.startDisposable(directory, 0).close();
    Process bystander = new ProcessBuilder("cat").start();
    Files.writeString(directory.resolve("data/postmaster.pid"), bystander.pid() + "\n");

    try (PrivatePostgres postgres = PrivatePostgres.startDisposable(directory, 0)) {
      assertThat(TestPostgres.value(url(postgres), "SELECT 1")).isEqualTo("1");
      assertThat(bystander.isAlive()).isTrue();
      assertThat(directory.resolve("new-1")).doesNotExist();
    } finally {
      bystander.destroy();
    }
  }

  @Test
  void dataOfAnAbsentVersionIsLeftAlone() throws IOException {
    Path version = Files.createDirectory(directory.resolve("data")).resolve("PG_VERSION");
    Files.writeString(version, "99\n");

    assertThatThrownBy(() -> PrivatePostgres.start(directory, 0, 0))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("needs PostgreSQL 99");
    assertThat(version).hasContent("99");
  }

  private static String url(PrivatePostgres postgres) {
    DatabaseAddress address = postgres.address();
    return address.url() + "?user=skep&password=" + address.login().get("password");
  }

  private static String permissions(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
