package io.skep.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** The command line in a JVM of its own. */
public record SkepProcess(Process process, Path log) implements AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  interface Call<T> {
    T on(ThriftHiveMetastore.Client client) throws Exception;
  }

  static SkepProcess start(Path directory, String... arguments) throws IOException {
    return run(directory, command(directory, arguments));
  }

  static List<String> command(Path directory, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  static SkepProcess run(Path directory, List<String> command) throws IOException {
    Path log = Files.createTempFile(directory, "skep", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("SKEP_.*|.*JAVA.*_OPTIONS"));
    builder.environment().put("LC_ALL", "C.UTF-8");
    return new SkepProcess(builder.start(), log);
  }

  /** Serves on free ports, with its data directory in {@code directory/data}. */
  static SkepProcess serve(Path directory, String... options) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("serve", "--thrift-port=0", "--http-port=0"));
    arguments.addAll(List.of(options));
    return start(directory, arguments.toArray(String[]::new));
  }

  /** The test's own time-out ends a wait that would never finish. */
  public static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  SkepProcess ready() throws Exception {
    await(() -> output().matches("(?s).*(/health/ready|\"http\":).*") || !process.isAlive());
    assertThat(output()).contains("Skep is ready");
    return this;
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  String success() throws Exception {
    assertThat(process.waitFor()).as(output()).isZero();
    return output();
  }

  /** The one line that a failed start prints. */
  String refusal() throws Exception {
    await(() -> !process.isAlive() || output().contains("Skep is ready"));
    assertThat(output()).startsWith("skep: ").hasLineCount(1).doesNotContain("Exception");
    assertThat(process.waitFor()).isNotZero();
    return output();
  }

  int status(String path) throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + port("http") + path);
    return HTTP.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding()).statusCode();
  }

  /** The statement must succeed. */
  void sql(String statement) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port("http") + "/api/v1/sql"))
            .header("Content-Type", "application/sql")
            .POST(HttpRequest.BodyPublishers.ofString(statement))
            .build();
    var reply = HTTP.send(request, BodyHandlers.ofString());
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
  }

  <T> T call(Call<T> call) throws Exception {
    try (TSocket socket = new TSocket("127.0.0.1", port("thrift"))) {
      socket.open();
      return call.on(new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)));
    }
  }

  /** Sends SIGTERM, and waits. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }

  int port(String scheme) throws IOException {
    Matcher address = Pattern.compile(scheme + "://127.0.0.1:(\\d+)").matcher(output());
    assertThat(address.find()).as(output()).isTrue();
    return Integer.parseInt(address.group(1));
  }
}
