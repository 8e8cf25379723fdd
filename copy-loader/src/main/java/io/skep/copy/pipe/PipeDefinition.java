package io.skep.copy.pipe;

import io.skep.copy.statement.CopyOptions;
import io.skep.copy.statement.CopyParser;
import io.skep.copy.statement.CopyStatement;
import io.skep.copy.statement.OnError;
import io.skep.copy.statement.Option;
import io.skep.core.model.Failure;
import io.skep.core.model.TableKey;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/**
 * What a CREATE PIPE says.
 *
 * @param name which has the same parts as a table's
 * @param every the pause between two listings
 * @param settle how long a file must stay as it is before it is loaded
 * @param sql the whole statement
 */
public record PipeDefinition(TableKey name, Duration every, Duration settle, String sql) {
  public static final Duration DEFAULT_EVERY = Duration.ofSeconds(10);
  public static final Duration DEFAULT_SETTLE = Duration.ofSeconds(10);

  private static final Map<Option, String> SENSELESS =
      new EnumMap<>(
          Map.of(
              Option.FORCE, "it would load every file again at each poll",
              Option.VALIDATE, "it would never load anything",
              Option.ASSUME_LOADED, "it would pass over every new file",
              Option.WAIT, "no client waits for its loads"));

  /** The COPY INTO that ends a CREATE PIPE, as the pipe's loads run it. */
  static CopyStatement copyIn(String sql) {
    CopyStatement copy = CopyParser.parse(sql);
    CopyOptions options = copy.options();
    SENSELESS.forEach(
        (option, why) -> {
          if (options.text(option).isPresent()) {
            throw Failure.INVALID_INPUT.because("A pipe takes no %s, since %s", option, why);
          }
        });
    if (!copy.files().isEmpty()) {
      throw Failure.INVALID_INPUT.because(
          "A pipe takes no FILES, since it waits for files that are yet to come. Use REGEX");
    }
    if (options.onError() == OnError.ABORT) {
      throw Failure.INVALID_INPUT.because(
          "A pipe goes on after a bad file, so its ON_ERROR is 'skip_file' or 'continue'");
    }
    return copy;
  }
}
