package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Whether a row passes a foreign key tells what the parent holds. */
class KeyPermissionsTest extends SecuredTest {
  private static final String COPY = "COPY INTO sales.child FROM '@landing/a.csv'";

  @Test
  void lookingUpAParentNeedsSelectOnIt() throws Exception {
    server.land("a.csv", "id\n1\n");
    admin.run(
        "CREATE TABLE sales.zzhidden (id INT PRIMARY KEY ENABLE)",
        "CREATE TABLE sales.child (id INT CONSTRAINT link REFERENCES zzhidden ENABLE, up INT)",
        "COPY INTO sales.zzhidden FROM '@landing/a.csv'",
        "GRANT USAGE ON SOURCE landing TO stranger",
        "GRANT INSERT, ALTER ON sales.child TO stranger");
    assertThat(stranger.denial("VALIDATE TABLE sales.child")).contains("SELECT on");
    admin.run("GRANT SELECT ON sales.child TO stranger");

    for (String statement :
        List.of(COPY, COPY + " (VALIDATE true)", "VALIDATE TABLE sales.child")) {
      assertThat(stranger.denial(statement))
          .endsWith("SELECT on the table that a foreign key references");
    }
    admin.run("GRANT INSERT ON sales.zzhidden TO stranger");
    for (String flag : List.of("VALIDATE", "ENABLE")) {
      assertThat(
              stranger.denial(
                  "ALTER TABLE sales.child ADD FOREIGN KEY (up) REFERENCES zzhidden " + flag))
          .contains("SELECT on");
    }
    server.land("b.csv", "id\n2\n");
    admin.run("COPY INTO sales.child FROM '@landing/b.csv' (ON_ERROR 'continue')");
    assertThat(stranger.rows("SELECT * FROM load_errors").toString())
        .contains("the parent table has no such key")
        .doesNotContain("zzhidden");

    admin.run("GRANT SELECT ON sales.zzhidden TO stranger");
    assertThat(stranger.rows(COPY).get(0)).startsWith("1|0|");
    assertThat(stranger.rows("VALIDATE TABLE sales.child"))
        .containsExactly("link|FOREIGN KEY|true|0|null");

    admin.run(
        "REVOKE SELECT, INSERT, ALTER ON sales.child FROM stranger",
        "GRANT DELETE ON sales.zzhidden TO stranger");
    String load = admin.rows("SELECT load_id FROM loads WHERE table_name = 'zzhidden'").get(0);
    assertThatThrownBy(() -> stranger.run("UNDO LOAD '" + load + "'"))
        .hasMessageContaining("an enabled foreign key of another table")
        .hasMessageNotContaining("child");
  }
}
