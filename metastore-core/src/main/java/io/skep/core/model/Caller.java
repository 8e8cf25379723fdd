package io.skep.core.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling, as the client claimed with {@code set_ugi}. The claim is not verified.
 *
 * @param overrides the few settings that a client may change for its own connection
 */
public record Caller(
    @Nullable String claimedUser, List<String> groups, Map<Setting, String> overrides) {
  /** A client that named no user, or the server's own housekeeping. */
  public static final Caller ANONYMOUS = new Caller(null, List.of());

  public Caller {
    groups = List.copyOf(groups);
    overrides = Map.copyOf(overrides);
  }

  public Caller(@Nullable String claimedUser, List<String> groups) {
    this(claimedUser, groups, Map.of());
  }

  public Caller overriding(Setting setting, String value) {
    Map<Setting, String> changed = new HashMap<>(overrides);
    changed.put(setting, value);
    return new Caller(claimedUser, groups, changed);
  }

  /** The server's settings as they apply to this caller. */
  public Settings view(Settings server) {
    Settings settings = server;
    for (Map.Entry<Setting, String> override : overrides.entrySet()) {
      settings = settings.with(override.getKey(), override.getValue());
    }
    return settings;
  }

  public Optional<String> user() {
    return Optional.ofNullable(claimedUser);
  }
}
