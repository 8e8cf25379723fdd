package io.skep.compat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One {@code skep serve} on an empty data directory, for as long as this JVM runs. */
final class PackagedServer {
  private static final Pattern READY = Pattern.compile("ready at (thrift://\\S+)\\s");
  private static final Duration START_LIMIT = Duration.ofMinutes(3);
  private static PackagedServer instance;

  private final Path home = Files.createTempDirectory("skep-compat");
  private final Path log = Path.of(System.getProperty("skep.log"));
  private final Process process;
  private final URI uri;

  private PackagedServer() throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8",
                "-Duser.home=" + home,
                "-jar",
                System.getProperty("skep.jar"),
                "serve",
                "--data-dir=" + home.resolve("data"),
                "--warehouse=file:" + home.resolve("warehouse"),
                "--thrift-port=0",
                "--http-port=0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("SKEP_"));
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    uri = awaitReady();
  }

  static synchronized URI uri() throws IOException, InterruptedException {
    if (instance == null) {
      instance = new PackagedServer();
    }
    return instance.uri;
  }

  private URI awaitReady() throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (process.isAlive() && Instant.now().isBefore(deadline)) {
      Matcher ready = READY.matcher(Files.readString(log));
      if (ready.find()) {
        return URI.create(ready.group(1));
      }
      Thread.sleep(50);
    }
    throw new IllegalStateException("Skep did not start:\n" + Files.readString(log));
  }

  private void stop() {
    process.destroy();
    process.onExit().join();
    try (Stream<Path> files = Files.walk(home)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
