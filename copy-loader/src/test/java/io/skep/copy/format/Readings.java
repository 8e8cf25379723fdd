package io.skep.copy.format;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.copy.batch.BadFileException;
import io.skep.copy.batch.Batch;
import io.skep.copy.batch.Filler;
import io.skep.copy.batch.RowError;
import io.skep.copy.convert.Shown;
import io.skep.copy.statement.CopyParser;
import io.skep.iceberg.IcebergTypes;
import io.skep.sql.Statements;
import io.skep.sql.grammar.StatementParser;
import io.skep.sql.grammar.StatementParser.ExpressionContext;
import io.skep.sql.grammar.StatementParser.TypeContext;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.antlr.v4.runtime.tree.Trees;
import org.apache.commons.io.function.IOUnaryOperator;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Type;

/** Drives a reader without a load. */
public record Readings(Opener opener) {
  private static final int MUTATIONS = 300;
  private static final int MAX_ROWS = 50_000;

  public interface Opener {
    FormatReader open(InputFile file, ReadRequest request) throws IOException;
  }

  /**
   * Columns as in SQL. Each row's values are joined by {@code |}; a rejected row shows its error.
   */
  public List<String> read(byte[] file, String columns, String options) throws IOException {
    return read(new InMemoryInputFile(file), request(columns, options));
  }

  public static ReadRequest request(String columns, String options) {
    List<Input> inputs = new ArrayList<>();
    for (String column : columns.split("; ")) {
      String[] parts = column.split(" ", 2);
      inputs.add(new Input(parts[0], parts[0], inputs.size(), type(parts[1]), Filler.NULL));
    }
    return Requests.of(
        inputs, false, CopyParser.parse("COPY INTO t FROM '@s/' " + options).options());
  }

  public List<String> read(InputFile file, ReadRequest request) throws IOException {
    List<String> rows = new ArrayList<>();
    Batch batch = request.newBatch();
    Runnable flush =
        () -> {
          assertThat(batch.columns()).allMatch(column -> column.size() == batch.size());
          Iterator<RowError> errors = batch.errors().iterator();
          for (int i = 0; i < batch.size(); i++) {
            int row = i;
            rows.add(
                batch.isRejected(row)
                    ? errors.next().describe("!")
                    : batch.columns().stream()
                        .map(it -> Shown.value(it, row))
                        .collect(joining("|")));
          }
          batch.clear();
          if (rows.size() > MAX_ROWS) {
            throw new BadFileException("it has more rows than a test wants");
          }
        };
    try (FormatReader reader = opener.open(file, request)) {
      for (FormatReader.Piece piece = reader.next(); piece != null; piece = reader.next()) {
        piece.read(batch, flush);
      }
    }
    return rows;
  }

  public void assertRefused(byte[] file, String columns, String reason) {
    assertThatThrownBy(() -> read(file, columns, ""))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining(reason);
  }

  /** Changes a few bytes at a time. Each result must give whole batches, or be a bad file. */
  public void assertSurvivesMutations(byte[] seed, IOUnaryOperator<byte[]> pack, String columns)
      throws IOException {
    Random random = new Random(seed.length);
    ReadRequest request = request(columns, "(ON_COLUMN_MISMATCH 'ignore')");
    int mutations = Integer.getInteger("skep.mutations", MUTATIONS);
    int refused = 0;
    for (int i = 0; i < mutations; i++) {
      byte[] bytes = seed.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        bytes[random.nextInt(bytes.length)] =
            random.nextBoolean() ? (byte) random.nextInt() : seed[random.nextInt(seed.length)];
      }
      try {
        read(new InMemoryInputFile(pack.apply(bytes)), request);
      } catch (BadFileException e) {
        refused++;
      }
    }
    assertThat(refused).isStrictlyBetween(0, mutations);
  }

  /** Wherever storage fails, the file is not blamed. */
  public void assertPassesOnStorageFailures(byte[] file, String columns) throws IOException {
    int failures = 0;
    for (int reads = 0; ; reads++) {
      try {
        read(failingAfter(reads, file), request(columns, ""));
        break;
      } catch (IOException e) {
        assertThat(e).hasMessage("storage failed");
        failures++;
      }
    }
    assertThat(failures).isGreaterThan(1);
  }

  private static Type type(String sql) {
    ExpressionContext cast = Statements.parseExpression("CAST(a AS " + sql + ")");
    return new IcebergTypes()
        .read(
            (TypeContext)
                Trees.findAllRuleNodes(cast, StatementParser.RULE_type).iterator().next());
  }

  private static InputFile failingAfter(int reads, byte[] content) {
    AtomicInteger left = new AtomicInteger(reads);
    return new InMemoryInputFile(content) {
      @Override
      public SeekableInputStream newStream() {
        SeekableInputStream stream = super.newStream();
        return new SeekableInputStream() {
          @Override
          public long getPos() throws IOException {
            return stream.getPos();
          }

          @Override
          public void seek(long position) throws IOException {
            stream.seek(position);
          }

          @Override
          public int read() throws IOException {
            return stream.read();
          }

          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            if (left.getAndDecrement() <= 0) {
              throw new EOFException("storage failed");
            }
            return stream.read(bytes, offset, length);
          }
        };
      }
    };
  }
}
