package io.skep.copy.pipeline;

import io.skep.copy.batch.Note;
import io.skep.copy.convert.Evidence;
import io.skep.copy.convert.FieldEvidence;
import io.skep.copy.source.SourceFile;
import java.util.List;
import java.util.Map;

/**
 * What some files hold, from reading all of them or their first records.
 *
 * @param folders what the folders in their paths hold
 * @param files those that were opened, in the order given
 * @param whole whether every record was seen
 * @param faults of the files that could not be read to their end
 */
public record Survey(
    FieldEvidence records,
    FieldEvidence folders,
    Map<SourceFile, Evidence> files,
    boolean whole,
    List<LoadResult.FileError> faults,
    List<Note> notes) {}
