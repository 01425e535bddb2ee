package dev.rdmatrix.source;

import dev.rdmatrix.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks the user's own git about a folder, since only it knows every rule for ignoring files. */
record Git(Path folder) {
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  /** Empty outside a checkout, and for a folder that the checkout around it ignores whole. */
  static Optional<Git> of(Path folder) {
    var git = new Git(folder);
    if (isRoot(folder)) {
      return Optional.of(git);
    }
    boolean inCheckout =
        Stream.iterate(folder, Objects::nonNull, Path::getParent).anyMatch(Git::isRoot);
    return inCheckout && git.run("check-ignore", "--quiet", ".").exitCode() != 0
        ? Optional.of(git)
        : Optional.empty();
  }

  static boolean isRoot(Path folder) {
    return Files.exists(folder.resolve(".git"));
  }

  /** Tracked and untracked names. A submodule or a nested checkout is one name. */
  List<String> files() {
    return listed("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  }

  List<String> tracked() {
    return listed("ls-files", "-z", "--recurse-submodules");
  }

  private List<String> listed(String... arguments) {
    return Stream.of(output(arguments).split("\0", -1))
        .filter(name -> !name.isEmpty())
        .map(name -> name.replaceFirst("/$", ""))
        .distinct()
        .toList();
  }

  /** Empty before the first commit. */
  Optional<String> commit() {
    Subprocess.Result head = run("rev-parse", "--verify", "--quiet", "HEAD");
    return head.exitCode() == 0 ? Optional.of(head.output().strip()) : Optional.empty();
  }

  boolean dirty() {
    return !output("status", "--porcelain", "--untracked-files=normal", "--", ".").isEmpty();
  }

  /** The full name of the branch that is checked out; empty for a detached HEAD. */
  Optional<String> branch() {
    return Optional.of(run("symbolic-ref", "--quiet", "HEAD").output().strip())
        .filter(name -> !name.isEmpty());
  }

  private String output(String... arguments) {
    return output(List.of(arguments));
  }

  String output(List<String> arguments) {
    Subprocess.Result answer = run(arguments.toArray(String[]::new));
    if (answer.exitCode() != 0) {
      throw Problem.machinery(
              "git failed in " + folder + ": " + answer.errors().strip().replaceAll("\\s+", " "))
          .withHint(
              "rdmatrix asks git which files belong to the source; make `git status` work there");
    }
    return answer.output();
  }

  private Subprocess.Result run(String... arguments) {
    // Without the flag, `git status` would rewrite the checkout's index.
    List<String> command = new ArrayList<>(List.of("git", "--no-optional-locks"));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    // Set inside a git hook, and they would point a submodule's git at the outer repository.
    builder.environment().keySet().removeAll(List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"));
    try {
      return Subprocess.run(builder, "", DEADLINE);
    } catch (IOException e) {
      throw Problem.io("run git in " + folder, e)
          .withHint("install git: it tells which files of a checkout to leave out");
    }
  }
}
