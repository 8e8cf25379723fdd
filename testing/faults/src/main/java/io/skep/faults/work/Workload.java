package io.skep.faults.work;

import io.skep.faults.history.Aftermath;
import io.skep.faults.history.Change;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.thrift.TException;

/**
 * A kind of client. It states its changes as facts, finds them again afterwards, and leaves the
 * judging to the checker.
 */
public interface Workload {
  /** Is called again and again on a thread of its own. A failed request may end the step. */
  interface Client {
    void step(Session session) throws TException, IOException;
  }

  /** Runs before any fault. */
  List<Client> setUp(Session session) throws TException, IOException;

  /** The calls that must each have been acknowledged before a run may end. */
  Set<String> verbs();

  /** What the event says of this workload's facts, apart from tables' names and commits. */
  default Change decode(Notification event) {
    return Change.NONE;
  }

  /** Waits for what the servers still owe it, once the clients have stopped. */
  default void finish(Session session) throws TException {}

  /** Adds what is there in the end. Runs after the last fault. */
  void inspect(Session session, Aftermath after) throws TException, IOException;
}
