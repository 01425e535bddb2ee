package dev.rdmatrix.run;

import dev.rdmatrix.results.Lines;
import dev.rdmatrix.results.LogFile;
import dev.rdmatrix.results.SecretFilter;
import dev.rdmatrix.results.Secrets;
import java.nio.file.Path;
import java.util.function.Consumer;

/** One of a step's scripts, with its log. */
final class Side implements AutoCloseable {
  private final Supervised script;
  private final LogFile log;
  private final SecretFilter filter;
  private final Lines lines;

  /** Only {@code judge} sees the secrets: hiding one must not hide a failure. */
  Side(
      Supervised script,
      Path logFile,
      Secrets secrets,
      Consumer<String> judge,
      Consumer<byte[]> listener) {
    this.script = script;
    this.log = new LogFile(logFile);
    filter = secrets.filter(((Consumer<byte[]>) log::write).andThen(listener));
    lines = Lines.overlapping(judge);
  }

  Supervised script() {
    return script;
  }

  Path logFile() {
    return log.path();
  }

  void take(byte[] output) {
    filter.accept(output);
    lines.accept(output);
  }

  @Override
  public void close() {
    try (log) {
      filter.finish();
      lines.finish();
    }
  }
}
