package io.skep.upkeep.job;

/** Numbers with their nouns, for reports. */
public final class Counts {
  private Counts() {}

  public static String of(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
