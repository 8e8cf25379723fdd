package io.skep.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skep.core.model.MetastoreException;
import io.skep.sql.StatementException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpStatus;

/** A whole reply. It is built before any of it is sent, so no error can follow a partial one. */
@SuppressWarnings("ArrayRecordComponent")
record HttpReply(int status, String contentType, byte[] body) {
  static final ObjectMapper JSON = new ObjectMapper();

  CompletableFuture<HttpReply> now() {
    return CompletableFuture.completedFuture(this);
  }

  static HttpReply json(int status, Object value) {
    try {
      return new HttpReply(status, "application/json", JSON.writeValueAsBytes(value));
    } catch (JsonProcessingException e) {
      throw e.getCause() instanceof MetastoreException cause ? cause : new UncheckedIOException(e);
    }
  }

  static HttpReply error(int status, String message) {
    return json(status, Map.of("error", Map.of("message", message)));
  }

  static HttpReply error(StatementException fault) {
    return json(
        HttpStatus.BAD_REQUEST_400,
        Map.of(
            "error",
            Map.of("message", fault.getMessage(), "line", fault.line(), "column", fault.column())));
  }

  static HttpReply error(MetastoreException failure) {
    int status =
        switch (failure.failure()) {
          case NOT_FOUND, UNKNOWN_DATABASE, UNKNOWN_TABLE -> HttpStatus.NOT_FOUND_404;
          case ALREADY_EXISTS -> HttpStatus.CONFLICT_409;
          case UNAVAILABLE, OUTCOME_UNKNOWN -> HttpStatus.SERVICE_UNAVAILABLE_503;
          default -> HttpStatus.BAD_REQUEST_400;
        };
    return error(status, failure.getMessage());
  }
}
