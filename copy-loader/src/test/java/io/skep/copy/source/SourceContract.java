package io.skep.copy.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.FileFormat;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Settings;
import io.skep.core.model.SourceSettings;
import io.skep.core.storage.TestDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.io.SeekableInputStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every kind of source does. The source {@code in} is the directory's {@code landing}. */
abstract class SourceContract {
  TestDirectory directory;
  Settings settings;
  Sources sources;

  abstract TestDirectory newDirectory() throws Exception;

  @BeforeEach
  void open() throws Exception {
    directory = newDirectory();
    use(
        Settings.DEFAULTS.withSource(
            "in", new SourceSettings(directory.location("landing"), null, directory.hadoop())));
  }

  @AfterEach
  void close() {
    // A skipped test has none.
    if (sources != null) {
      sources.close();
    }
  }

  @Test
  void listsATreeInOrderWithoutHiddenNames() {
    put(
        "b.CSV",
        "a/z.tsv.gz",
        "a/deep/y.ndjson.ZST",
        "c.parquet",
        "_SUCCESS",
        ".b.crc",
        "_tmp.day=1/x.csv",
        "_tmp/x.csv");
    directory.put("landing2/other.csv");

    assertThat(list("'@In'"))
        .extracting(SourceFile::name, SourceFile::format)
        .containsExactly(
            tuple("@in/a/deep/y.ndjson.ZST", FileFormat.JSON),
            tuple("@in/a/z.tsv.gz", FileFormat.CSV),
            tuple("@in/b.CSV", FileFormat.CSV),
            tuple("@in/c.parquet", FileFormat.PARQUET));
    assertThat(names("'@in/a' REGEX '^deep/'")).containsExactly("@in/a/deep/y.ndjson.ZST");
    assertThat(names("'@in/a' FILES ('../b.CSV', './../b.CSV', '../_tmp/x.csv')"))
        .containsExactly("@in/_tmp/x.csv", "@in/b.CSV");
  }

  @Test
  void formatIsToldByTheExtensionBeforeTheCodecs() {
    put("a.csv.snappy", "b.json.deflate", "c.tsv.xz", "d.jsonl.lz4", "e.csv.sz");

    assertThat(list("'@in'"))
        .extracting(SourceFile::format)
        .containsExactly(
            FileFormat.CSV, FileFormat.JSON, FileFormat.CSV, FileFormat.JSON, FileFormat.CSV);
  }

  @Test
  void aFileIsTheSameHoweverItIsNamed() throws IOException {
    put("d/a%20b *[1]?#.csv", "d/a b x1.csv");

    SourceFile named = file("x/../d//a%20b *[1]?#.csv");
    SourceFile listed = list("'@in' REGEX '%'").get(0);

    assertThat(listed).usingRecursiveComparison().ignoringFields("content").isEqualTo(named);
    assertThat(read(listed)).isEqualTo("landing/d/a%20b *[1]?#.csv").hasSize((int) named.size());
    refusal("'@in/d/*.csv'").hasMessage("@in/d/*.csv does not exist");
  }

  @Test
  void contentCanBeReadFromAnyPlace() throws IOException {
    write("a.csv", "0123456789");
    write("empty.csv", "");

    try (SeekableInputStream in = file("a.csv").content().newStream()) {
      in.seek(7);
      assertThat(in.readAllBytes()).asString(UTF_8).isEqualTo("789");
      in.seek(1);
      assertThat(in.read()).isEqualTo('1');
      assertThat(in.getPos()).isEqualTo(2);
    }
    assertThat(read(file("empty.csv"))).isEmpty();
  }

  @Test
  void aRewriteOfTheSameSizeChangesTheStampAndFailsTheOldVersion() throws IOException {
    write("a.csv", "old");
    SourceFile before = file("a.csv");
    write("a.csv", "new");
    SourceFile after = file("a.csv");

    assertThat(after.stamp()).isNotEqualTo(before.stamp());
    assertThat(read(after)).isEqualTo("new");
    assertThatThrownBy(() -> read(before)).hasMessageContaining("it changed while");
  }

  @Test
  void nothingOutsideCanBeNamedWhetherOrNotItExists() {
    put("a.csv");
    directory.put("secret.csv");

    for (String from :
        List.of(
            "'@in/../secret.csv'",
            "'@in/x/../../none.csv'",
            "'@in/../landing/a.csv'",
            "'@in' FILES ('a.csv', '../secret.csv')",
            "'@in' FILES ('" + directory.path("secret.csv") + "')",
            "'@in' FILES ('" + directory.location("secret.csv") + "')")) {
      refusal(from).hasMessageContaining("outside the source");
    }
  }

  @Test
  void saysWhyThereIsNothingToLoad() {
    refusal("'@in'").hasMessage("@in does not exist");
    put("d/a.csv", "d/notes.txt", "b.xls");
    refusal("'@in/b.xls'")
        .hasMessageContaining("does not load")
        .hasMessageNotContaining("FILE_FORMAT");

    refusal("'@out'").hasMessage("There is no source named 'out'. The sources are in");
    refusal("'@in/d'").hasMessageContainingAll("@in/d/notes.txt", "FILE_FORMAT", "REGEX");
    assertThat(listing("'@in/d' REGEX 'json'").notes())
        .singleElement()
        .asString()
        .contains("no files to load in @in/d that match");
    refusal("'@in/d' FILES ('a.csv', 'b.csv')").hasMessage("@in/d/b.csv does not exist");
    refusal("'@in' FILES ('d')").hasMessageContaining("is a directory");
    refusal("'@in/d/a.csv' REGEX 'a'").hasMessageContaining("is a file");
    assertThat(names("'@in/d' FILE_FORMAT 'csv'")).hasSize(2);
  }

  @Test
  void passesOverUnfinishedUploadsMarkersAndEmptyFiles() {
    put(
        "a.csv",
        "tmp/part.csv",
        "b.csv.filepart",
        "c.csv.TMP",
        "d.csv._COPYING_",
        "e.csv~",
        "~$f.csv",
        "job.tmp/g.csv");
    write("tmp_$folder$", "");
    write("empty.csv", "");

    assertThat(names("'@in'")).containsExactly("@in/a.csv", "@in/tmp/part.csv");
    assertThat(listing("'@in'").notes())
        .satisfiesExactly(
            note -> assertThat(note).contains("6 files", "@in/b.csv.filepart"),
            note -> assertThat(note).contains("1 file", "@in/empty.csv"));
    assertThat(names("'@in' FILES ('c.csv.TMP', 'empty.csv') FILE_FORMAT 'csv'")).hasSize(2);
  }

  final void use(Settings changed) {
    if (sources != null) {
      sources.close();
    }
    settings = changed;
    sources = new Sources(changed);
  }

  final void put(String... names) {
    Stream.of(names).forEach(name -> directory.put("landing/" + name));
  }

  final void write(String name, String content) {
    directory.write("landing/" + name, content.getBytes(UTF_8));
  }

  final List<SourceFile> list(String from) {
    return listing(from).files();
  }

  final ListedFiles listing(String from) {
    return sources.list(CopyParser.parse("COPY INTO t FROM " + from));
  }

  final List<String> names(String from) {
    return list(from).stream().map(SourceFile::name).toList();
  }

  final SourceFile file(String name) {
    return list("'@in/" + name + "'").get(0);
  }

  final AbstractThrowableAssert<?, ?> refusal(String from) {
    return assertThatThrownBy(() -> list(from), "%s", from).isInstanceOf(MetastoreException.class);
  }

  static String read(SourceFile file) throws IOException {
    try (InputStream in = file.content().newStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
