package io.skep.copy.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExternalSortTest {
  /** In memory, in one merge, and in more runs than one merge takes. */
  @ParameterizedTest
  @ValueSource(longs = {1 << 20, 10_000, 300})
  void sortsWhateverTheMemoryAndLeavesNoFile(long memory, @TempDir Path scratch)
      throws IOException {
    Random random = new Random(memory);
    List<byte[]> records = new ArrayList<>();
    List<byte[]> sorted = new ArrayList<>();
    try (ExternalSort sort = new ExternalSort(scratch, memory)) {
      for (int i = 0; i < 3_000; i++) {
        records.add(new byte[random.nextInt(4)]);
        random.nextBytes(records.get(i));
        sort.add(records.get(i));
      }
      sort.drain(sorted::add);
    }

    records.sort(Arrays::compareUnsigned);
    assertThat(sorted).containsExactlyElementsOf(records);
    assertThat(scratch).isEmptyDirectory();
  }
}
