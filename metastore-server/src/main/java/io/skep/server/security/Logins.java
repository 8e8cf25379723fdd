package io.skep.server.security;

import static java.util.Objects.requireNonNull;

import io.skep.core.auth.tokens.DelegationTokenStore;
import io.skep.core.auth.tokens.TokenSettings;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Security;
import io.skep.core.model.SecuritySettings;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import io.skep.core.postgres.Postgres;
import io.skep.core.storage.Warehouse;
import io.skep.schema.SetupException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Every way of logging in that is switched on. A refusal is a {@link Failure#DENIED}. */
public final class Logins {
  /** For a server with no security. */
  public static final Logins NONE = new Logins(Settings.DEFAULTS, (via, address, failure) -> {});

  /** Is told of each login that fails. */
  @FunctionalInterface
  public interface Refusals {
    void refused(String via, String address, MetastoreException failure);
  }

  private final Settings settings;
  private final Security security;
  private final Refusals refusals;
  private final Optional<Tls> tls;
  private final Optional<HadoopUsers> users;
  private final Optional<Kerberos> kerberos;
  private final Optional<Ldap> ldap;
  private final Optional<Jwts> jwts;
  private final boolean hadoopNeedsKerberos;
  private volatile Optional<DelegationLogin> delegation = Optional.empty();

  /** Checks the settings and their files, and calls no other server. */
  public Logins(Settings settings, Refusals refusals) {
    this.settings = settings;
    this.security = Security.of(settings);
    this.refusals = refusals;
    this.hadoopNeedsKerberos = hadoopNeedsKerberos(settings);
    checkCombination();
    this.tls = when(security.tls(), () -> new Tls(settings));
    Optional<Configuration> hadoop =
        when(security.authenticates(), () -> Warehouse.hadoop(settings));
    this.users = hadoop.map(HadoopUsers::new);
    this.kerberos =
        when(
            security.kerberos(),
            () -> new Kerberos(settings, hadoop.orElseThrow(), users.orElseThrow()));
    this.ldap = when(security.ldap(), () -> new Ldap(settings));
    this.jwts = when(security.jwt(), () -> new Jwts(settings));
  }

  /** For a command that uses storage as the server would. */
  public static void logInToHadoop(Settings settings) {
    if (hadoopNeedsKerberos(settings)) {
      Configuration hadoop = Warehouse.hadoop(settings);
      new Kerberos(settings, hadoop, new HadoopUsers(hadoop)).logInToHadoop();
    }
  }

  /** Logs the server itself in, if HDFS asks for that. */
  public void logInToHadoop() {
    if (hadoopNeedsKerberos) {
      kerberos.orElseThrow().logInToHadoop();
    }
  }

  /** Lets Kerberos users delegate, once there is a database to keep their tokens in. */
  public void keepTokensIn(Postgres postgres) {
    delegation =
        kerberos.map(
            it ->
                new DelegationLogin(
                    new DelegationTokenStore(postgres, settings),
                    users.orElseThrow(),
                    it.saslProperties(),
                    settings.get(TokenSettings.TOKEN_LIFETIME)));
  }

  /** Where a user's groups can be looked up without a login, for work that runs as that user. */
  public Map<String, Function<String, List<String>>> groupDirectories() {
    Map<String, Function<String, List<String>>> directories = new TreeMap<>();
    if (security.kerberos() || security.certificates()) {
      directories.put("hadoop", users.orElseThrow()::groupsOf);
    }
    ldap.flatMap(Ldap::groupLookup).ifPresent(lookup -> directories.put("ldap", lookup));
    return directories;
  }

  public Security security() {
    return security;
  }

  public Optional<Tls> tls() {
    return tls;
  }

  public Optional<DelegationLogin> delegation() {
    return delegation;
  }

  public void refused(String via, String address, MetastoreException failure) {
    refusals.refused(via, address, failure);
  }

  /** Empty if the mechanism is unknown, or is not switched on. */
  public Optional<SaslLogin> sasl(String mechanism) {
    return switch (mechanism) {
      case "GSSAPI" -> kerberos.map(Kerberos::newLogin);
      case "DIGEST-MD5" -> delegation.map(DelegationLogin::newLogin);
      case "PLAIN" -> ldap.map(directory -> new SaslLogin.Plain(directory::check));
      default -> Optional.empty();
    };
  }

  public Identity withToken(String token) {
    return jwts.orElseThrow(() -> notTaken("bearer tokens")).check(token);
  }

  public Identity withPassword(String user, String password) {
    return ldap.orElseThrow(() -> notTaken("passwords")).check(user, password);
  }

  public Identity withTicket(byte[] token) {
    return kerberos.orElseThrow(() -> notTaken("Kerberos tickets")).accept(token);
  }

  /** The user in the common name of the client's certificate, which the handshake has verified. */
  public Optional<Identity> withCertificate(SSLSession session) {
    if (!security.certificates()) {
      return Optional.empty();
    }
    try {
      X509Certificate certificate = (X509Certificate) session.getPeerCertificates()[0];
      List<Rdn> names =
          new LdapName(certificate.getSubjectX500Principal().getName())
              .getRdns().stream().filter(part -> part.getType().equalsIgnoreCase("CN")).toList();
      if (names.size() != 1) {
        throw Failure.DENIED.because("The client's certificate must have exactly one common name");
      }
      return Optional.of(
          users
              .orElseThrow()
              .identify(names.get(0).getValue().toString(), Identity.Proof.CERTIFICATE));
    } catch (SSLPeerUnverifiedException | InvalidNameException e) {
      return Optional.empty();
    }
  }

  /**
   * The caller, after an authenticated client has named a user. Clients send their process's user
   * unasked, so the name is ignored unless the client is a proxy user, who must be allowed to use
   * it.
   */
  public Identity claim(Identity proven, @Nullable String name, String address) {
    HadoopUsers rules = users.orElseThrow();
    boolean passedOver =
        name == null
            || name.isEmpty()
            || name.equals(proven.user())
            || proven.proof() == Identity.Proof.DELEGATION_TOKEN
            || !rules.isProxy(proven.user());
    return passedOver ? proven : rules.actFor(proven, requireNonNull(name), address);
  }

  static String required(Settings settings, Setting<?> setting, String feature) {
    return settings
        .written(setting)
        .orElseThrow(() -> new SetupException("%s needs %s.".formatted(feature, setting.key())));
  }

  private void checkCombination() {
    if (security.certificates() && !security.tls()) {
      throw new SetupException(
          "Clients' certificates need " + SecuritySettings.TLS.key() + "=true.");
    }
    if (security.authorizes() && !security.authenticates()) {
      throw new SetupException(
          "%s needs users who prove who they are. Set %s."
              .formatted(
                  SecuritySettings.AUTHORIZATION.key(), SecuritySettings.AUTHENTICATION.key()));
    }
    if (security.authorization() == Security.Authorization.OPA) {
      required(settings, SecuritySettings.OPA_URL, "Open Policy Agent");
    }
    if (hadoopNeedsKerberos && !security.kerberos()) {
      throw new SetupException(
          "hadoop.security.authentication=kerberos needs %s=true, or anyone could use the server's rights on HDFS."
              .formatted(SecuritySettings.SASL.key()));
    }
  }

  private static boolean hadoopNeedsKerberos(Settings settings) {
    return "kerberos".equalsIgnoreCase(settings.hadoop().get("hadoop.security.authentication"));
  }

  private static MetastoreException notTaken(String proof) {
    return Failure.DENIED.because("This server takes no %s", proof);
  }

  private static <T> Optional<T> when(boolean on, Supplier<T> part) {
    return on ? Optional.of(part.get()) : Optional.empty();
  }
}
