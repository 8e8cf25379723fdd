package io.skep.copy.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.pipeline.TestLoad;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FooterTest {
  private static final List<String> ODD_LINES =
      List.of("Total: 12", "\"unclosed, quote", "Sum,,5,6", "n,text", "© 2026");

  private static TestLoad load(String text) {
    return new TestLoad("n:int", "text:string").file("a.csv", text);
  }

  @Test
  void onlyTheLastLinesThatAreNotBlankAreSkipped() {
    Random random = new Random(19);
    for (int round = 0; round < 40; round++) {
      String end = List.of("\n", "\r\n", "\r", "~~").get(random.nextInt(4));
      int rows = random.nextInt(4) == 0 ? 6_000 + random.nextInt(3_000) : random.nextInt(5);
      int footer = 1 + random.nextInt(3);
      StringBuilder text = new StringBuilder("n,text");
      for (int n = 0; n < rows + footer; n++) {
        text.append(end).append(List.of("", "", end, " ," + end).get(random.nextInt(4)));
        text.append(n < rows ? n + ",\"a\nb\"" : ODD_LINES.get(random.nextInt(ODD_LINES.size())));
      }
      TestLoad load = load(text + (end + ",").repeat(random.nextInt(3)));

      assertThat(
              load.run(
                  "(SKIP_FOOTER %d%s)"
                      .formatted(footer, end.equals("~~") ? ", RECORD_DELIMITER '~~'" : "")))
          .as("round %d", round)
          .isEqualTo(IntStream.range(0, rows).mapToObj(n -> n + "|a\nb").toList());
      assertThat(load.notes()).contains("Footer lines skipped: " + footer + " (in a.csv).");
    }
  }

  @Test
  void errorsAtTheEndSuggestIt() {
    assertThatThrownBy(() -> load("n,text\n1,a\nTotal,1\n").run(""))
        .hasMessageContaining("If the last line is a footer, set SKIP_FOOTER 1");
    assertThatThrownBy(() -> load("n,text\n1,a\nTotal,1\n\nPrinted today\n\n").run(""))
        .hasMessageContaining("line 3")
        .hasMessageContaining("If the last 2 lines are a footer, set SKIP_FOOTER 2");
    assertThatThrownBy(() -> load("n,text\n1,a\nx,b\n3,c\n").run(""))
        .hasMessageContaining("line 3")
        .hasMessageNotContaining("SKIP_FOOTER");
  }
}
