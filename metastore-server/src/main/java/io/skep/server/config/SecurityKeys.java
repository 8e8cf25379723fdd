package io.skep.server.config;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Protections that stock has and Skep lacks. Ignoring one would leave data open unnoticed. */
final class SecurityKeys {
  private record Protection(String name, Set<String> offValues) {}

  private static final Map<String, Protection> PROTECTIONS =
      Map.of(
          "metastore.sasl.enabled", protection("SASL", "false"),
          "metastore.use.SSL", protection("TLS", "false"),
          "metastore.authentication", protection("authentication", "nosasl", "none"),
          "metastore.pre.event.listeners", protection("authorization listeners"),
          "metastore.server.filter.enabled", protection("filtering of results by user", "false"),
          "metastore.dbaccess.ssl.use.SSL",
              protection("database TLS by that key (use sslmode in the URL)", "false"),
          "metastore.dbaccess.ssl.properties",
              protection("database TLS by that key (use sslmode in the URL)"),
          "hadoop.security.authentication", protection("Kerberos", "simple"),
          "hadoop.security.authorization", protection("service-level authorization", "false"));

  private SecurityKeys() {}

  static Set<String> keys() {
    return PROTECTIONS.keySet();
  }

  /** The protection that this value asks for. Anything not plainly off counts as on. */
  static Optional<String> switchedOn(String key, String value) {
    String word = value.strip().toLowerCase(Locale.ROOT);
    return Optional.ofNullable(PROTECTIONS.get(key))
        .filter(protection -> !word.isEmpty() && !protection.offValues().contains(word))
        .map(Protection::name);
  }

  private static Protection protection(String name, String... offValues) {
    return new Protection(name, Set.of(offValues));
  }
}
