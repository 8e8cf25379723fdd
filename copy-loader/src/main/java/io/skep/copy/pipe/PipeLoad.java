package io.skep.copy.pipe;

import io.skep.copy.queue.LoadAttempt;
import io.skep.copy.source.ListedFiles;
import io.skep.copy.source.SourceFile;
import io.skep.copy.statement.CopyStatement;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What one load of a pipe reads. */
public record PipeLoad(CopyStatement statement, ListedFiles files) {

  /** The load may have been queued for long, so the rights and the files are looked at again. */
  static PipeLoad open(PipeServices services, UUID id, LoadAttempt attempt) {
    Pipe pipe =
        services
            .read(transaction -> PipeStore.find(transaction, id))
            .orElseThrow(() -> Failure.NOT_FOUND.because("The load's pipe has been dropped"));
    CopyStatement copy = PipeDefinition.copyIn(pipe.sql());
    services.rights().require(attempt.claim().caller().toBeChecked(), pipe.tableId(), copy);
    List<SourceFile> settled =
        new SettledFiles(services.sources(), pipe, attempt.lease(), attempt.progress())
            .among(services.read(pipe.files()::loading));
    List<SourceFile> files = new ArrayList<>();
    Map<SourceFile, String> faults = new HashMap<>();
    for (SourceFile file : SettledFiles.distinct(settled)) {
      try {
        files.add(services.sources().typed(copy, file));
      } catch (MetastoreException e) {
        files.add(file);
        faults.put(file, e.getMessage());
      }
    }
    files.sort(Comparator.comparing(SourceFile::name));
    return new PipeLoad(copy, new ListedFiles(files, List.of(), 0, faults));
  }
}
