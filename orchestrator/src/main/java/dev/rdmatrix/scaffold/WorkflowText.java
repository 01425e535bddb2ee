package dev.rdmatrix.scaffold;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rdmatrix.problem.Problem;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** The text of the workflow that runs a matrix file on GitHub. */
final class WorkflowText {
  private static final String KEY = "\n  MATRIX_FILE: ";

  private WorkflowText() {}

  /** Takes the matrix file's path from the repository's root. */
  static String of(Path matrixFile) {
    try {
      // A JSON string is a quoted YAML scalar too.
      return IOUtils.resourceToString("/dev/rdmatrix/scaffold/workflow.yml", UTF_8)
          .replace(KEY + "matrix.json\n", KEY + Jsonc.text(matrixFile.toString()) + "\n");
    } catch (IOException e) {
      throw Problem.io("read the workflow in rdmatrix's jar", e).withHint("install rdmatrix again");
    }
  }
}
