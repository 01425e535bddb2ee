package dev.rdmatrix.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Writes beside a file and renames, so that a reader, or a kill, never meets half of it. */
public final class WholeFile {
  /** Makes the file that it is given. */
  public interface Content {
    void writeTo(Path part) throws IOException;
  }

  private WholeFile() {}

  /** Makes the folders above the file too, and returns it. */
  public static Path write(Path file, Content content) throws IOException {
    Path part = file.resolveSibling("." + UUID.randomUUID());
    Files.createDirectories(file.toAbsolutePath().getParent());
    try {
      content.writeTo(part);
      return Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
  }
}
