package io.skep.core.model;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who is calling, as the client claimed with {@code set_ugi}. The claim is not verified. */
public record Caller(@Nullable String claimedUser, List<String> groups) {
  /** A client that named no user, or the server's own housekeeping. */
  public static final Caller ANONYMOUS = new Caller(null, List.of());

  public Caller {
    groups = List.copyOf(groups);
  }

  public Optional<String> user() {
    return Optional.ofNullable(claimedUser);
  }
}
