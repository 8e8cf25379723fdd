package io.skep.server.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.skep.core.Replica;
import io.skep.core.storage.TestDirectory;
import io.skep.core.storage.TestS3;
import io.skep.server.convert.DataFiles;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

/** CONVERT with permissions on, and the table on S3. */
class ConvertAccessTest extends SecuredTest {
  private static final String CONVERT = "ALTER TABLE sales.orders CONVERT TO ";
  private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";

  private TestDirectory bucket;

  @Override
  Map<String, String> moreSettings() throws Exception {
    bucket = TestS3.directory();
    return bucket.hadoop();
  }

  @Test
  void itNeedsAlterAndOpensNothingThatOnlySparksPathNames() throws Exception {
    byte[] file =
        Files.readAllBytes(
            DataFiles.parquet(directory.resolve("f"), "optional int32 n;", List.of(7)));
    bucket.write("orders/day=1/f", file);
    bucket.write("secret/f", file);
    Table orders = Replica.partitioned("orders", "day:string");
    orders.getSd().setLocation(bucket.location("orders"));
    orders.getSd().setCols(List.of(new FieldSchema("n", "int", null)));
    orders.getSd().setInputFormat(PARQUET + "MapredParquetInputFormat");
    orders.getSd().getSerdeInfo().setSerializationLib(PARQUET + "serde.ParquetHiveSerDe");
    admin.thrift().create_table(orders);
    admin.thrift().append_partition("sales", "orders", List.of("1"));
    admin.run("GRANT SELECT, INSERT ON TABLE sales.orders TO USER stranger");
    Set<String> before = bucket.leaves();

    assertThat(stranger.denial(CONVERT + "ICEBERG DRY RUN")).contains("ALTER");
    owner.run(CONVERT + "ICEBERG");
    assertThat(stranger.rows("SELECT n, day FROM sales.orders LIMIT 5")).containsExactly("7|1");
    assertThat(stranger.denial(CONVERT + "HIVE")).contains("ALTER");
    owner.run(CONVERT + "HIVE");
    assertThat(bucket.leaves()).isEqualTo(before);

    orders.setTableName("peek");
    orders.setPartitionKeys(List.of());
    orders.getSd().unsetLocation();
    orders.getSd().getSerdeInfo().setParameters(Map.of("path", bucket.location("secret")));
    orders.putToParameters("spark.sql.sources.provider", "parquet");
    owner.thrift().create_table(orders);
    assertThat(owner.denial("ALTER TABLE sales.peek CONVERT TO ICEBERG DRY RUN"))
        .contains("outside the directory");
  }
}
