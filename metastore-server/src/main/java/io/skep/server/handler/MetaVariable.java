package io.skep.server.handler;

import io.skep.core.model.Failure;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a client may set for its own connection. These are stock's variables, so that its clients
 * find them; those that tune stock's internals are remembered and have no effect.
 */
enum MetaVariable {
  TRY_DIRECT_SQL("metastore.try.direct.sql", Setting.Type.FLAG, "true"),
  TRY_DIRECT_SQL_DDL("metastore.try.direct.sql.ddl", Setting.Type.FLAG, "true"),
  CAPABILITY_CHECK("metastore.client.capability.check", Setting.Type.FLAG, "true"),
  SOCKET_TIMEOUT("metastore.client.socket.timeout", Setting.Type.DURATION, "600s"),
  PARTITION_ORDER("metastore.partition.order.expr", Setting.Type.TEXT, "\"PART_NAME\" asc"),
  /** Only a hint about the format of expressions. No class is ever loaded. */
  EXPRESSION_PROXY(
      "metastore.expression.proxy",
      Setting.Type.TEXT,
      "org.apache.hadoop.hive.ql.optimizer.ppr.PartitionExpressionForMetastore"),
  PARTITION_VALUE_PATTERN(Setting.PARTITION_VALUE_PATTERN),
  CHECK_COLUMN_TYPE_CHANGES(Setting.CHECK_COLUMN_TYPE_CHANGES);

  private static final int MAX_LENGTH = 4096;

  private final String key;
  private final Setting.Type type;
  private final String defaultValue;

  MetaVariable(String key, Setting.Type type, String defaultValue) {
    this.key = key;
    this.type = type;
    this.defaultValue = defaultValue;
  }

  MetaVariable(Setting setting) {
    this(setting.key(), setting.type(), Settings.DEFAULTS.optional(setting).orElse(""));
  }

  static Optional<MetaVariable> find(@Nullable String key) {
    return Arrays.stream(values())
        .filter(variable -> variable.key.equals(key) || ("hive." + variable.key).equals(key))
        .findAny();
  }

  String key() {
    return key;
  }

  String defaultValue() {
    return defaultValue;
  }

  /** Returns the value if this variable can hold it. */
  String check(@Nullable String value) {
    if (value == null || value.length() > MAX_LENGTH) {
      throw Failure.REFUSED.because(
          "The key %s needs a value of at most %d characters", key, MAX_LENGTH);
    }
    try {
      switch (type) {
        case FLAG -> checkFlag(value);
        case DURATION -> Settings.parseDuration(value);
        case PATTERN -> checkPattern(value);
        default -> {}
      }
    } catch (IllegalArgumentException e) {
      throw Failure.REFUSED.because(
          "Invalid configuration value %s for key %s: %s", value, key, e.getMessage());
    }
    return value;
  }

  private static void checkFlag(String value) {
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("neither true nor false");
    }
  }

  @SuppressWarnings("ReturnValueIgnored") // Compiling is the check.
  private static void checkPattern(String value) {
    Pattern.compile(value);
  }
}
