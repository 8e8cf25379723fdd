package io.skep.server.security;

import static io.skep.server.security.User.assertDenied;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.authorities.Directory;
import io.skep.server.TestServer;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LdapTest {
  private static final String KEYS = "metastore.authentication.ldap.";

  @TempDir Path home;
  private Directory directory;
  private TestServer server;

  @BeforeEach
  void startDirectory() throws Exception {
    directory = new Directory("ann", "bob", "searcher");
    directory.addGroup("Staff", "ann");
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
    directory.close();
  }

  @Test
  void passwordProvesAUserAndItsGroupsOnBothPorts() throws Exception {
    server = TestServer.with(home, directory.settings());

    assertDenied(() -> logIn("ANN", Directory.passwordOf("ann")).drop_role("any"), "ann needs");
    assertThat(overHttp("ann", Directory.passwordOf("ann")).body())
        .contains("\"user\":\"ann\"", "[\"Staff\"]");
    assertThat(overHttp("ann", Directory.passwordOf("bob")).statusCode()).isEqualTo(401);
  }

  @Test
  void wrongEmptyAndCraftedLoginsAreRefusedAndAudited() throws Exception {
    server = TestServer.with(home, directory.settings());
    String password = Directory.passwordOf("ann");

    for (List<String> login :
        List.of(
            List.of("ann", "wrong"),
            List.of("ann", ""),
            List.of("nobody", password),
            List.of("ann ", password),
            List.of("*", password),
            List.of(Directory.entry("ann"), password))) {
      try (LogLines log = new LogLines()) {
        assertThatThrownBy(() -> logIn(login.get(0), login.get(1)))
            .hasMessageContaining("its password is wrong");
        assertThat(log.await())
            .singleElement()
            .asString()
            .contains("denial")
            .doesNotContain(password);
      }
    }
  }

  @Test
  void searchingLoginAndFiltersDecideWhoGetsIn() throws Exception {
    server =
        TestServer.with(
            home,
            directory.settings(),
            Map.of(
                KEYS + "binddn",
                Directory.entry("searcher"),
                KEYS + "bindpw",
                Directory.passwordOf("searcher"),
                KEYS + "groupFilter",
                "staff"));

    assertThat(logIn("ann", Directory.passwordOf("ann")).get_all_databases())
        .containsExactly("default");
    assertThatThrownBy(() -> logIn("ann", "wrong")).hasMessageContaining("its password is wrong");
    assertThatThrownBy(() -> logIn("bob", Directory.passwordOf("bob")))
        .hasMessageContaining("not among the users or groups");
  }

  @Test
  void aPipesOwnerHasTheGroupsThatASearchGives() {
    Map<String, String> settings = new HashMap<>(directory.settings());
    assertThat(groupDirectories(settings)).isEmpty();

    settings.put(KEYS + "binddn", Directory.entry("searcher"));
    settings.put(KEYS + "bindpw", Directory.passwordOf("searcher"));
    Function<String, List<String>> groups = groupDirectories(settings).get("ldap");
    assertThat(groups.apply("ann")).containsExactly("Staff");
    assertThat(groups.apply("bob")).isEmpty();
    assertThatThrownBy(() -> groups.apply("gone")).hasMessageContaining("has no user gone");
  }

  private Map<String, Function<String, List<String>>> groupDirectories(
      Map<String, String> settings) {
    return new Logins(
            TestServer.configured(home, settings).settings(), (via, address, failure) -> {})
        .groupDirectories();
  }

  @Test
  void nobodyGetsInWhileTheDirectoryIsAway() {
    server = TestServer.with(home, directory.settings());
    directory.close();

    assertThatThrownBy(() -> logIn("ann", Directory.passwordOf("ann")))
        .hasMessageContaining("LDAP server could not");
    assertThat(overHttp("ann", Directory.passwordOf("ann")).statusCode()).isEqualTo(503);
  }

  private HttpResponse<String> overHttp(String user, String password) {
    String pair = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    return TestServer.send(server.request("/api/v1/me").header("Authorization", "Basic " + pair));
  }

  private Client logIn(String user, String password) throws Exception {
    TTransport transport =
        new TSaslClientTransport(
            "PLAIN",
            "bob",
            null,
            null,
            Map.of(),
            callbacks -> {
              ((NameCallback) callbacks[0]).setName(user);
              ((PasswordCallback) callbacks[1]).setPassword(password.toCharArray());
            },
            new TSocket("127.0.0.1", server.thriftPort()));
    transport.open();
    return new Client(new TBinaryProtocol(transport));
  }
}
