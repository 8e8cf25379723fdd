package io.skep.schema.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs PostgreSQL's programs so that they end when this JVM does, however it ends. Closing a
 * returned process's input asks it to stop.
 */
record Launcher(Path home, Path binaries, Account account) {
  /**
   * Opens the home directory as descriptor 9, starts the program, and interrupts it when our end of
   * its input closes. To PostgreSQL, an interrupt means a fast and clean shutdown.
   */
  private static final String SUPERVISOR =
      """
      exec 8<&0 9<"$1"
      shift
      "$@" 8<&- &
      program=$!
      { read -r _ <&8; kill -INT "$program"; } &
      watcher=$!
      wait "$program"
      status=$?
      kill "$watcher" 2>/dev/null
      exit "$status"
      """;

  /**
   * How a program must name an entry of the home directory. A borrowed account may be unable to
   * enter the directories above it, such as /root, so it comes in by the inherited descriptor.
   */
  String pathTo(Path entry) {
    return account.borrowed() ? "/proc/self/fd/9/" + home.relativize(entry) : entry.toString();
  }

  Process start(String program, List<String> arguments) throws IOException {
    List<String> invocation = new ArrayList<>(List.of(binaries.resolve(program).toString()));
    invocation.addAll(arguments);
    List<String> command = new ArrayList<>();
    // In a session of its own, Ctrl-C does not stop the database before calls have drained.
    Programs.find("setsid").ifPresent(command::add);
    command.addAll(List.of("/bin/sh", "-c", SUPERVISOR, "skep-supervisor", home.toString()));
    command.addAll(account.command(invocation));

    if (Files.exists(log())) {
      Files.move(log(), home.resolve("previous.log"), REPLACE_EXISTING);
    }
    DurableFiles.writeSecret(log(), "");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()));
    builder.environment().keySet().retainAll(List.of("PATH", "LD_LIBRARY_PATH", "TZ"));
    builder.environment().put("LC_ALL", "C");
    return builder.start();
  }

  Path log() {
    return home.resolve("postgres.log");
  }

  /** Why the last program failed, in its own words. */
  String lastError() throws IOException {
    List<String> lines = new String(Files.readAllBytes(log()), UTF_8).lines().toList();
    return lines.stream()
        .filter(line -> line.matches(".*(FATAL|PANIC|error):.*"))
        .findFirst()
        .orElse(lines.isEmpty() ? "it gave no reason" : lines.get(lines.size() - 1))
        .replaceFirst(".*?(FATAL|PANIC|error):\\s*", "");
  }
}
