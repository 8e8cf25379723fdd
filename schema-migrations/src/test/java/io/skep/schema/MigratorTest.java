package io.skep.schema;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MigratorTest {
  @Test
  void migratedDatabaseHasOneIdentity() {
    String url = TestPostgres.migratedDatabase();

    assertThat(SchemaCheck.needsMigration(new DatabaseAddress(url))).isFalse();
    assertThat(TestPostgres.value(url, "SELECT count(*) FROM skep.identity")).isEqualTo("1");
  }
}
