package io.skep.faults.work;

import io.skep.faults.cluster.ClientProxy;
import io.skep.faults.cluster.Cluster;
import io.skep.faults.cluster.Lake;
import io.skep.faults.cluster.Protocol;
import io.skep.faults.cluster.Waits;
import io.skep.faults.history.Call;
import io.skep.faults.history.Change;
import io.skep.faults.history.History;
import io.skep.faults.history.Span;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** One client's way to the cluster. It records every change that it asks for. */
public final class Session {
  /** The database of the tables that facts are about. */
  public static final String DATABASE = "lake";

  /** A load waits in a queue, and perhaps for a dead worker's lease. */
  private static final int PATIENCE_FOR_SQL = 4;

  private static final int SET_UP_RETRIES = 20;

  public interface Write {
    void send(Connection connection) throws TException;
  }

  public interface Read<T> {
    T send(Connection connection) throws TException;
  }

  public record Answer<T>(T value, Span span) {}

  private final ClientProxy proxy;
  private final Lake lake;
  private final History history;
  private final Random random;
  private final Duration patience;
  private @Nullable Connection connection;
  private @Nullable AtomicInteger copiesOfChange;

  public Session(Cluster cluster, History history, Random random, Duration patience) {
    this.proxy = cluster.clientProxy();
    this.lake = cluster.lake();
    this.history = history;
    this.random = random;
    this.patience = patience;
  }

  Lake lake() {
    return lake;
  }

  History history() {
    return history;
  }

  Random random() {
    return random;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The write must send exactly one request. */
  Call change(String verb, Change change, Write write) {
    AtomicInteger copies = new AtomicInteger();
    long start = Span.now();
    Call.Reply reply = Call.Reply.SUCCESS;
    String answer = "";
    copiesOfChange = copies;
    try {
      ask(
          open -> {
            write.send(open);
            return true;
          });
    } catch (TException e) {
      reply = isDeclared(e) ? Call.Reply.ERROR : Call.Reply.NONE;
      answer = String.valueOf(e.getMessage());
    } finally {
      copiesOfChange = null;
    }
    Call call = new Call(verb, change, copies.get(), reply, answer, Span.since(start));
    history.calls().add(call);
    return call;
  }

  /**
   * For setting up, before any fault. On a busy machine, a replica's first use of S3 outlasts the
   * short storage time-out and is refused, so this asks again.
   */
  void mustChange(String verb, Change change, Write write) {
    Call call = change(verb, change, write);
    for (int i = 0; i < SET_UP_RETRIES && call.reply() == Call.Reply.ERROR; i++) {
      Waits.sleep(1_000);
      call = change(verb, change, write);
    }
    if (!call.isAcknowledged()) {
      throw new IllegalStateException(call.toString());
    }
  }

  /** For a request whose effect, if it has any, the checker does not follow. */
  public <T> Answer<T> ask(Read<T> read) throws TException {
    if (connection == null) {
      connection = new Connection(this::carry);
    }
    long start = Span.now();
    try {
      return new Answer<>(read.send(connection), Span.since(start));
    } catch (TException e) {
      if (!isDeclared(e)) {
        connection = null;
      }
      throw e;
    }
  }

  private byte[] carry(Protocol protocol, byte[] request) throws IOException {
    AtomicInteger copies = copiesOfChange;
    return proxy.deliver(
        new ClientProxy.Message(
            protocol,
            request,
            copies != null,
            protocol == Protocol.HTTP ? patience.multipliedBy(PATIENCE_FOR_SQL) : patience,
            copies == null ? new AtomicInteger() : copies));
  }

  /** Only the interface's own exceptions are the server's answer. */
  private static boolean isDeclared(TException failure) {
    return failure instanceof TBase;
  }
}
