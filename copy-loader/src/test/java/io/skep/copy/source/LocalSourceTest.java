package io.skep.copy.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.statement.CopyParser;
import io.skep.core.storage.TestDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class LocalSourceTest extends SourceContract {
  @TempDir Path home;

  @Override
  TestDirectory newDirectory() throws IOException {
    return TestDirectory.local(home);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../../secret.csv",
        "../../none.csv",
        "../..",
        "{}/secret.csv",
        "{}/no/such",
        "../../landing2"
      })
  void aLinkToTheOutsideIsRefused(String target) throws IOException {
    put("d/a.csv");
    directory.put("secret.csv", "landing2/b.csv");
    link("d/out.csv", target.replace("{}", home.toString()));
    link("hop.csv", "d/out.csv");

    for (String from :
        List.of(
            "'@in/d'",
            "'@in/d/out.csv'",
            "'@in/hop.csv'",
            "'@in/d/out.csv/landing/d/a.csv'",
            "'@in' FILES ('hop.csv')")) {
      refusal(from)
          .hasMessageContaining("outside the source")
          .hasMessageNotContaining(home.toString());
    }
  }

  @Test
  void linksWithinAreFollowedWithoutLoopsOrDoubles() throws IOException {
    put("y2026/a.csv", "other/b.csv");
    link("latest", "y2026");
    link("copy.csv", home + "/landing/y2026/a.csv");
    link("y2026/up", "..");
    link("y2026/across", "../other");
    link("other/back", "../y2026");
    link("dangling.csv", "none");
    link("circle.csv", "circle.csv");

    assertThat(names("'@in'")).containsExactly("@in/other/b.csv", "@in/y2026/a.csv");
    assertThat(names("'@in' REGEX '^latest/a'")).containsExactly("@in/latest/a.csv");
    assertThat(names("'@in/latest'"))
        .containsExactly("@in/latest/a.csv", "@in/latest/across/b.csv");
    assertThat(file("copy.csv").uri()).isEqualTo(file("y2026/a.csv").uri());
    assertThat(read(file("copy.csv"))).isEqualTo("landing/y2026/a.csv");
  }

  @Test
  void theSourceItselfMayBeALink() throws IOException {
    directory.put("real/a.csv");
    Files.createSymbolicLink(home.resolve("landing"), Path.of("real"));
    link("b.csv", home + "/landing/a.csv");

    assertThat(file("b.csv").uri()).endsWith("/real/a.csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"d", "d/a.csv"})
  void aLinkSwappedInAfterListingIsNotFollowed(String swapped) throws IOException {
    put("d/a.csv");
    SourceFile listed = file("d/a.csv");
    Path root = home.resolve("landing").toRealPath();
    // Moved, so that the inode and the times are still those that were listed.
    Files.move(root.resolve(swapped), home.resolve("moved"));
    link(swapped, home + "/moved");

    assertThatThrownBy(() -> read(listed)).hasMessageContaining("outside the source");
    assertThatThrownBy(() -> new LocalRoot(root).open(root.resolve("d/a.csv")))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aPipeIsNoFile() throws Exception {
    put("a.csv");
    assertThat(new ProcessBuilder("mkfifo", home + "/landing/pipe.csv").start().waitFor()).isZero();

    assertThat(names("'@in'")).containsExactly("@in/a.csv");
    refusal("'@in/pipe.csv'").hasMessageContaining("not a regular file");
  }

  @Test
  void theStampCatchesEveryRewriteThoughItsTimeIsPutBack() throws IOException {
    put("a.csv");
    Set<String> stamps = new HashSet<>();
    for (int i = 0; i < 20; i++) {
      Path file = Files.writeString(home.resolve("landing/a.csv"), "v" + i % 10);
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
      stamps.add(file("a.csv").stamp());
    }
    assertThat(stamps).hasSize(20);
  }

  @Test
  void aRewriteDuringAReadFailsIt() throws IOException {
    write("a.csv", "old");
    try (InputStream in = file("a.csv").content().newStream()) {
      assertThat(in.read()).isEqualTo('o');
      Files.writeString(home.resolve("landing/a.csv"), "new");

      assertThatThrownBy(in::read).isInstanceOf(IOException.class).hasMessageContaining("changed");
    }
  }

  @Test
  void anOptionMustFitOneOfTheFormats() {
    put("a.csv", "b.json", "c.parquet");

    assertThat(names("'@in' (FIELD_DELIMITER ';')")).hasSize(3);
    refusal("'@in' REGEX '^[bc]' (FIELD_DELIMITER ';')")
        .hasMessageContaining("FIELD_DELIMITER does not apply to JSON or PARQUET files");
  }

  @Test
  void tooManyFilesAreRefused() {
    put("a.csv", "b.csv", "c.csv");
    sources = new Sources(settings, 2);

    refusal("'@in'").hasMessageContaining("more than 2 files");
    assertThat(names("'@in' REGEX '^[ab]'")).hasSize(2);
    ListedFiles some = sources.listSome(CopyParser.parseLook("DESCRIBE '@in'"));
    assertThat(some.files()).hasSize(2);
    assertThat(some.notes()).singleElement().asString().contains("from 2 of them");
  }

  private void link(String name, String target) throws IOException {
    Files.createSymbolicLink(home.resolve("landing").resolve(name), Path.of(target));
  }
}
