package dev.rdmatrix.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.commons.io.FileUtils;

/**
 * Saves the classes that a command has loaded, when bin/rdmatrix asks. Later starts then map them
 * instead of reading the jar.
 */
final class ClassArchive {
  private ClassArchive() {}

  /** The name is PLACE-COMMAND.STAMP.jsa, and the stamp tells the jar and the Java. */
  static void saveIfAsked() {
    String wanted = System.getProperty("rdmatrix.archive");
    if (wanted == null) {
      return;
    }
    Path archive = Path.of(wanted);
    String name = String.valueOf(archive.getFileName());
    Path part = archive.resolveSibling(name + "." + ProcessHandle.current().pid());
    try {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "vmCds",
              new Object[] {new String[] {"dynamic_dump", "\"" + part + "\""}},
              new String[] {String[].class.getName()});
      Files.move(part, archive, StandardCopyOption.ATOMIC_MOVE);
      try (DirectoryStream<Path> siblings =
          Files.newDirectoryStream(
              requireNonNull(archive.getParent()), name.substring(0, name.indexOf('.')) + ".*")) {
        for (Path sibling : siblings) {
          if (!sibling.equals(archive)) {
            Files.deleteIfExists(sibling);
          }
        }
      }
    } catch (JMException | IOException | RuntimeException | LinkageError onlySlower) {
      FileUtils.deleteQuietly(part.toFile());
    }
  }
}
