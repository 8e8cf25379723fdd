package io.skep.core.event;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.NotificationEvent;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TBase;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TJSONProtocol;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonMessageTest {
  /** The fields are those of Hive 4.0.1's message classes, and 2.3's partKeyVals. */
  @ParameterizedTest
  @CsvSource({
    "CREATE_CATALOG, catalog",
    "ALTER_CATALOG, catObjBeforeJson catObjAfterJson",
    "DROP_CATALOG, catalog",
    "CREATE_DATABASE, db dbJson",
    "ALTER_DATABASE, db dbObjBeforeJson dbObjAfterJson",
    "DROP_DATABASE, db dbJson",
    "CREATE_TABLE, db table tableType tableObjJson files",
    "ALTER_TABLE, db table tableType tableObjBeforeJson tableObjAfterJson isTruncateOp writeId",
    "DROP_TABLE, db table tableType tableObjJson",
    "ADD_PARTITION, db table tableType tableObjJson partitions partitionListJson partitionFiles",
    "ALTER_PARTITION, db table tableType tableObjJson isTruncateOp writeId keyValues"
        + " partitionObjBeforeJson partitionObjAfterJson",
    "DROP_PARTITION, db table tableType tableObjJson partitions",
    "ADD_PRIMARYKEY, primaryKeyListJson",
    "ADD_FOREIGNKEY, foreignKeyListJson",
    "ADD_UNIQUECONSTRAINT, uniqueConstraintListJson",
    "ADD_NOTNULLCONSTRAINT, notNullConstraintListJson",
    "ADD_DEFAULTCONSTRAINT, defaultConstraintListJson",
    "ADD_CHECKCONSTRAINT, checkConstraintListJson",
    "DROP_CONSTRAINT, dbName tableName constraintName",
    "CREATE_FUNCTION, db functionObjJson",
    "DROP_FUNCTION, db functionName",
    "INSERT, db table tableType tableObjJson ptnObjJson replace files partKeyVals",
    "RELOAD, db table tableObjJson ptnObjJson refreshEvent",
    "UPDATE_TBL_COL_STAT_EVENT, writeId database colStatsJson parameters tableObjJson",
    "DELETE_TBL_COL_STAT_EVENT, database colName",
    "UPDATE_PART_COL_STAT_EVENT, writeId database colStatsJson parameters partVals tableObjJson",
    "DELETE_PART_COL_STAT_EVENT, database colName partName partValues"
  })
  void hasStocksFields(EventType type, String fields) throws JsonProcessingException {
    List<String> expected = new ArrayList<>(List.of("server", "servicePrincipal", "timestamp"));
    expected.addAll(List.of(fields.split(" ")));

    assertThat(body(type).fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(expected);
    assertThat(notification(type).getMessageFormat()).isEqualTo("json-0.2");
  }

  @Test
  void renameIsFiledUnderTheNewNameAndSpeaksOfTheOld() throws Exception {
    JsonNode body = body(EventType.ALTER_TABLE);

    assertThat(notification(EventType.ALTER_TABLE).getTableName()).isEqualTo("old_orders");
    assertThat(body.get("table").textValue()).isEqualTo("orders");
    assertThat(body.get("isTruncateOp").textValue()).isEqualTo("false");
    assertThat(body.get("timestamp").longValue()).isEqualTo(1_700_000_000);
    assertThat(read(body.get("tableObjAfterJson"), new Table()))
        .isEqualTo(Samples.table("archive", "old_orders"));
  }

  @Test
  void addedPartitionsComeWholeAndByKey() throws Exception {
    JsonNode body = body(EventType.ADD_PARTITION);

    assertThat(body.at("/partitions/1/day").textValue()).isEqualTo(Samples.AWKWARD);
    assertThat(read(body.at("/partitionListJson/1"), new Partition()))
        .isEqualTo(Samples.partition(Samples.table("sales", "orders"), Samples.AWKWARD));
  }

  @Test
  void insertReplacesUnlessItSaysOtherwise() throws JsonProcessingException {
    JsonNode body = body(EventType.INSERT);

    assertThat(body.get("replace").textValue()).isEqualTo("true");
    assertThat(body.at("/files/0").textValue()).isEqualTo("s3://b/f###");
  }

  private static NotificationEvent notification(EventType type) {
    Event event =
        Samples.everyEvent().stream().filter(each -> each.type() == type).findFirst().orElseThrow();
    Instant time = Instant.ofEpochSecond(1_700_000_000);
    return JsonMessage.notification(new LoggedEvent(1, time, "ann", event));
  }

  private static JsonNode body(EventType type) throws JsonProcessingException {
    return new ObjectMapper().readTree(notification(type).getMessage());
  }

  private static <T extends TBase<?, ?>> T read(JsonNode json, T empty) throws TException {
    new TDeserializer(new TJSONProtocol.Factory()).deserialize(empty, json.textValue(), "UTF-8");
    return empty;
  }
}
