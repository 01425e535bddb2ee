package dev.rdmatrix.it;

import dev.rdmatrix.Shell;

/** The QEMU machines of scripts/rdma-host. */
final class TestHosts {
  private TestHosts() {}

  /**
   * Returns the addresses of their engines, with commas between them.
   *
   * @param variables the script's settings, as NAME=VALUE
   */
  static String start(String arguments, String... variables) {
    return Shell.run(
            Project.REPOSITORY,
            String.join(" ", variables) + " scripts/rdma-host start " + arguments)
        .strip()
        .replaceFirst(".*=", "");
  }

  static void stop(int number) {
    Shell.run(Project.REPOSITORY, "scripts/rdma-host stop " + number);
  }

  static void stopAll() {
    Shell.run(Project.REPOSITORY, "scripts/rdma-host stop");
  }
}
