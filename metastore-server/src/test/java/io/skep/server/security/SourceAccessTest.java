package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceAccessTest extends SecuredTest {
  private static final String CREATE = "CREATE TABLE sales.made AS SELECT * FROM '@landing/a.csv'";

  @Test
  void lookingAtFilesCreatingATableAndEvolvingItEachNeedTheirGrant() throws Exception {
    server.land("a.csv", "id\n1\n");
    server.land("b.csv", "id,more\n2,x\n");
    List<String> looks =
        List.of("LIST '@landing'", "DESCRIBE '@landing'", "SELECT * FROM '@landing'");
    for (String look : looks) {
      assertThat(stranger.denial(look)).contains("USAGE");
    }
    assertThat(owner.denial(CREATE)).contains("USAGE");
    admin.run("GRANT USAGE ON SOURCE landing TO stranger");
    for (String look : looks) {
      assertThat(stranger.rows(look)).hasSize(2);
    }
    assertThat(stranger.denial(CREATE)).contains("CREATE");

    admin.run("GRANT CREATE ON DATABASE sales TO stranger");
    Path elsewhere = directory.resolve("elsewhere");
    assertThat(stranger.denial(CREATE.replace(" AS ", " LOCATION '" + elsewhere + "' AS ")))
        .contains("USAGE");
    assertThat(elsewhere).doesNotExist();
    stranger.run(CREATE, "ALTER TABLE sales.made SET OWNER someone");

    admin.run("GRANT INSERT ON sales.made TO stranger");
    String evolve = "COPY INTO sales.made FROM '@landing' (ON_COLUMN_MISMATCH 'evolve')";
    assertThat(stranger.denial(evolve)).contains("ALTER");
    admin.run("GRANT ALTER ON sales.made TO stranger");
    assertThat(stranger.rows(evolve).get(0)).contains("New columns: more");
  }
}
