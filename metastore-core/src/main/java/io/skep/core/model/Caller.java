package io.skep.core.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who is calling.
 *
 * @param overrides the few settings that a client may change for its own connection
 * @param confinedTo if set, the only directory whose files may be opened for this caller
 */
public record Caller(
    @Nullable String userName,
    List<String> groups,
    Trust trust,
    Map<Setting<?>, String> overrides,
    @Nullable String confinedTo) {

  /** A client that named no user, or the server's own housekeeping. */
  public static final Caller ANONYMOUS = new Caller(null, List.of());

  /** How far the user's name can be trusted. */
  public enum Trust {
    /** The name is not verified. With permissions on, such a caller may do nothing. */
    CLAIMED,
    PROVEN,
    /** The server has already checked the user's permission for this work. */
    ADMITTED
  }

  public Caller {
    groups = List.copyOf(groups);
    overrides = Map.copyOf(overrides);
  }

  /** As claimed with {@code set_ugi}, and not verified. */
  public Caller(@Nullable String userName, List<String> groups) {
    this(userName, groups, Trust.CLAIMED, Map.of(), null);
  }

  public static Caller proven(String userName, List<String> groups) {
    return new Caller(userName, groups, Trust.PROVEN, Map.of(), null);
  }

  public Caller admitted() {
    return new Caller(userName, groups, Trust.ADMITTED, overrides, confinedTo);
  }

  /** For a permission that only the work itself shows to be needed. It undoes {@link #admitted}. */
  public Caller toBeChecked() {
    return trust == Trust.ADMITTED && userName != null
        ? new Caller(userName, groups, Trust.PROVEN, overrides, confinedTo)
        : this;
  }

  public Caller confineTo(String directory) {
    return new Caller(userName, groups, trust, overrides, directory);
  }

  /** The other caller, with this one's settings. */
  public Caller becoming(Caller other) {
    return new Caller(other.userName, other.groups, other.trust, overrides, other.confinedTo);
  }

  public Caller overriding(Setting<?> setting, String value) {
    Map<Setting<?>, String> changed = new HashMap<>(overrides);
    changed.put(setting, value);
    return new Caller(userName, groups, trust, changed, confinedTo);
  }

  /** The server's settings as they apply to this caller. */
  public Settings view(Settings server) {
    Settings settings = server;
    for (Map.Entry<Setting<?>, String> override : overrides.entrySet()) {
      settings = settings.with(override.getKey(), override.getValue());
    }
    return settings;
  }

  public Optional<String> user() {
    return Optional.ofNullable(userName);
  }
}
