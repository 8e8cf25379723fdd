package io.skep.server.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.skep.copy.pipeline.LoadSettings;
import io.skep.core.catalog.partition.PartitionSettings;
import io.skep.core.model.SecuritySettings;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import io.skep.core.postgres.DatabaseSettings;
import io.skep.core.storage.StorageSettings;
import io.skep.infoschema.query.QuerySettings;
import io.skep.server.ports.ServerSettings;
import io.skep.server.security.LoginSettings;
import io.skep.server.security.TlsSettings;
import io.skep.upkeep.job.UpkeepSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Generates the middle of conf/skep.properties. */
class SampleFileTest {
  private static final Path FILE = Path.of("../conf/skep.properties");
  private static final String START = "### Skep's own settings\n\n";
  private static final String END = "\n### Sources";

  /** For the settings that have no default to show. */
  private static final Map<Setting<?>, String> EXAMPLES =
      Map.ofEntries(
          Map.entry(StorageSettings.DATA_DIR, "/var/lib/skep"),
          Map.entry(DatabaseSettings.DATABASE_URL, "jdbc:postgresql://localhost:5432/skep"),
          Map.entry(DatabaseSettings.DATABASE_USER, "skep"),
          Map.entry(ServerSettings.WAIVE, "metastore.pre.event.listeners"),
          Map.entry(ServerSettings.HTTP_HOSTS, "skep.example.com"),
          Map.entry(StorageSettings.WAREHOUSE, "s3a://bucket/warehouse"),
          Map.entry(StorageSettings.EXTERNAL_WAREHOUSE, "s3a://bucket/external"),
          Map.entry(PartitionSettings.PARTITION_VALUE_PATTERN, "[A-Za-z0-9_.-]*"),
          Map.entry(PartitionSettings.INHERITED_TABLE_PROPERTIES, "owner_team,retention"),
          Map.entry(UpkeepSettings.OPTIMIZE_SPARK_FROM_MEGABYTES, "20000"),
          Map.entry(SecuritySettings.ADMIN_USERS, "hive,trino"),
          Map.entry(TlsSettings.KEYSTORE, "/etc/skep/keystore.p12"),
          Map.entry(TlsSettings.KEYSTORE_TYPE, "PKCS12"),
          Map.entry(TlsSettings.TLS_CERTIFICATE, "/etc/skep/tls.crt"),
          Map.entry(TlsSettings.TLS_KEY, "/etc/skep/tls.key"),
          Map.entry(TlsSettings.TLS_PROTOCOLS, "TLSv1.3"),
          Map.entry(TlsSettings.TLS_CIPHERS, "TLS_AES_256_GCM_SHA384"),
          Map.entry(TlsSettings.TLS_CLIENT_CA, "/etc/skep/clients-ca.crt"),
          Map.entry(TlsSettings.TRUSTSTORE, "/etc/skep/truststore.p12"),
          Map.entry(DatabaseSettings.DATABASE_TRUSTSTORE, "/etc/skep/database-ca.crt"),
          Map.entry(SecuritySettings.AUTHENTICATION, "JWT"),
          Map.entry(LoginSettings.KERBEROS_PRINCIPAL, "hive/_HOST@EXAMPLE.COM"),
          Map.entry(LoginSettings.KERBEROS_KEYTAB, "/etc/skep/hive.keytab"),
          Map.entry(LoginSettings.LDAP_URL, "ldaps://directory.example.com"),
          Map.entry(LoginSettings.LDAP_BASE, "ou=people,dc=example,dc=com"),
          Map.entry(LoginSettings.LDAP_USER_PATTERNS, "uid=%s,ou=people,dc=example,dc=com"),
          Map.entry(LoginSettings.LDAP_DOMAIN, "example.com"),
          Map.entry(LoginSettings.LDAP_BIND_DN, "cn=skep,dc=example,dc=com"),
          Map.entry(LoginSettings.LDAP_USERS, "hive,trino"),
          Map.entry(LoginSettings.LDAP_GROUPS, "engineers"),
          Map.entry(LoginSettings.LDAP_GROUP_BASE, "ou=groups,dc=example,dc=com"),
          Map.entry(LoginSettings.JWKS_URL, "https://login.example.com/keys"),
          Map.entry(LoginSettings.JWT_ISSUER, "https://login.example.com"),
          Map.entry(LoginSettings.JWT_AUDIENCE, "skep"),
          Map.entry(SecuritySettings.AUTHORIZATION, "grants"),
          Map.entry(SecuritySettings.OPA_URL, "http://127.0.0.1:8181/v1/data/skep/allowed"),
          Map.entry(LoadSettings.SPARK_MASTER, "spark://master.example.com:7077"),
          Map.entry(LoadSettings.SPARK_HOME, "/opt/spark"),
          Map.entry(LoadSettings.SPARK_PROPERTIES, "/etc/skep/spark.conf"),
          Map.entry(LoadSettings.SPARK_FROM_MEGABYTES, "50000"),
          Map.entry(QuerySettings.BI_USER, "skep_bi"),
          Map.entry(LoadSettings.LOAD_THREADS, "4"));

  @Test
  void fileShowsEverySetting() throws IOException {
    String file = Files.readString(FILE);
    String expected =
        file.substring(0, file.indexOf(START) + START.length())
            + AllSettings.all().stream().map(SampleFileTest::paragraph).collect(joining("\n"))
            + file.substring(file.indexOf(END));
    if (Boolean.getBoolean("skep.docs.update")) {
      Files.writeString(FILE, expected);
    }

    assertThat(FILE).as("run the tests with -Dskep.docs.update=true").hasContent(expected);
  }

  @Test
  void fileSetsNothingAndEveryExampleIsAccepted(@TempDir Path home) throws IOException {
    assertThat(ConfigFile.read(FILE)).isEmpty();
    String uncommented = Files.readString(FILE).replaceAll("(?m)^#(?=[a-z])", "");
    Path file = Files.writeString(home.resolve("all.properties"), uncommented);

    ServerConfig config =
        ServerConfig.resolve(new SettingSources(home, List.of(file), Map.of(), List.of()));

    assertThat(config.withoutEffect()).isEmpty();
    assertThat(config.settings().values()).containsOnlyKeys(AllSettings.all());
  }

  private static String paragraph(Setting<?> setting) {
    String variable = AllSettings.variableOf(setting);
    String value = Settings.DEFAULTS.written(setting).orElse(null);
    String note = "Variable " + variable + ".";
    if (setting.isSecret()) {
      value = "";
      note = "Better kept out of this file, in " + variable + ".";
    } else if (value == null) {
      value = Objects.requireNonNull(EXAMPLES.get(setting), "Add an example of " + setting);
      note += " The value is an example.";
    }
    return "# %s\n# %s\n#%s=%s\n".formatted(setting.help(), note, setting.key(), value);
  }
}
