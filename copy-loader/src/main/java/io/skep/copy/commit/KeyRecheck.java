package io.skep.copy.commit;

import io.skep.iceberg.TableChange;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/**
 * Makes sure that a load's rows still satisfy the keys when it commits. Either step throws an
 * OvertakenException if they do not.
 */
public interface KeyRecheck {
  /** Called on each try, with the table's newest version. */
  void recheck(TableMetadata base, List<DataFile> written);

  /** The parts of the commit that do the same for each parent, and keep it as it is. */
  List<TableChange> holdParents(List<DataFile> written);
}
