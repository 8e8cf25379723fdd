package io.skep.server.security;

import static io.skep.server.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class PipeAccessTest extends SecuredTest {
  private static final String CREATE =
      "CREATE PIPE sales.p EVERY 9 MINUTES SETTLE 0 SECONDS AS COPY INTO sales.t FROM '@landing'";

  @Test
  void aPipeHasItsOwnersPresentRightsAndIsHiddenFromStrangers() throws Exception {
    User ann = user("ann", "loaders");
    server.land("1.csv", "n\nsecret\n");
    owner.run("CREATE TABLE sales.t (n INT)");
    assertThat(ann.denial(CREATE)).endsWith("CREATE on the database hive.sales");
    owner.run("GRANT CREATE ON DATABASE sales TO ann");
    assertThat(ann.denial(CREATE)).endsWith("INSERT on the table hive.sales.t");
    owner.run("GRANT INSERT ON sales.t TO GROUP loaders", "GRANT INSERT ON sales.t TO stranger");
    assertThat(ann.denial(CREATE)).contains("USAGE");
    admin.run("GRANT USAGE ON SOURCE landing TO ann");
    ann.run(CREATE);
    await("RUNNING|0", "secret");

    for (String query : List.of("SHOW PIPES", "SELECT * FROM pipes", "SELECT * FROM pipe_files")) {
      assertThat(ann.rows(query)).hasSize(1);
      assertThat(stranger.rows(query)).isEmpty();
    }
    for (String change :
        List.of("ALTER PIPE sales.p PAUSE", "ALTER PIPE sales.p REFRESH", "DROP PIPE sales.p")) {
      assertThat(stranger.denial(change)).contains("ownership");
    }

    admin.run("REVOKE USAGE ON SOURCE landing FROM ann");
    server.land("2.csv", "n\n2\n");
    admin.run("ALTER PIPE sales.p RESUME");
    await("FAILING|0", "ann needs USAGE");
    admin.run("GRANT USAGE ON SOURCE landing TO ann", "ALTER PIPE sales.p RESUME");
    await("RUNNING|1", "");
    assertThat(owner.rows("SELECT DISTINCT user_name FROM loads")).containsExactly("ann");

    user("ann").run("ALTER PIPE sales.p RESUME");
    await("FAILING|1", "ann needs INSERT");

    owner.run(
        "DROP TABLE sales.t",
        "CREATE TABLE sales.t (n INT)",
        "GRANT SELECT ON sales.t TO stranger");
    assertThat(stranger.rows("SELECT * FROM pipes")).isEmpty();
    assertThat(ann.rows("SELECT table_name FROM pipes")).containsExactly("t");
    owner.run("DROP PIPE sales.p");
  }

  private void await(String stateAndRecords, String error) throws InterruptedException {
    eventually(
        () ->
            assertThat(owner.rows("SELECT state, records, last_error FROM pipes").get(0))
                .startsWith(stateAndRecords)
                .contains(error));
  }
}
