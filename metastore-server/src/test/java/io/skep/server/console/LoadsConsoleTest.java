package io.skep.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.server.ServerPerClass;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Loads, in a real browser. */
class LoadsConsoleTest extends ServerPerClass {
  private static Browser browser;

  private final String copy =
      "COPY INTO %1$s.t FROM '@landing/%1$s' (ON_ERROR 'continue'".formatted(db);

  @BeforeAll
  static void startBrowser(@TempDir Path downloads) throws IOException {
    Browser.assumeInstalled();
    browser = new Browser(downloads);
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void createTable() throws IOException {
    sql("CREATE TABLE $.t (id INT)");
    server.land(db + "/<b>a.csv", "id\n1\n<i>two</i>\n3\n");
  }

  @AfterEach
  void pagesWereQuiet() {
    assertThat(browser.takeComplaints()).isEmpty();
  }

  @Test
  void theSqlBoxShowsProgressAndThenLeadsToTheLoad() throws Exception {
    try (AutoCloseable lock = server.lock(db, "t")) {
      open("sql?q=" + URLEncoder.encode(copy + ")", UTF_8));
      browser.pressWithControl(Keys.ENTER);
      browser.expectSomewhere(".result .load-progress", "1 of 1 file");
    }
    browser.expectSomewhere(".result td", "snapshot_id");
    String snapshot = rows("SELECT snapshot_id FROM loads WHERE table_schema = '$'").get(0);
    browser.expectSomewhere(".result td", "\n" + snapshot + "\n");

    browser.click(".result td a");
    browser.expect("td .name, td .badge", "@landing/" + db + "/<b>a.csv", "Partially loaded");
    browser.expectSomewhere(".facts code", snapshot + "\n");
    browser.click("a[href$='tab=errors']");
    browser.expect("td.number, td code", "3", "<i>two</i>");
    browser.expect(".actions .button", "Download the rejected rows", "Retry", "Open in SQL");
  }

  @Test
  void aTablesLoadsKeepThemselvesCurrentAndCanBeCancelled() throws Exception {
    open("tables/hive/" + db + "/t?tab=loads");
    browser.expect(".state-title", "No loads");

    try (AutoCloseable lock = server.lock(db, "t")) {
      sql(copy + ", WAIT false)");
      browser.expect("td .badge", "Running");
      browser.click("td a");
      browser.click(".load-progress button");
      browser.expect(".title-row .badge", "Cancelled");
    }
    browser.click(".trail a");
    browser.expect("tbody tr:first-child :is(.name, .badge)", db + ".t", "Cancelled");
  }

  private static void open(String route) {
    browser.navigate().to("about:blank");
    browser.navigate().to(server.httpUrl() + "/#/" + route);
    Browser.eventually(() -> assertThat(browser.texts("h1")).hasSize(1));
  }
}
