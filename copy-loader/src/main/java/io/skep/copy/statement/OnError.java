package io.skep.copy.statement;

public enum OnError {
  ABORT,
  CONTINUE,
  SKIP_FILE
}
