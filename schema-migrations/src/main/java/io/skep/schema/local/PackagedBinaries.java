package io.skep.schema.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.tukaani.xz.XZInputStream;

/** The PostgreSQL that the build fetches from Maven for its platform. */
final class PackagedBinaries {
  /** The major version in the pom. Data written by it needs it, so it rarely changes. */
  private static final String NAME = "postgresql-17";

  /** PostgreSQL finds its files by their real path, which a borrowed account must reach. */
  private static final Path ROOT_CACHE = Path.of("/var/cache/skep");

  private PackagedBinaries() {}

  /** Returns the programs' directory, or empty if there are none for this platform. */
  static synchronized Optional<Path> unpack(Path home, Account account) throws IOException {
    URL archive = PackagedBinaries.class.getResource("/" + archiveName());
    if (archive == null) {
      return Optional.empty();
    }
    Path parent = home;
    if (account.borrowed()) {
      parent = Files.createDirectories(ROOT_CACHE);
      DurableFiles.permit(parent, "rwxr-xr-x");
    }
    Path target = parent.resolve(NAME);
    try (FileChannel lock = FileChannel.open(parent.resolve(NAME + ".lock"), CREATE, WRITE)) {
      lock.lock();
      if (!Files.exists(target)) {
        Path staging = parent.resolve(NAME + ".new");
        DurableFiles.deleteTree(staging);
        Files.createDirectory(staging);
        extract(archive, staging);
        DurableFiles.permit(staging, "rwxr-xr-x");
        DurableFiles.rename(staging, target);
      }
    }
    return Optional.of(target.resolve("bin"));
  }

  private static void extract(URL archive, Path directory) throws IOException {
    Process tar =
        new ProcessBuilder("tar", "--no-same-owner", "-xpf", "-")
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (InputStream packed = archive.openStream();
        InputStream unpacked = new XZInputStream(packed);
        OutputStream input = tar.getOutputStream()) {
      unpacked.transferTo(input);
    }
    if (Programs.exitStatus(tar) != 0) {
      throw new IOException("tar could not unpack PostgreSQL into " + directory);
    }
  }

  private static String archiveName() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64";
    return "postgres-" + (system.startsWith("mac") ? "darwin" : system) + "-" + processor + ".txz";
  }
}
