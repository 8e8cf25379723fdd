package io.skep.benchmark.copy;

import io.skep.benchmark.harness.PeerProcess;
import io.skep.benchmark.harness.Timed;
import java.util.Map;

/** Another program that loads files into Skep's tables. It answers once it has committed. */
record PeerLoader(PeerProcess peer, Warehouse warehouse) implements Loader {
  @Override
  public String name() {
    return peer.name();
  }

  /** PyArrow has no reader of Avro. */
  @Override
  public boolean reads(String format) {
    return !format.equals("avro") || name().startsWith("Spark");
  }

  @Override
  public Timed<FileSet> load(Input input) throws Exception {
    return warehouse.fillNewTable(
        "",
        table ->
            peer.ask(
                Map.of(
                    "table",
                    table,
                    "format",
                    input.format(),
                    "directory",
                    input.directory().toString())));
  }
}
