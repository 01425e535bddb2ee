package dev.rdmatrix.config;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.problem.Problem;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Durations and sizes as people write them. */
public final class Quantities {
  private static final Pattern TIME = Pattern.compile("(\\d{1,7}(?:\\.\\d+)?) *(ms|s|m|h) *");
  private static final Pattern SIZE = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) *([kmgt])(?:i?b)?");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);

  private Quantities() {}

  /** A bare number is refused: GitHub would mean minutes by it, and most other tools seconds. */
  static Duration duration(String text) {
    String rest = text.strip().toLowerCase(Locale.ROOT);
    long millis = 0;
    for (Matcher part = TIME.matcher(rest); part.lookingAt(); part = TIME.matcher(rest)) {
      millis +=
          (long) (Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2))));
      rest = rest.substring(part.end());
    }
    if (!rest.isEmpty() || millis == 0 || millis > Duration.ofDays(30).toMillis()) {
      throw Problem.usage("\"" + text + "\" is not a duration")
          .withHint(
              "write a time above zero and below 30 days with its unit, such as 30s, 10m or 1h30m");
    }
    return Duration.ofMillis(millis);
  }

  /** A duration that may also be in days or weeks. */
  public static Duration age(String text) {
    Matcher days =
        Pattern.compile("(\\d{1,5}) *([dw])").matcher(text.strip().toLowerCase(Locale.ROOT));
    try {
      return days.matches()
          ? Duration.ofDays(Long.parseLong(days.group(1)) * (days.group(2).equals("w") ? 7 : 1))
          : duration(text);
    } catch (Problem problem) {
      throw problem.withHint("write it with its unit, such as 12h, 30d or 2w");
    }
  }

  public static long bytes(String text) {
    Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!size.matches() || Double.parseDouble(size.group(1)) == 0) {
      throw Problem.usage("\"" + text + "\" is not a size")
          .withHint("write it with its unit, such as 512m or 4g");
    }
    return (long)
        (Double.parseDouble(size.group(1)) * (1L << (10 * ("kmgt".indexOf(size.group(2)) + 1))));
  }

  /** The shortest way to write a duration in a matrix file. */
  public static String format(Duration duration) {
    long millis = duration.toMillis();
    return Stream.of("h", "m", "s")
        .filter(unit -> millis % requireNonNull(MILLIS.get(unit)) == 0)
        .map(unit -> millis / requireNonNull(MILLIS.get(unit)) + unit)
        .findFirst()
        .orElse(millis + "ms");
  }
}
