package dev.rdmatrix.run;

import dev.rdmatrix.engine.Captured;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.results.Secrets;
import dev.rdmatrix.results.StepRecord;
import dev.rdmatrix.source.Unpacker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** Copies a step's artifacts out of its container. */
record Artifacts(StepSite site) {
  private static final String STAGE = "/opt/rdmatrix/artifacts";
  private static final Unpacker.Limit LIMIT =
      new Unpacker.Limit(
          "the artifacts",
          8,
          200_000,
          "narrow \"artifacts\", or have the step compress them or write them to a mount");

  /** They keep their paths, below a folder that is named for the step. */
  void collect(List<String> patterns, StepRecord.Builder record) {
    Container container = site.stage().container();
    List<String> command = new ArrayList<>(Layout.script("stage-artifacts.sh", STAGE));
    command.addAll(patterns);
    // As root, who can read what a root step wrote.
    Captured said = Captured.run(container, Layout.chore(command, Layout.ROOT));
    if (!said.finished()) {
      throw Problem.machinery("cannot collect the artifacts: " + said.complaint());
    }
    for (int i = 0; i < patterns.size(); i++) {
      String which = "the artifact " + patterns.get(i) + " of \"" + site.step().name() + "\"";
      if (said.fields().containsKey("missing" + i)) {
        site.events()
            .warn(new Warning(which + " matches no file", "paths start at the source's root"));
      } else if (said.fields().containsKey("partial" + i)) {
        site.events().warn(new Warning(which + " is not whole: " + said.complaint(), null));
      }
    }
    List<String> withheld = new ArrayList<>();
    record.artifacts =
        container
            .copyOut(
                STAGE,
                tar ->
                    Unpacker.unpack(
                        tar,
                        site.file(""),
                        LIMIT,
                        (content, file) -> keep(content, file, withheld)))
            .stream()
            .map(site.folder()::relative)
            .toList();
    if (!withheld.isEmpty()) {
      record.withheld = withheld;
      site.events()
          .warn(
              new Warning(
                  "withheld the artifacts of \""
                      + site.step().name()
                      + "\" that hold a secret: "
                      + NearName.list(withheld),
                  "have the step leave the secret out of them"));
    }
  }

  private boolean keep(InputStream content, Path file, List<String> withheld) throws IOException {
    Secrets secrets = site.secrets();
    String name = site.file("").relativize(file).toString();
    if (secrets.hide(name).equals(name) && isClean(content, file, secrets)) {
      return true;
    }
    Files.deleteIfExists(file);
    withheld.add(secrets.hide(name));
    return false;
  }

  /** A secret is hidden on its way to the disk, so that not even a kill leaves it there. */
  private static boolean isClean(InputStream content, Path file, Secrets secrets)
      throws IOException {
    try (OutputStream out = FileUtils.newOutputStream(file.toFile(), false)) {
      if (secrets.copy(content, out)) {
        return false;
      }
    }
    try (InputStream written = Files.newInputStream(file)) {
      return !secrets.occurIn(written);
    }
  }
}
