package io.skep.copy.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Files that grow after a load with a footer, a path to the records, or row numbers. */
class GrownShapesTest extends LoadTest {
  private static final String ANY = "COPY INTO sales.t FROM '@in'";
  private static final String FOOTER = ANY + " (SKIP_FOOTER 1)";
  private static final String NUMBERS =
      "COPY INTO sales.t (id, name) FROM (SELECT METADATA$FILE_ROW_NUMBER, id::int FROM '@in')";

  private String text = "";

  @BeforeEach
  void create() {
    createTable();
  }

  private void grow(String name, String more) {
    text += more;
    write(name, text);
  }

  private String fault(String sql) {
    return run(sql).problem().message();
  }

  @Test
  void anOldFooterIsSkippedAndRowsTakenForOneAreLoaded() {
    grow("a.csv", "id\n1\n\"Total: 1\n");
    copy(FOOTER);
    grow("a.csv", "2\n3\n");
    assertThat(copy(FOOTER).notes())
        .anyMatch(note -> note.contains("were the footer before the file grew: 1"));
    assertThat(ids()).containsExactly(1, 2);

    grow("a.csv", "4\n");
    assertThat(fault(FOOTER)).contains("line 5", "could be a row");
    grow("a.csv", "Total: 4");
    copy(FOOTER);
    assertThat(ids()).containsExactly(1, 2, 3, 4);
  }

  @Test
  void rowsThatALoadWithoutAFooterTookAreNotTakenAgain() {
    grow("a.csv", "id\n1\n2\n");
    copy(ANY);
    grow("a.csv", "3\nTotal: 3\n");

    assertThat(fault(ANY + " (SKIP_FOOTER 3)")).contains("fewer lines than SKIP_FOOTER");
    copy(FOOTER);
    assertThat(ids()).containsExactly(1, 2, 3);
  }

  @Test
  void rowNumbersGoOnAfterAFooter() {
    grow("a.csv", "id\n7\n\n7\nEnd\n");
    copy(NUMBERS + " (SKIP_FOOTER 1)");
    grow("a.csv", "id\n7\nEnd\n");
    copy(NUMBERS + " (SKIP_FOOTER 1)");
    grow("a.csv", "7\nEnd\n");
    copy(NUMBERS + " (SKIP_FOOTER 1)");

    assertThat(ids()).containsExactly(1, 2, 4, 6);
  }

  @Test
  void aFileOfDocumentsGrowsByDocuments() {
    String sql = NUMBERS + " (RECORD_PATH 'rows')";
    grow("a.json", "{\"rows\": [{\"id\": 7}, {\"id\": 7}]}");
    copy(sql);
    grow("a.json", "\n{\n\"rows\": [{\"id\": 7}]}");
    copy(sql);
    assertThat(ids()).containsExactly(1, 2, 3);

    write("a.json", text.replace("7}]}\n", "7}, {\"id\": 8}]}\n"));
    assertThat(refusal(sql)).contains("has changed");
  }
}
