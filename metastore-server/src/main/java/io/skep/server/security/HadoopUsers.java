package io.skep.server.security;

import io.skep.core.model.Failure;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.authentication.util.KerberosName;
import org.apache.hadoop.util.MachineList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hadoop's rules about users: their short names, their groups, and who may act for whom. */
final class HadoopUsers {
  private static final Logger LOG = LoggerFactory.getLogger(HadoopUsers.class);
  private static final String PROXY = "hadoop.proxyuser.";
  static final String NAME_RULES = "hadoop.security.auth_to_local";

  private final Configuration hadoop;
  private final Groups groups;

  HadoopUsers(Configuration hadoop) {
    this.hadoop = hadoop;
    this.groups = new Groups(hadoop);
  }

  Identity identify(String user, Identity.Proof proof) {
    return Identity.of(user, groupsOf(user), proof);
  }

  /** Sets the rules on each use: Hadoop keeps them in a static field, and may reset it. */
  @SuppressWarnings("LockOnNonEnclosingClassLiteral") // That class holds the field.
  String shortName(String principal) {
    synchronized (KerberosName.class) {
      KerberosName.setRules(hadoop.get(NAME_RULES, "DEFAULT"));
      KerberosName.setRuleMechanism(hadoop.get(NAME_RULES + ".mechanism", "hadoop"));
      try {
        return new KerberosName(principal).getShortName();
      } catch (IOException | IllegalArgumentException e) {
        throw Failure.DENIED.because("No rule of %s gives %s a user name", NAME_RULES, principal);
      }
    }
  }

  boolean isProxy(String user) {
    return !hadoop.getPropsWithPrefix(PROXY + user + ".").isEmpty();
  }

  /** Lets the service impersonate the user, if Hadoop's proxy user settings allow it. */
  Identity actFor(Identity service, String user, String address) {
    String prefix = PROXY + service.user();
    Identity wanted = identify(user, service.proof());
    if (!lists(prefix + ".users", List.of(user))
        && !lists(prefix + ".groups", wanted.caller().groups())) {
      throw Failure.DENIED.because(
          "Permission denied: %s may not act for %s. It needs %s.users or %3$s.groups",
          service.user(), user, prefix);
    }
    if (!new MachineList(hadoop.getTrimmedStringCollection(prefix + ".hosts")).includes(address)) {
      throw Failure.DENIED.because(
          "Permission denied: %s may not act for others from %s. It needs %s.hosts",
          service.user(), address, prefix);
    }
    return new Identity(wanted.caller(), service.proof(), service.user());
  }

  private boolean lists(String key, List<String> names) {
    Collection<String> listed = hadoop.getTrimmedStringCollection(key);
    return listed.contains("*") || !Collections.disjoint(listed, names);
  }

  List<String> groupsOf(String user) {
    try {
      return List.copyOf(groups.getGroupsSet(user));
    } catch (IOException none) {
      LOG.debug("No groups for {}: {}", user, none.getMessage());
      return List.of();
    }
  }
}
