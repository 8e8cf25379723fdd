package io.skep.core.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skep.core.model.Failure;
import io.skep.core.model.MetastoreException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Refusals {
  private Refusals() {}

  static void assertRefused(ThrowingCallable call, String cause) {
    assertFails(call, Failure.REFUSED, cause);
  }

  static void assertFails(ThrowingCallable call, Failure failure, String cause) {
    assertThatThrownBy(call)
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            MetastoreException.class, e -> assertThat(e.failure()).isEqualTo(failure));
  }
}
