package io.skep.core.model;

import org.apache.hadoop.hive.metastore.api.Table;

/** What a table's type and parameters say about it. The table is in its canonical form. */
public final class TableKinds {
  public static final String MANAGED = "MANAGED_TABLE";
  public static final String EXTERNAL = "EXTERNAL_TABLE";
  public static final String VIEW = "VIRTUAL_VIEW";
  public static final String MATERIALIZED_VIEW = "MATERIALIZED_VIEW";

  private static final String EXTERNAL_FLAG = "EXTERNAL";
  public static final String PURGE_FLAG = "external.table.purge";
  public static final String PROTECTED_FLAG = "skep.drop.protected";

  /** Turns automatic upkeep on or off, for an Iceberg table or for those of a database. */
  public static final String UPKEEP_FLAG = "skep.upkeep";

  public static final String TRANSACTIONAL_FLAG = "transactional";
  public static final String TRANSACTIONAL_KIND = "transactional_properties";

  /**
   * Hive drops such a table without waiting for its readers, so its directory gets a unique name
   * (see {@code HMSHandler.getTableSuffix}).
   */
  public static final String SOFT_DELETE_FLAG = "soft_delete";

  /**
   * The metadata file that an Iceberg table was registered from. The table does not own the files
   * that this metadata refers to.
   */
  public static final String REGISTERED_METADATA = "skep.registered.metadata";

  private static final String TRANSLATED_FLAG = "TRANSLATED_TO_EXTERNAL";

  private TableKinds() {}

  public static boolean isView(Table table) {
    return VIEW.equals(table.getTableType());
  }

  public static boolean isMaterializedView(Table table) {
    return MATERIALIZED_VIEW.equals(table.getTableType());
  }

  public static boolean isExternal(Table table) {
    return isTrue(table, EXTERNAL_FLAG);
  }

  /** Created as a managed table, and turned into an external one that still owns its files. */
  public static boolean isTranslated(Table table) {
    return isExternal(table) && isTrue(table, TRANSLATED_FLAG);
  }

  public static boolean isIceberg(Table table) {
    String format = table.getParameters().get("table_type");
    return "ICEBERG".equalsIgnoreCase(format) || "ICEBERG-VIEW".equalsIgnoreCase(format);
  }

  /** Whether dropping the table, or one of its partitions, may delete files. */
  public static boolean ownsData(Table table) {
    return !isView(table) && (!isExternal(table) || isTrue(table, PURGE_FLAG));
  }

  /**
   * Whether renaming the table, or one of its partitions, may move files. The rule for tables is in
   * Hive's {@code HiveAlterHandler.alterTable}.
   */
  public static boolean movesDataOnRename(Table table) {
    return !isView(table) && !isIceberg(table) && (!isExternal(table) || isTranslated(table));
  }

  public static boolean isTransactional(Table table) {
    return isTrue(table, TRANSACTIONAL_FLAG);
  }

  public static boolean isInsertOnly(Table table) {
    return isTransactional(table)
        && "insert_only".equalsIgnoreCase(table.getParameters().get(TRANSACTIONAL_KIND));
  }

  public static boolean isProtected(Table table) {
    return isTrue(table, PROTECTED_FLAG);
  }

  public static boolean skipsTrash(Table table, Hints hints) {
    return hints.isTrue(Hints.PURGE) || isTrue(table, "skip.trash") || isTrue(table, "auto.purge");
  }

  public static void makeExternal(Table table) {
    table.setTableType(EXTERNAL);
    table.putToParameters(EXTERNAL_FLAG, "TRUE");
  }

  public static void translateToExternal(Table table) {
    makeExternal(table);
    table.putToParameters(PURGE_FLAG, "TRUE");
    table.putToParameters(TRANSLATED_FLAG, "TRUE");
  }

  public static boolean isTrue(Table table, String parameter) {
    return Boolean.parseBoolean(table.getParameters().get(parameter));
  }
}
