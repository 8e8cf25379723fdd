package io.skep.schema.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.skep.schema.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The user that PostgreSQL runs as: our own, or an unprivileged one when we are root, whom
 * PostgreSQL refuses.
 *
 * @param borrowed whether it is another user than ours
 */
record Account(boolean borrowed, int uid, int gid) {
  private static final List<String> UNPRIVILEGED_USERS = List.of("postgres", "nobody");

  /** Root runs existing data as its owner, so that the owner can go on using it. */
  static Account forData(Path data) throws IOException {
    int self = Integer.parseInt(Programs.output(List.of("id", "-u")).orElse("-1"));
    if (self != 0) {
      return new Account(false, self, -1);
    }
    if (Files.exists(data) && id(data, "unix:uid") != 0) {
      return new Account(true, id(data, "unix:uid"), id(data, "unix:gid"));
    }
    for (String user : UNPRIVILEGED_USERS) {
      Optional<String> uid = Programs.output(List.of("id", "-u", user));
      Optional<String> gid = Programs.output(List.of("id", "-g", user));
      if (uid.isPresent() && gid.isPresent()) {
        return new Account(
            true, Integer.parseUnsignedInt(uid.get()), Integer.parseUnsignedInt(gid.get()));
      }
    }
    throw cannotLeaveRoot("there is no user named postgres or nobody");
  }

  List<String> command(List<String> command) {
    if (!borrowed) {
      return command;
    }
    String setpriv =
        Programs.find("setpriv")
            .orElseThrow(() -> cannotLeaveRoot("setpriv (from util-linux) is not installed"));
    List<String> switched =
        new ArrayList<>(
            List.of(
                setpriv, "--reuid=" + uid, "--regid=" + gid, "--clear-groups", "--no-new-privs"));
    switched.addAll(command);
    return switched;
  }

  /** Gives the account a file or a tree, unless it has it already. */
  void own(Path top) throws IOException {
    if (!borrowed || id(top, "unix:uid") == uid) {
      return;
    }
    // The top goes last, so that an interrupted handover is done again.
    try (Stream<Path> tree = Files.walk(top)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.setAttribute(path, "unix:gid", gid, NOFOLLOW_LINKS);
        Files.setAttribute(path, "unix:uid", uid, NOFOLLOW_LINKS);
      }
    }
  }

  private static int id(Path path, String attribute) throws IOException {
    return (Integer) Files.getAttribute(path, attribute);
  }

  private static SetupException cannotLeaveRoot(String reason) {
    return new SetupException(
        "PostgreSQL does not run as root, and "
            + reason
            + ". Run Skep as an ordinary user, or give it --database-url.");
  }
}
