package io.skep.server.config;

import io.skep.copy.pipeline.LoadSettings;
import io.skep.core.acid.compaction.CompactionSettings;
import io.skep.core.auth.tokens.TokenSettings;
import io.skep.core.catalog.partition.PartitionSettings;
import io.skep.core.catalog.statistics.StatisticsSettings;
import io.skep.core.catalog.table.TableSettings;
import io.skep.core.event.EventSettings;
import io.skep.core.hiveserver.objects.ConnectorSettings;
import io.skep.core.hiveserver.schedule.ScheduleSettings;
import io.skep.core.lock.LockSettings;
import io.skep.core.model.SecuritySettings;
import io.skep.core.model.Setting;
import io.skep.core.postgres.DatabaseSettings;
import io.skep.core.storage.StorageSettings;
import io.skep.infoschema.query.QuerySettings;
import io.skep.server.log.LogSettings;
import io.skep.server.ports.ServerSettings;
import io.skep.server.security.LoginSettings;
import io.skep.server.security.TlsSettings;
import io.skep.upkeep.job.UpkeepSettings;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Every feature's settings. A test fails if a class declares one and is not listed here. */
public final class AllSettings {
  /** In the order of the manual and the sample file. */
  static final List<Class<?>> FEATURES =
      List.of(
          DatabaseSettings.class,
          ServerSettings.class,
          StorageSettings.class,
          TableSettings.class,
          PartitionSettings.class,
          StatisticsSettings.class,
          LockSettings.class,
          CompactionSettings.class,
          ScheduleSettings.class,
          ConnectorSettings.class,
          SecuritySettings.class,
          TlsSettings.class,
          LoginSettings.class,
          TokenSettings.class,
          QuerySettings.class,
          LoadSettings.class,
          UpkeepSettings.class,
          LogSettings.class,
          EventSettings.class);

  private static final Map<Setting<?>, String> VARIABLES = variables();

  private AllSettings() {}

  public static Set<Setting<?>> all() {
    return VARIABLES.keySet();
  }

  static String variableOf(Setting<?> setting) {
    return Objects.requireNonNull(VARIABLES.get(setting));
  }

  private static Map<Setting<?>, String> variables() {
    Map<Setting<?>, String> variables = new LinkedHashMap<>();
    for (Class<?> feature : FEATURES) {
      for (Field constant : feature.getFields()) {
        try {
          variables.put(
              (Setting<?>) constant.get(null), SettingSources.PREFIX + constant.getName());
        } catch (IllegalAccessException e) {
          throw new LinkageError(feature + " is not public", e);
        }
      }
    }
    return Collections.unmodifiableMap(variables);
  }
}
