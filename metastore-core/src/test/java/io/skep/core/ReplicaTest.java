package io.skep.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a metastore and a warehouse of its own. */
public abstract class ReplicaTest {
  @TempDir protected Path warehouse;
  protected Replica metastore;

  @BeforeEach
  protected void startMetastore() {
    metastore = Replica.start(warehouse);
  }

  @AfterEach
  protected void stopMetastore() {
    metastore.close();
  }

  /** Puts a data file into the directory, and returns it. */
  protected static Path writeFile(String directory) {
    try {
      return Files.writeString(Replica.path(directory).resolve("part-0"), "rows");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
