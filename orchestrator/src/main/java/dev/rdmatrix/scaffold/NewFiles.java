package dev.rdmatrix.scaffold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rdmatrix.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** Creates files that do not exist yet: all of them, or none. */
final class NewFiles {
  private final Deque<Path> created = new ArrayDeque<>();

  private NewFiles() {}

  static void write(Map<Path, String> contents) {
    var files = new NewFiles();
    contents.forEach(files::create);
  }

  private void create(Path file, String content) {
    try {
      createFolder(requireNonNull(file.getParent()));
      // This fails for a file that has appeared since we looked.
      created.push(Files.createFile(file));
      Files.write(file, content.getBytes(UTF_8));
    } catch (IOException e) {
      created.forEach(path -> FileUtils.deleteQuietly(path.toFile()));
      throw Problem.io("write " + file, e).withHint("nothing was written; mend that and try again");
    }
  }

  private void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(requireNonNull(folder.getParent()));
      created.push(Files.createDirectory(folder));
    }
  }
}
