package io.skep.benchmark.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * A program of testing/benchmarks/peers. It prints its name once it has started. Then it reads a
 * line of JSON for each piece of work, and prints a line once that is done.
 */
public final class PeerProcess {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path log;
  private final Process process;
  private final String name;

  public PeerProcess(String peer, Testbed testbed, URI thrift, int threads) throws IOException {
    Path directory = testbed.temporaryDirectory();
    log = directory.resolve(peer + ".log");
    Path starter = Path.of(System.getProperty("skep.home"), "testing/benchmarks/peers/start");
    process =
        new ProcessBuilder(starter.toString(), peer, thrift.toString(), String.valueOf(threads))
            .directory(directory.toFile())
            .redirectError(log.toFile())
            .start();
    testbed.stopAtEnd(process);
    name = reply();
  }

  public String name() {
    return name;
  }

  public String ask(Map<String, String> request) throws IOException {
    Writer requests = process.outputWriter(UTF_8);
    requests.write(JSON.writeValueAsString(request) + "\n");
    requests.flush();
    return reply();
  }

  private String reply() throws IOException {
    String line = process.inputReader(UTF_8).readLine();
    if (line == null) {
      throw new IOException("A peer failed:\n" + Files.readString(log));
    }
    return line;
  }
}
