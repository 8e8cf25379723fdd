package io.skep.copy.pipe;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user whose rights a pipe runs with.
 *
 * @param groups as at the user's last statement about the pipe
 * @param directory where they can be looked up anew; null if only a login shows them
 */
record PipeOwner(@Nullable String user, List<String> groups, @Nullable String directory) {}
