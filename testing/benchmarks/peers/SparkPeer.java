package io.skep.benchmark.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import org.apache.spark.sql.SparkSession;

/** Spark's INSERT, or any statement, in local mode. PeerProcess describes the conversation. */
public final class SparkPeer {
  private SparkPeer() {}

  public static void main(String[] arguments) {
    PrintStream replies = System.out;
    System.setOut(System.err);
    // Spark leaves threads that would keep the process alive.
    try {
      SparkSession.Builder spark = configure(arguments[0], arguments[1]);
      if (arguments[2].equals("spark-procedures")) {
        addProcedures(spark, arguments[0], arguments[1]);
      }
      serve(spark.getOrCreate(), replies);
      System.exit(0);
    } catch (Exception | Error e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static SparkSession.Builder configure(String thriftUri, String threads) {
    return SparkSession.builder()
        .master("local[" + threads + "]")
        .config("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
        .config("spark.sql.catalog.iceberg.type", "hive")
        .config("spark.sql.catalog.iceberg.uri", thriftUri)
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", false)
        // The default counts each file as 4 MB, and so makes a task and a data file of every 32.
        .config("spark.sql.files.openCostInBytes", 0);
  }

  /** Iceberg's migrate works only on Spark's own catalog. */
  private static void addProcedures(SparkSession.Builder spark, String thriftUri, String threads) {
    spark
        .enableHiveSupport()
        .config("spark.hadoop.hive.metastore.uris", thriftUri)
        .config("spark.sql.catalog.spark_catalog", "org.apache.iceberg.spark.SparkSessionCatalog")
        .config("spark.sql.catalog.spark_catalog.type", "hive")
        .config("spark.sql.catalog.iceberg.cache-enabled", false)
        .config(
            "spark.sql.extensions",
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
        // The defaults, which are made for a cluster, start 200 and 10,000 tasks.
        .config("spark.sql.shuffle.partitions", threads)
        .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", threads);
  }

  private static void serve(SparkSession spark, PrintStream replies) throws IOException {
    ObjectMapper json = new ObjectMapper();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    replies.println("Spark " + spark.version());
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      JsonNode request = json.readTree(line);
      if (request.has("sql")) {
        replies.println(spark.sql(request.get("sql").asText()).collectAsList());
        continue;
      }
      String table = "iceberg." + request.get("table").asText();
      spark
          .read()
          .format(request.get("format").asText())
          .schema(spark.table(table).schema())
          .option("header", true)
          .option("mode", "FAILFAST")
          .load("file:" + request.get("directory").asText())
          .createOrReplaceTempView("input");
      spark.sql("INSERT INTO " + table + " SELECT * FROM input");
      replies.println("committed");
    }
  }
}
