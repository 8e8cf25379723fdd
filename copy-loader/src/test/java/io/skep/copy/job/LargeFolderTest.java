package io.skep.copy.job;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.queue.LoadStatus;
import io.skep.copy.source.Sources;
import io.skep.core.model.Settings;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limit of files in one load is 3 here. */
class LargeFolderTest extends LoadTest {
  @Override
  Sources newSources(Settings settings) {
    return new Sources(settings, 3);
  }

  @Test
  void loadedFilesDoNotCountTowardTheLimit() {
    createTable();
    for (int id = 1; id <= 9; id += 3) {
      IntStream.range(id, id + 3).forEach(it -> upload(it + ".csv", it));
      assertThat(counts(copy(COPY))).isEqualTo("3 0 3 " + (id - 1));
    }
    upload("10.csv", 10);
    LoadStatus last = run(COPY);

    assertThat(last.result().filesAlreadyLoaded()).isEqualTo(9);
    assertThat(last.result().notes())
        .containsExactly(
            "Skipped 9 files already loaded: @in/1.csv, @in/2.csv, @in/3.csv and 6 more.");
    undo(last.id());
    assertThat(counts(copy(COPY))).isEqualTo("1 0 1 9");

    upload("2.csv", 20);
    assertThat(refusal(COPY)).contains("@in/2.csv has changed");
    assertThat(run(COPY + " (FORCE true)").problem().message()).contains("more than 3 files");
    IntStream.range(11, 15).forEach(it -> upload(it + ".csv", it));
    assertThat(run(COPY).problem().message()).contains("more than 3 files");
    assertThat(ids()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
  }
}
