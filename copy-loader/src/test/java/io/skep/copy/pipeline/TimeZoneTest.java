package io.skep.copy.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeZoneTest {
  private static final String OSLO = " (TIME_ZONE 'Europe/Oslo')";

  @ParameterizedTest
  @CsvSource({
    "2024-07-01 12:00:00,       2024-07-01T10:00Z, 2024-07-01T12:00",
    "1 Jan 2024 1:05 pm,        2024-01-01T12:05Z, 2024-01-01T13:05",
    "2024-07-01,                2024-06-30T22:00Z, 2024-07-01T00:00",
    "2024-07-01T12:00:00Z,      2024-07-01T12:00Z, 2024-07-01T14:00",
    "1 Jul 2024 12:00 UTC,      2024-07-01T12:00Z, 2024-07-01T14:00",
    "2024-03-31 02:30:00,       2024-03-31T01:30Z, 2024-03-31T02:30",
    "2024-10-27 02:30:00,       2024-10-27T00:30Z, 2024-10-27T02:30",
    "2024-10-27T02:30:00+01:00, 2024-10-27T01:30Z, 2024-10-27T02:30"
  })
  void aColumnGetsTheInstantOrTheClock(String text, String instant, String clock) {
    TestLoad load = new TestLoad("a:timestamptz", "b:timestamp").file("a.csv", "t\n" + text);

    for (String item : List.of("t", "coalesce(t, NULL)")) {
      assertThat(
              load.runStatement(
                  "COPY INTO t FROM (SELECT %1$s, %1$s FROM '@s')".formatted(item) + OSLO))
          .containsExactly(instant + "|" + clock);
    }
  }

  @Test
  void changesOfTheClocksAreCounted() {
    TestLoad load =
        new TestLoad("t:timestamptz").file("a.csv", "t\n2024-03-31 02:30:00\n2024-10-27 02:30:00");
    load.run(OSLO);

    assertThat(load.notes())
        .satisfiesExactly(
            gap -> assertThat(gap).contains("skipped").contains(": 1 "),
            overlap -> assertThat(overlap).contains("twice").contains(": 1 "));
  }

  @Test
  void typedFilesFoldersAndExpressionsFollowIt() {
    TestLoad source =
        new TestLoad("wall:timestamp", "instant:timestamptz")
            .file("a.csv", "wall,instant\n2024-07-01 00:30:00,2024-10-27T01:30:00Z");
    source.run("");
    TestLoad load =
        new TestLoad(
                "a:timestamptz", "b:timestamp", "c:timestamptz", "d:int", "e:timestamptz", "f:long")
            .file("hour=2024-01-01 00%3A00%3A00/a.parquet", source.firstDataFile());

    assertThat(
            load.runStatement(
                "COPY INTO t FROM (SELECT wall, instant, coalesce(instant, wall), hour(instant), hour, unix_timestamp(wall) FROM '@s')"
                    + OSLO))
        .containsExactly(
            "2024-06-30T22:30Z|2024-10-27T02:30|2024-10-27T01:30Z|2|2023-12-31T23:00Z|1719786600");
  }

  @Test
  void aCountSince1970IsAnInstant() {
    TestLoad load =
        new TestLoad("a:timestamptz", "b:timestamp", "c:date").file("a.csv", "a,b,c\n0,0,1");

    assertThat(
            load.run(
                "(TIME_ZONE '-05:00', TIMESTAMP_FORMAT 'EPOCH_SECONDS', DATE_FORMAT 'EPOCH_DAYS')"))
        .containsExactly("1970-01-01T00:00Z|1969-12-31T19:00|1970-01-02");
  }
}
