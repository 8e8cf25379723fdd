package io.skep.copy.source;

import java.util.UUID;

/**
 * The only records of a part that a RETRY LOAD reads.
 *
 * @param origin the load that took the part's other records
 * @param hash of the file up to the part's end, as that load read it
 */
public record RetriedRecords(UUID origin, String hash, RecordSet records) {
  public RetriedRecords without(RecordSet others) {
    return new RetriedRecords(origin, hash, records.without(others));
  }
}
