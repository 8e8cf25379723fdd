package io.skep.core.event;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An event as read from the log.
 *
 * @param time when it was recorded, by PostgreSQL's clock
 * @param user who made the change, if the client named anyone
 */
public record LoggedEvent(long id, Instant time, @Nullable String user, Event event) {}
