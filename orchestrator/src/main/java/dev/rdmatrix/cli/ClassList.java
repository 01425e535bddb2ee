package dev.rdmatrix.cli;

import java.io.File;
import org.apache.commons.io.FileUtils;

/** The list of loaded classes that Java writes when bin/rdmatrix asks, for quicker starts later. */
final class ClassList {
  private ClassList() {}

  /** The launcher takes it up once its name has lost our process id. */
  static void finish(boolean typical) {
    String name = System.getProperty("rdmatrix.classes");
    if (name != null
        && !(typical && new File(name).renameTo(new File(name.replaceFirst("\\.\\d+$", ""))))) {
      FileUtils.deleteQuietly(new File(name));
    }
  }
}
