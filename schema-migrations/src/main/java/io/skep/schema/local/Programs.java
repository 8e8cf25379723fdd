package io.skep.schema.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds and runs the system's programs. */
final class Programs {
  private Programs() {}

  static List<Path> searchPath() {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .map(Path::of)
        .filter(Path::isAbsolute)
        .toList();
  }

  static Optional<String> find(String name) {
    return searchPath().stream()
        .map(directory -> directory.resolve(name))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst();
  }

  /** What a short command prints, or empty if it fails. */
  static Optional<String> output(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .directory(new File("/"))
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (InputStream output = process.getInputStream()) {
      String text = new String(output.readAllBytes(), UTF_8).strip();
      return exitStatus(process) == 0 ? Optional.of(text) : Optional.empty();
    }
  }

  static int exitStatus(Process process) {
    return process.onExit().join().exitValue();
  }
}
