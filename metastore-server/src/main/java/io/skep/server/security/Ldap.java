package io.skep.server.security;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import io.skep.core.model.Names;
import io.skep.core.model.Setting;
import io.skep.core.model.Settings;
import io.skep.schema.SetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.naming.AuthenticationException;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.PartialResultException;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;
import javax.naming.directory.SearchControls;
import javax.naming.directory.SearchResult;
import javax.naming.ldap.LdapName;

/** Checks a password by binding to a directory, and reads the user's groups there. */
final class Ldap {
  private static final String WAIT_MILLIS = "5000";

  /** LDAP accepts many spellings of one name, each of which Skep would take for another user. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z0-9_][a-z0-9_.$-]{0,127}");

  private final Settings settings;
  private final String url;
  private final Optional<String> base;
  private final List<String> patterns = new ArrayList<>();

  Ldap(Settings settings) {
    this.settings = settings;
    this.url = Logins.required(settings, LoginSettings.LDAP_URL, "LDAP");
    this.base = settings.optional(LoginSettings.LDAP_BASE);
    settings.optional(LoginSettings.LDAP_DOMAIN).ifPresent(domain -> patterns.add("%s@" + domain));
    settings
        .optional(LoginSettings.LDAP_USER_PATTERNS)
        .ifPresent(text -> patterns.addAll(List.of(text.split(":", -1))));
    if (patterns.isEmpty() || settings.optional(LoginSettings.LDAP_BIND_DN).isPresent()) {
      String home = Logins.required(settings, LoginSettings.LDAP_BASE, "LDAP");
      patterns.add(settings.get(LoginSettings.LDAP_USER_KEY) + "=%s," + home);
    }
    if (!patterns.stream().allMatch(pattern -> pattern.contains("%s"))) {
      throw new SetupException(
          "Each pattern of " + LoginSettings.LDAP_USER_PATTERNS.key() + " needs %s.");
    }
  }

  Identity check(String sentName, String password) {
    String user = sentName.toLowerCase(Locale.ROOT);
    // An empty password would be an anonymous bind, which succeeds.
    if (!PLAIN_NAME.matcher(user).matches() || password.isEmpty()) {
      throw wrongPassword(user);
    }
    try {
      List<String> groups =
          settings.optional(LoginSettings.LDAP_BIND_DN).isPresent()
              ? searchAndBind(user, password)
              : bind(user, password);
      return Identity.of(user, admitted(user, groups), Identity.Proof.PASSWORD);
    } catch (NamingException e) {
      throw Failure.UNAVAILABLE.because(
          "The LDAP server could not check the login: %s", e.getExplanation());
    }
  }

  /** Gives a user's groups as they were at most a minute ago. Only a bind user can search. */
  Optional<Function<String, List<String>>> groupLookup() {
    LoadingCache<String, List<String>> recent =
        Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build(this::lookUp);
    return settings.optional(LoginSettings.LDAP_BIND_DN).map(any -> recent::get);
  }

  private List<String> lookUp(String user) {
    try {
      DirContext directory = connectToSearch();
      try {
        String entry =
            find(directory, user)
                .orElseThrow(() -> Failure.DENIED.because("The LDAP server has no user %s", user));
        return admitted(user, groups(directory, user, entry));
      } finally {
        directory.close();
      }
    } catch (NamingException e) {
      throw Failure.UNAVAILABLE.because(
          "The LDAP server could not tell the groups of %s: %s", user, e.getExplanation());
    }
  }

  private List<String> admitted(String user, List<String> groups) {
    if (!admits(LoginSettings.LDAP_USERS, List.of(user))
        || !admits(LoginSettings.LDAP_GROUPS, groups)) {
      throw Failure.DENIED.because("%s is not among the users or groups that may log in", user);
    }
    return groups;
  }

  private DirContext connectToSearch() throws NamingException {
    return connect(
        settings.get(LoginSettings.LDAP_BIND_DN),
        settings.optional(LoginSettings.LDAP_BIND_PASSWORD).orElse(""));
  }

  private List<String> bind(String user, String password) throws NamingException {
    for (String pattern : patterns) {
      String name = pattern.replace("%s", user);
      Optional<DirContext> directory = tryBind(name, password);
      if (directory.isPresent()) {
        try {
          Optional<String> entry =
              name.contains("=") ? Optional.of(name) : find(directory.get(), user);
          return groups(directory.get(), user, entry.orElse(name));
        } finally {
          directory.get().close();
        }
      }
    }
    throw wrongPassword(user);
  }

  private List<String> searchAndBind(String user, String password) throws NamingException {
    DirContext directory = connectToSearch();
    try {
      String entry = find(directory, user).orElseThrow(() -> wrongPassword(user));
      tryBind(entry, password).orElseThrow(() -> wrongPassword(user)).close();
      return groups(directory, user, entry);
    } finally {
      directory.close();
    }
  }

  /** Empty unless exactly one entry has the name. */
  private Optional<String> find(DirContext directory, String user) throws NamingException {
    String filter =
        "(|(%s={0})(sAMAccountName={0}))".formatted(settings.get(LoginSettings.LDAP_USER_KEY));
    List<SearchResult> found = search(directory, base, filter, user);
    return found.size() == 1 ? Optional.of(found.get(0).getNameInNamespace()) : Optional.empty();
  }

  /** A group lists its members by their entries or, as posixGroup does, by their names. */
  private List<String> groups(DirContext directory, String user, String entry)
      throws NamingException {
    String filter =
        "(&(objectClass={0})(|(%1$s={1})(%1$s={2})))"
            .formatted(settings.get(LoginSettings.LDAP_MEMBER_KEY));
    List<String> names = new ArrayList<>();
    for (SearchResult group :
        search(
            directory,
            settings.optional(LoginSettings.LDAP_GROUP_BASE).or(() -> base),
            filter,
            settings.get(LoginSettings.LDAP_GROUP_CLASS),
            entry,
            user)) {
      LdapName name = new LdapName(group.getNameInNamespace());
      names.add(name.getRdn(name.size() - 1).getValue().toString());
    }
    return names;
  }

  @SuppressWarnings("BanJNDI") // It asks for names alone, so JNDI builds no objects.
  private static List<SearchResult> search(
      DirContext directory, Optional<String> under, String filter, Object... values)
      throws NamingException {
    List<SearchResult> found = new ArrayList<>();
    if (under.isEmpty()) {
      return found;
    }
    SearchControls subtree =
        new SearchControls(SearchControls.SUBTREE_SCOPE, 0, 0, new String[0], false, false);
    try {
      NamingEnumeration<SearchResult> results =
          directory.search(new LdapName(under.get()), filter, values, subtree);
      while (results.hasMore()) {
        found.add(results.next());
      }
      return found;
    } catch (PartialResultException | NameNotFoundException e) {
      // Active Directory ends with referrals, and a user may have no right to search.
      return found;
    }
  }

  private Optional<DirContext> tryBind(String name, String password) throws NamingException {
    try {
      return Optional.of(connect(name, password));
    } catch (AuthenticationException e) {
      return Optional.empty();
    }
  }

  @SuppressWarnings("JdkObsolete") // JNDI takes nothing else.
  private DirContext connect(String name, String password) throws NamingException {
    return new InitialDirContext(
        new Hashtable<>(
            Map.of(
                Context.INITIAL_CONTEXT_FACTORY,
                "com.sun.jndi.ldap.LdapCtxFactory",
                Context.PROVIDER_URL,
                url,
                Context.SECURITY_AUTHENTICATION,
                "simple",
                Context.SECURITY_PRINCIPAL,
                name,
                Context.SECURITY_CREDENTIALS,
                password,
                "com.sun.jndi.ldap.connect.timeout",
                WAIT_MILLIS,
                "com.sun.jndi.ldap.read.timeout",
                WAIT_MILLIS)));
  }

  private boolean admits(Setting<List<String>> filter, List<String> names) {
    List<String> admitted = settings.get(filter);
    return admitted.isEmpty()
        || admitted.stream().anyMatch(one -> names.stream().anyMatch(one::equalsIgnoreCase));
  }

  private static MetastoreException wrongPassword(String user) {
    return Failure.DENIED.because(
        "The user name %s or its password is wrong", Names.abbreviate(user));
  }
}
