package io.skep.copy.remote;

import static java.util.stream.Collectors.toMap;

import io.skep.core.model.Caller;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import io.skep.core.storage.StorageSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that a task needs to reach the warehouse as the statement's user. It holds credentials. */
public record WarehouseLogin(
    Map<String, String> values,
    Map<String, String> hadoop,
    @Nullable String user,
    @Nullable String confinedTo) {
  private static final List<Setting<?>> SHARED =
      List.of(
          StorageSettings.WAREHOUSE,
          StorageSettings.EXTERNAL_WAREHOUSE,
          StorageSettings.EXECUTE_SET_UGI,
          StorageSettings.STORAGE_TIMEOUT);

  public static WarehouseLogin of(Settings settings, Caller caller) {
    return new WarehouseLogin(
        SHARED.stream().collect(toMap(Setting::key, it -> settings.written(it).orElse(""))),
        settings.hadoop(),
        caller.userName(),
        caller.confinedTo());
  }

  public Settings settings(Path scratch) {
    return new Settings(
            SHARED.stream().collect(toMap(it -> it, it -> values.getOrDefault(it.key(), ""))),
            hadoop)
        .with(StorageSettings.DATA_DIR, scratch.toString());
  }

  public Caller caller() {
    Caller named = new Caller(user, List.of());
    return confinedTo == null ? named : named.confineTo(confinedTo);
  }
}
