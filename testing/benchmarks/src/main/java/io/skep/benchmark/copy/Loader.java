package io.skep.benchmark.copy;

import io.skep.benchmark.harness.Timed;

/** One side of the comparison, already started. */
interface Loader {
  /** With its version. */
  String name();

  default boolean reads(String format) {
    return true;
  }

  /** Loads into a new, empty place, whose making is not timed. Answers with the Parquet files. */
  Timed<FileSet> load(Input input) throws Exception;
}
