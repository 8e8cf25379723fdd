package io.skep.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skep.distribution.Installation.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ArchiveIT {
  private static final Pattern CONSOLE = Pattern.compile("Console +(http://\\S+)/\n");
  private static final Pattern JAVA_VERSION = Pattern.compile("JAVA_VERSION=\"(\\d+)");
  private static final long MOST_BYTES = 175_000_000;

  private static Installation skep;

  @BeforeAll
  static void unpack() throws Exception {
    skep = new Installation();
  }

  @AfterAll
  static void remove() throws Exception {
    skep.close();
  }

  @Test
  void holdsWhatTheServerWasTestedWithAndNoMore() throws IOException {
    assertThat(skep.home.toFile().list())
        .containsExactlyInAnyOrder(
            "CHANGELOG.md",
            "LICENSE",
            "README.md",
            "bin",
            "conf",
            "docs",
            "examples",
            "lib",
            "licenses",
            "plugins");
    assertThat(skep.home.resolve("bin").toFile().list()).containsOnly("skep", "schematool");
    assertThat(skep.home.resolve("plugins")).isEmptyDirectory();
    List<String> expected = new ArrayList<>(libraries());
    expected.addAll(List.of("skep.jar", "launch.sh"));
    assertThat(skep.home.resolve("lib").toFile().list())
        .containsExactlyInAnyOrderElementsOf(expected)
        .noneMatch(name -> name.contains("hbase"));
    assertThat(Files.size(Path.of(System.getProperty("skep.archive")))).isLessThan(MOST_BYTES);
  }

  @Test
  void everyLibraryHasItsLicence() throws IOException {
    String list = Files.readString(skep.home.resolve("licenses/THIRD-PARTY.txt"));
    String ownSuffix = skep.home.getFileName().toString().substring("skep".length()) + ".jar";

    assertThat(libraries())
        .filteredOn(jar -> !jar.endsWith(ownSuffix))
        .isNotEmpty()
        .allSatisfy(
            jar ->
                assertThat(list)
                    .containsPattern(
                        "\n"
                            + Pattern.quote(jar.replaceFirst("(-nohive)?\\.jar$", ""))
                            + " .*\n(.+\n)?  Licence: "));
    try (Stream<Path> files = Files.walk(skep.home.resolve("licenses"))) {
      assertThat(files.map(Path::toString))
          .anyMatch(file -> file.matches(".*/hadoop-client-api-[^/]*/NOTICE.*"));
    }
  }

  @Test
  void readmeExampleRuns() throws Exception {
    runReadmeExample("current");
  }

  @Test
  void readmeExampleRunsOnTheNewestJdk() throws Exception {
    Optional<Path> newest = newerJdk();
    assumeTrue(newest.isPresent(), "no newer JDK lies beside this one");
    String current = skep.environment.put("JAVA_HOME", newest.get().toString());
    try {
      runReadmeExample("newest");
    } finally {
      skep.environment.put("JAVA_HOME", current);
    }
  }

  @Test
  void tutorialRuns() throws Exception {
    List<Example> examples = Example.in(skep.home.resolve("docs/start/tutorial.md"));

    assertThat(examples).hasSizeGreaterThan(1);
    run(examples, "tutorial", "");
  }

  @Test
  void launchersRunThroughLinks() throws Exception {
    Result result =
        skep.run(
            """
            set -e
            mkdir ~/"my bin"
            ln -s "$PWD/bin" ~/linked
            cd ~/"my bin"
            ln -s ../linked/skep first
            ln -s first skep
            ln -s ../linked/schematool .
            cd /
            PATH=~/"my bin":$PATH
            skep --version
            schematool --help
            """);

    assertThat(result.output()).startsWith("Skep ").contains("-initSchema");
    assertThat(result.status()).isZero();
  }

  @Test
  void missingJavaIsNamed() throws Exception {
    assertThat(skep.run("JAVA_HOME=/no/jdk bin/skep serve"))
        .isEqualTo(
            new Result(
                1,
                "skep: cannot find /no/jdk/bin/java. Install JDK 17 or later, or set JAVA_HOME.\n"));
  }

  /** The server also gets a plugin, which saves a start of its own. */
  private static void runReadmeExample(String name) throws Exception {
    // The README's other commands need a Hive Metastore, and scripts/test migration runs them.
    List<Example> examples =
        Example.in(skep.home.resolve("README.md")).stream()
            .filter(example -> !example.commands().startsWith("skep import "))
            .toList();
    Path data = skep.userHome.resolve(name);
    Path plugin = installPlugin();
    try {
      List<Example> withPlugin = new ArrayList<>(examples);
      withPlugin.add(
          new Example(
              "bin/skep sql \"CREATE DATABASE comb LOCATION 'comb://%s/cell'\"".formatted(data),
              "Created database comb."));
      run(withPlugin, name, "--set fs.comb.impl=Comb");
    } finally {
      Files.delete(plugin);
      Installation.administer("chmod", "a-w", plugin.getParent().toString());
    }

    try (Stream<Path> files = Files.walk(data.resolve("skep/warehouse"))) {
      assertThat(files).anyMatch(file -> file.toString().endsWith(".parquet"));
    }
    assertThat(data.resolve("cell")).isDirectory();
  }

  /** The first example starts the server, here on free ports, and the others use it. */
  private static void run(List<Example> examples, String name, String options) throws Exception {
    Example serve = examples.get(0);
    Path log = skep.scratch.resolve(name + ".log");
    Process server =
        skep.start(
            "XDG_DATA_HOME=~/%s exec %s --thrift-port 0 --http-port 0 %s"
                .formatted(name, serve.commands(), options),
            log);
    try {
      String http = awaitConsole(server, log);
      serve.checkOutput(Files.readString(log).replaceAll("(thrift://127.0.0.1):\\d+", "$1:9083"));
      skep.environment.put("SKEP_SERVER", http);
      for (Example example : examples.subList(1, examples.size())) {
        Result result =
            skep.run("set -e\n" + example.commands().replace("http://127.0.0.1:9084", http));
        example.check(result);
        assertThat(result.output()).doesNotContain("WARN");
      }
    } finally {
      server.destroy();
      server.waitFor();
    }
    assertThat(Files.readString(log)).doesNotContain("WARNING", "Exception");
  }

  private static String awaitConsole(Process server, Path log) throws Exception {
    while (server.isAlive()) {
      Matcher console = CONSOLE.matcher(Files.readString(log));
      if (console.find()) {
        return console.group(1);
      }
      Thread.sleep(50);
    }
    throw new AssertionError("Skep did not start:\n" + Files.readString(log));
  }

  private static Path installPlugin() throws Exception {
    Path work = Files.createTempDirectory(skep.scratch, "plugin");
    Path source = Path.of(ArchiveIT.class.getResource("/Comb.java").toURI());
    Path jar = skep.home.resolve("plugins/comb.jar");
    String hadoop =
        libraries().stream().filter(it -> it.startsWith("hadoop-client-api")).findFirst().get();
    Installation.administer("chmod", "u+w", jar.getParent().toString());
    tool(
        "javac",
        "-proc:none",
        "-d",
        work.toString(),
        "-cp",
        skep.home + "/lib/" + hadoop,
        source.toString());
    tool("jar", "cf", jar.toString(), "-C", work.toString(), "Comb.class");
    Installation.administer("chmod", "a+r", jar.toString());
    return jar;
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).get().run(System.out, System.err, arguments)).isZero();
  }

  /** The names in the server's manifest, which the other modules' tests ran with. */
  private static List<String> libraries() throws IOException {
    try (JarFile jar = new JarFile(skep.home.resolve("lib/skep.jar").toFile())) {
      return Stream.of(jar.getManifest().getMainAttributes().getValue("Class-Path").split(" "))
          .map(entry -> entry.substring("lib/".length()))
          .toList();
    }
  }

  private static Optional<Path> newerJdk() throws IOException {
    try (Stream<Path> neighbours =
        Files.list(Path.of(System.getProperty("java.home")).getParent())) {
      return neighbours
          .filter(jdk -> releaseOf(jdk) > Runtime.version().feature())
          .max(Comparator.comparing(ArchiveIT::releaseOf));
    }
  }

  private static int releaseOf(Path jdk) {
    try {
      Matcher version = JAVA_VERSION.matcher(Files.readString(jdk.resolve("release")));
      return version.find() ? Integer.parseInt(version.group(1)) : 0;
    } catch (IOException notAJdk) {
      return 0;
    }
  }
}
