package io.skep.server.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.skep.core.model.Settings;
import io.skep.server.wire.DispatchTable;
import io.skep.server.wire.TestPort;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.FindNextCompactRequest;
import org.apache.hadoop.hive.metastore.api.GetDataConnectorRequest;
import org.apache.hadoop.hive.metastore.api.GetOpenTxnsRequest;
import org.apache.hadoop.hive.metastore.api.GetValidWriteIdsRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.ShowCompactRequest;
import org.apache.hadoop.hive.metastore.api.TableValidWriteIds;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TApplicationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UnservedHandlerTest {
  private TestPort port;
  private Client client;

  @BeforeEach
  void start() throws Exception {
    DispatchTable table = new DispatchTable();
    new UnservedHandler().register(table);
    port = new TestPort(table, Settings.DEFAULTS);
    client = port.client();
  }

  @AfterEach
  void stop() throws IOException {
    port.close();
  }

  @Test
  void hiveServer2FindsNothingToDo() throws Exception {
    assertThat(client.get_open_txns().getOpen_txns()).isEmpty();
    assertThat(client.get_open_txns_req(new GetOpenTxnsRequest()).getAbortedBits()).isEmpty();
    assertThat(client.get_open_txns_info().getOpen_txns()).isEmpty();
    assertThat(client.show_compact(new ShowCompactRequest()).getCompacts()).isEmpty();
    assertThat(client.find_next_compact("worker").isSetCi()).isFalse();
    assertThat(client.find_next_compact2(new FindNextCompactRequest()).isSetCi()).isFalse();
    assertThat(client.get_latest_committed_compaction_info(null).getCompactions()).isEmpty();
    assertThat(client.get_active_resource_plan(null).isSetResourcePlan()).isFalse();
    assertThat(client.get_all_resource_plans(null).getResourcePlans()).isEmpty();
    assertThat(client.scheduled_query_poll(null).isSetScheduleKey()).isFalse();
    assertThat(client.get_runtime_stats(null)).isEmpty();
    assertThat(client.get_dataconnectors()).isEmpty();
    assertThat(client.get_all_stored_procedures(null)).isEmpty();
    assertThat(client.get_all_packages(null)).isEmpty();
    assertThat(client.get_all_write_event_info(null)).isEmpty();
    assertThat(client.get_replication_metrics(null).getReplicationMetricList()).isEmpty();
    assertThat(client.get_file_metadata(null).isIsSupported()).isFalse();
    assertThat(client.get_file_metadata_by_expr(null).isIsSupported()).isFalse();
    assertThat(client.cache_file_metadata(null).isIsSupported()).isFalse();
  }

  @Test
  void noTableHasAWriteId() throws Exception {
    GetValidWriteIdsRequest request = new GetValidWriteIdsRequest(List.of("sales.orders"));

    assertThat(client.get_valid_write_ids(request).getTblValidWriteIds())
        .extracting(
            TableValidWriteIds::getFullTableName, TableValidWriteIds::getWriteIdHighWaterMark)
        .containsExactly(tuple("sales.orders", 0L));

    request.setWriteId(3);
    assertThatThrownBy(() -> client.get_valid_write_ids(request)).isInstanceOf(MetaException.class);
  }

  @Test
  void aLookUpFindsNoSuchObjectAndAWriteIsRefusedByName() {
    assertThatThrownBy(() -> client.get_dataconnector_req(new GetDataConnectorRequest("mysql")))
        .isInstanceOf(NoSuchObjectException.class);
    assertThatThrownBy(() -> client.open_txns(new OpenTxnRequest(1, "ada", "host")))
        .isInstanceOf(TApplicationException.class)
        .hasMessageContainingAll("open_txns", "Hive transactions are not supported");
  }
}
