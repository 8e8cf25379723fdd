package io.skep.iceberg;

import io.skep.core.sql.Transaction;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;

/** Rows that are committed together with a table's pointer, or not at all. */
@FunctionalInterface
public interface CommitRider {
  CommitRider NONE = (base, next, pointer) -> transaction -> {};

  /**
   * Called for each try, outside any transaction, so it may read files. Throwing, here or in the
   * result, stops the commit.
   *
   * @param pointer the new metadata file
   * @return what to do once the table's row is locked and seen to point at the base. It may be run
   *     more than once
   */
  Consumer<Transaction> prepare(TableMetadata base, TableMetadata next, String pointer);
}
