package io.skep.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.skep.common.Text;
import io.skep.schema.SetupException;
import io.skep.server.security.KerberosClient;
import io.skep.server.sqlclient.LoadWatch;
import io.skep.server.sqlclient.OutputFormat;
import io.skep.server.sqlclient.Prompt;
import io.skep.server.sqlclient.SqlClient;
import io.skep.server.sqlclient.TextTable;
import io.skep.sql.Script;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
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

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Log in with the bearer token in this file. Default: the token in SKEP_TOKEN.")
  @Nullable Path tokenFile;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Log in with the password in SKEP_PASSWORD, or else one that is typed.")
  @Nullable String user;

  @Option(names = "--kerberos", description = "Log in with Kerberos.")
  boolean kerberos;

  @Option(
      names = "--rejected",
      paramLabel = "LOAD_ID",
      description = "Run no statement, but write that load's rejected records to standard output.")
  @Nullable UUID rejected;

  @Mixin final LoginOptions login = new LoginOptions();

  @Parameters(
      arity = "0..1",
      paramLabel = "STATEMENT",
      description = "docs/use/sql.md lists the statements.")
  @Nullable String statement;

  private final PrintWriter out = new PrintWriter(System.out, false, UTF_8);
  private final PrintWriter err = new PrintWriter(System.err, true, UTF_8);

  @Override
  public Integer call() throws IOException, InterruptedException {
    SqlClient client =
        new SqlClient(server, login::tls, authorization(), login.certificate == null);
    if (rejected != null) {
      download(client, rejected);
      return ExitCode.OK;
    }
    if (statement == null && Prompt.isAvailable()) {
      converse(client);
      return ExitCode.OK;
    }
    return run(client, Script.split(statement == null ? standardInput() : statement))
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  /**
   * The Authorization header for a host. A token is read for each request, since it may be renewed.
   */
  private Function<String, Optional<String>> authorization() {
    if (kerberos || login.keytab != null) {
      KerberosClient client = login.kerberos();
      return host -> Optional.of(client.negotiate(host));
    }
    if (user != null) {
      String pair = Base64.getEncoder().encodeToString((user + ":" + password()).getBytes(UTF_8));
      return host -> Optional.of("Basic " + pair);
    }
    return host -> token().map(token -> "Bearer " + token);
  }

  private Optional<String> token() {
    try {
      Optional<String> token =
          Optional.ofNullable(
                  tokenFile == null ? System.getenv("SKEP_TOKEN") : Text.read(tokenFile))
              .map(String::strip)
              .filter(text -> !text.isEmpty());
      if (token.isPresent() && !token.get().matches("[!-~]+")) {
        throw new SetupException("The token must be one word, with no `Bearer` before it.");
      }
      return token;
    } catch (IOException e) {
      throw SetupException.of("Cannot read the token", e);
    }
  }

  @SuppressWarnings("SystemConsoleNull") // It is null on JDK 17, and again on 25.
  private String password() {
    String given = System.getenv("SKEP_PASSWORD");
    Console terminal = System.console();
    if (given == null && terminal == null) {
      throw new SetupException("--user needs a terminal, or the password in SKEP_PASSWORD.");
    }
    return given != null
        ? given
        : new String(
            requireNonNullElse(requireNonNull(terminal).readPassword("Password: "), new char[0]));
  }

  private void download(SqlClient client, UUID load) throws IOException, InterruptedException {
    if (statement != null) {
      throw new SetupException("--rejected takes no statement.");
    }
    long notKept = client.downloadRejected(load, System.out);
    if (notKept > 0) {
      err.printf("Rejected records that were not kept: %d. The load's notes say why.%n", notKept);
    }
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
        if (result.hasNonNull("problem")) {
          throw new SetupException(result.path("problem").asText());
        }
      } catch (SetupException e) {
        err.println("skep: " + TextTable.printable(String.valueOf(e.getMessage())));
        return false;
      }
    }
    return true;
  }

  private static String standardInput() throws IOException {
    try {
      return Text.read(System.in);
    } catch (CharacterCodingException e) {
      throw new SetupException(
          "The script is not valid UTF-8, so none of it was run. Save it as UTF-8.", e);
    }
  }
}
