package io.skep.faults.work;

import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;

/** Keeps a commit, for the client to send over REST. */
final class StagedCommit extends StaticTableOperations {
  private final TableMetadata base;
  private TableMetadata metadata;

  StagedCommit(TableMetadata base, LakeFiles io) {
    super(base, io, LocationProviders.locationsFor(base.location(), base.properties()));
    this.base = base;
    this.metadata = base;
  }

  /** The body of the request. */
  String request() {
    return UpdateTableRequestParser.toJson(
        new UpdateTableRequest(
            UpdateRequirements.forUpdateTable(base, metadata.changes()), metadata.changes()));
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata previous, TableMetadata next) {
    metadata = next;
  }

  @Override
  public String metadataFileLocation(String name) {
    return metadata.location() + "/metadata/" + name;
  }
}
