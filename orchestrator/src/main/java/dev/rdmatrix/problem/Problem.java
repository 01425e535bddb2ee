package dev.rdmatrix.problem;

import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something that the user must be told in words: its cause, its place and its remedy. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whose fault it is, which decides the exit code. */
  public enum Kind {
    /** The command line or the matrix file is wrong. */
    USAGE,
    /** The engine, an image, a device or the disk let us down. */
    MACHINERY
  }

  private final Kind kind;
  private final String cause;
  private final transient @Nullable Place place;
  private final @Nullable String hint;
  private final transient @Nullable Path log;

  private Problem(
      Kind kind, String cause, @Nullable Place place, @Nullable String hint, @Nullable Path log) {
    this.kind = kind;
    this.cause = cause;
    this.place = place;
    this.hint = hint;
    this.log = log;
  }

  public static Problem usage(String cause) {
    return new Problem(Kind.USAGE, cause, null, null, null);
  }

  public static Problem machinery(String cause) {
    return new Problem(Kind.MACHINERY, cause, null, null, null);
  }

  /** A failed file operation. {@code doing} completes "cannot …". */
  public static Problem io(String doing, IOException e) {
    return machinery("cannot " + doing + ": " + describe(e));
  }

  /** An I/O failure in words. Java's own messages are often only the path. */
  public static String describe(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or folder: " + e.getMessage();
    } else if (e instanceof AccessDeniedException) {
      return "permission denied: " + e.getMessage();
    } else if (e instanceof FileAlreadyExistsException || e instanceof NotDirectoryException) {
      return "a file is in the way: " + e.getMessage();
    } else if (e instanceof UnknownHostException) {
      return "unknown host " + e.getMessage();
    }
    return Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
  }

  /** Gives the problem a place, unless it has a more exact one already. */
  public Problem at(@Nullable Place where) {
    return place != null ? this : new Problem(kind, cause, where, hint, log);
  }

  public Problem withHint(@Nullable String remedy) {
    return new Problem(kind, cause, place, remedy, log);
  }

  /** Names the log whose last lines show the cause. */
  public Problem withLog(Path file) {
    return new Problem(kind, cause, place, hint, file);
  }

  /** Says what was being done, in front of the cause. */
  public Problem during(String doing) {
    return new Problem(kind, doing + ": " + cause, place, hint, log);
  }

  /** For a problem that stops nothing. */
  public Warning asWarning() {
    return new Warning(getMessage(), hint);
  }

  public Kind kind() {
    return kind;
  }

  public @Nullable String hint() {
    return hint;
  }

  public @Nullable Path log() {
    return log;
  }

  @Override
  public String getMessage() {
    return place == null ? cause : place + ": " + cause;
  }
}
