package io.skep.copy.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.batch.Notes;
import io.skep.copy.format.ReadRequest;
import io.skep.copy.format.xlsx.Workbooks;
import io.skep.copy.format.xlsx.XlsxReader;
import io.skep.copy.statement.CopyOptions;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SheetInferenceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      quoteCharacter = '`',
      textBlock =
          """
          14     ~ a,b / 1,x / <c><v>19.989999999999998</v></c>,2                     ~ decimal(18, 2) string   ~ false
          14     ~ Report /  / a,b / <c s='1'><v>45000</v></c>,<c t='b'><v>1</v></c>   ~ date boolean            ~ false
          14     ~ a / <c s='1'><v>45000</v></c> / <c s='1'><v>45000.5</v></c>        ~ timestamp               ~ false
          00000  ~ a / <c s='1'><v>12345</v></c>                                      ~ string                  ~ false
          14     ~ a / 1 / <c t='e'><v>#N/A</v></c>                                   ~ long                    ~ false
          14     ~ name,2023,2024 / x,1,2                                             ~ string long long        ~ false
          14     ~ x,7 / y,9                                                          ~ string long             ~ true
          """)
  void cellsGiveTheirColumnsTypes(String format, String rows, String types, boolean headless)
      throws IOException {
    FieldEvidence records = FieldEvidence.ofRecords(CopyOptions.NONE, null);
    Evidence evidence = new Evidence(records, 0, CopyOptions.NONE);
    ReadRequest request =
        ReadRequest.toSurvey(evidence, ColumnNames.of(List.of()), CopyOptions.NONE, new Notes());
    InputFile file = new InMemoryInputFile(new Workbooks().format(format).sheet(rows).bytes());

    XlsxReader.open(file, request).next().read(request.newBatch(), () -> {});

    assertThat(records.members().stream().map(it -> it.type().toString()).collect(joining(" ")))
        .isEqualTo(types);
    assertThat(evidence.isHeadless()).isEqualTo(headless);
  }
}
