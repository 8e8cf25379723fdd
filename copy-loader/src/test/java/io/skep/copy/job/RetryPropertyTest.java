package io.skep.copy.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.queue.LoadStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever rejects which records, and whatever comes between, each ends up in the table once. */
class RetryPropertyTest extends RetryLoadTest {
  private static final int SEEDS = Integer.getInteger("skep.retry.seeds", 2);
  private static final int STEPS = 8;

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void loadAndRetriesGiveTheRowsOfACleanLoad(int seed) {
    Random random = new Random(seed * 7_919L);
    createTable();
    if (seed % 2 == 0) {
      addPrimaryKey();
    }
    allow(condition(random));
    int count = 0;
    for (int file = 0; file < 4; file++) {
      int size = random.nextInt(5) == 0 ? 6_000 : 1 + random.nextInt(20);
      writeFile(file, IntStream.range(count, count + size).boxed().toList(), random);
      count += size;
    }
    String copy = "COPY INTO sales.t FROM '@in' (ON_ERROR '%s')";
    List<UUID> all = new ArrayList<>(List.of(loaded(copy.formatted("continue"))));
    long start = head();

    for (int step = 0; step < STEPS; step++) {
      UUID some = all.get(random.nextInt(all.size()));
      String onError = random.nextInt(4) == 0 ? "skip_file" : "continue";
      allow(condition(random));
      LoadStatus status =
          switch (random.nextInt(6)) {
            case 0 -> run(copy.formatted(onError));
            case 1 -> some.equals(all.get(0)) ? loads.status(some) : undo(some);
            default -> retry(some, "(ON_ERROR '" + onError + "')");
          };
      if (status.result() != null && status.result().removedRecords() == null) {
        all.add(status.id());
      }
      if (start != 0 && random.nextInt(STEPS) == 0) {
        table().manageSnapshots().rollbackTo(start).commit();
      }
      assertThat(ids()).doesNotHaveDuplicates();
    }

    allow("id >= 0");
    for (UUID load : all) {
      retry(load, "(ON_ERROR 'abort')");
    }
    assertThat(ids()).isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  private long head() {
    return table().currentSnapshot() == null ? 0 : table().currentSnapshot().snapshotId();
  }

  private static String condition(Random random) {
    int modulus = 2 + random.nextInt(5);
    return "id %% %d <> %d".formatted(modulus, random.nextInt(modulus));
  }

  /** Long names give a large file several pieces. */
  private void writeFile(int number, List<Integer> ids, Random random) {
    String name = "n".repeat(200);
    Stream<String> objects =
        ids.stream().map(id -> "{\"id\":%d,\"name\":\"%s\"}".formatted(id, name));
    switch (random.nextInt(3)) {
      case 0 -> write(number + ".json", objects.collect(joining(",", "[", "]")));
      case 1 -> write(number + ".jsonl", objects.collect(joining("\n")));
      default ->
          write(
              number + ".csv",
              ids.stream()
                  .map(
                      id ->
                          id
                              + (random.nextBoolean() ? ",%s\r\n" : ",\"a\n\"\"%s\"\n\n")
                                  .formatted(name))
                  .collect(joining("", "id,name\n", "")));
    }
  }
}
