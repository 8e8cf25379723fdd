package io.skep.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.schema.SetupException;
import io.skep.server.client.LoadWatch;
import io.skep.server.client.OutputFormat;
import io.skep.server.client.Prompt;
import io.skep.server.client.SqlClient;
import io.skep.server.client.TextTable;
import io.skep.sql.Script;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    header = "Run SQL on a server.",
    description =
        "%nRuns the statement, or else the script on standard input, stopping at the first error."
            + " On a terminal it opens a prompt.%n",
    abbreviateSynopsis = true,
    sortOptions = false)
final class SqlCommand implements Callable<Integer> {
  @Option(
      names = "--server",
      paramLabel = "URL",
      defaultValue = "${env:SKEP_SERVER:-http://127.0.0.1:9084}",
      description = "The server's HTTP port. Default: SKEP_SERVER, or http://127.0.0.1:9084.")
  String server = "";

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "How to print results. Default: table.")
  OutputFormat format = OutputFormat.TABLE;

  @Parameters(
      arity = "0..1",
      paramLabel = "STATEMENT",
      description = "docs/sql.md lists the statements.")
  @Nullable String statement;

  private final PrintWriter out = new PrintWriter(System.out, false, UTF_8);
  private final PrintWriter err = new PrintWriter(System.err, true, UTF_8);

  @Override
  public Integer call() throws IOException, InterruptedException {
    SqlClient client = new SqlClient(server);
    if (statement == null && Prompt.isAvailable()) {
      converse(client);
      return ExitCode.OK;
    }
    return run(client, Script.split(statement == null ? standardInput() : statement))
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private void converse(SqlClient client) throws IOException, InterruptedException {
    err.println("End each statement with a semicolon. Try SHOW DATABASES; or quit.");
    try (Prompt prompt = new Prompt(Path.of(System.getProperty("user.home"), ".skep_history"))) {
      for (Optional<Script> typed = prompt.read(); typed.isPresent(); typed = prompt.read()) {
        run(client, typed.get());
      }
    }
  }

  private boolean run(SqlClient client, Script script) throws InterruptedException {
    for (Script.Part part : script.statements()) {
      try {
        JsonNode result =
            LoadWatch.suits(part) ? new LoadWatch(client, part, err).run() : client.run(part);
        format.print(result, out);
        out.flush();
        result.path("notices").forEach(notice -> err.println(TextTable.printable(notice.asText())));
      } catch (SetupException e) {
        err.println("skep: " + TextTable.printable(String.valueOf(e.getMessage())));
        return false;
      }
    }
    return true;
  }

  /** Windows tools save UTF-16, and start it with a byte order mark. */
  private static String standardInput() throws IOException {
    byte[] bytes = System.in.readAllBytes();
    boolean wide = bytes.length > 1 && (bytes[0] & bytes[1] & 0xfe) == 0xfe;
    try {
      return (wide ? StandardCharsets.UTF_16 : UTF_8)
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString();
    } catch (CharacterCodingException e) {
      throw new SetupException(
          "The script is not valid UTF-8, so none of it was run. Save it as UTF-8.", e);
    }
  }
}
