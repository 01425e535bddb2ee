package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Bisecting a project's own commits, and a set-up dependency's. */
class BisectIT extends ProjectTest {
  private static final String STEPS =
      "{'name': 'build', 'run': 'test ! -e $ROOT/broken'}, {'name': 'unit', 'run': 'test ! -e $ROOT/bug'}";

  /** Commits 1 to 8, each tagged c1 to c8. The bug comes with 6, on a branch that 7 merges. */
  private void commit(String folder, int broken) {
    project.shell(
        """
        git init -qb main %1$s; cd %1$s
        for n in {1..8}; do
          case $n in 5) git checkout -qb topic c3 ;; 6) touch bug ;; 7) git checkout -q main; git merge -q --no-commit topic ;; esac
          rm -f broken; ((n != %2$d)) || touch broken
          echo %3$s >$n; git add -A; git commit -qm "commit $n"; git tag c$n
        done
        git tag v2.0
        """
            .formatted(folder, broken, UUID.randomUUID()));
  }

  private void ownHistory(int broken, String steps) {
    project.matrix("'cells': '" + Project.DEBIAN_12 + " ROOT=.', 'steps': [" + steps + "]");
    commit(".", broken);
  }

  @Test
  void itResumesAfterCtrlCFindsTheCommitAndLeavesTheCheckoutAlone() {
    ownHistory(3, STEPS);
    String listing =
        "git --no-optional-locks status --short; find . -path ./.rdmatrix -prune -o -type f -printf '%p %T@\\n' | sort";
    String before = project.shell("echo edit >>README; " + listing);
    assertThat(
            project
                .start("bisect", "--good", "c1")
                .awaitMessage("Trial 3")
                .signal("INT")
                .finish()
                .exits(130)
                .stderr())
        .contains("The same command goes on");

    Ran ran = project.rdmatrix("bisect", "--good", "c1").exits(0);
    assertThat(ran.stderr())
        .contains("Trial 2 (the good end; run earlier)", "trials left", "to confirm");
    assertThat(ran.stdout())
        .contains(
            project.shell("git rev-parse c6").strip() + " breaks \"unit\"",
            "commit 6",
            "that has it is v2.0");
    assertThat(project.shell(listing)).isEqualTo(before);
    assertThat(project.shell("cd .rdmatrix/runs; ls | wc -l; ls */01-*"))
        .startsWith("1\n")
        .contains("report.html", "bundles");
  }

  /** An interrupted bisect goes on only for the same question. */
  @Test
  @Tag("slow")
  void aSymbolInAnotherHeaderIsAnotherQuestion() {
    commit("../dep", 0);
    project.matrix(
        "'cells': '%s DEP=c8', 'steps': [%s], 'image': {'setup': {'git': {'from': '../dep', 'ref': '${DEP}'}, 'run': 'true'}}"
            .formatted(Project.DEBIAN_12, STEPS));
    for (String header : List.of("infiniband/verbs.h", "rdma/rdma_cma.h", "infiniband/verbs.h")) {
      project.bisect(1, "--var DEP --good c1 --until --symbol ibv_open_device --header " + header);
    }
    assertThat(project.shell("grep -h question .rdmatrix/runs/*/bisect.json").lines().toList())
        .hasSize(3)
        .satisfies(questions -> assertThat(Set.copyOf(questions)).hasSize(2));
  }

  @Test
  @Tag("slow")
  void anUntestableCommitBesideTheCulpritLeavesCandidates() {
    ownHistory(5, STEPS);
    JsonNode found = project.bisect(1, "--good c1 --bad HEAD");
    assertThat(found.has("commit")).isFalse();
    assertThat(found.path("candidates").valueStream().map(JsonNode::asText))
        .containsExactly(project.shell("git rev-parse c6 c5").split("\n"));
    assertThat(project.bisect(1, "--good c6 --bad HEAD").path("reason").asText())
        .contains("is not good");
  }

  @Test
  @Tag("slow")
  void aFailureThatShowsOnlyAcrossTwoNodes() {
    project.write(
        "connect",
        "test -e bug && to=$RDMA_NODE_ADDR || to=$RDMA_ADDR; timeout 20 rping -c -C 3 -a $to");
    String both =
        "'rdma': 'required', 'ready': 'rdma_listen', 'server': 'rping -s -d -C 3 -a $RDMA_ADDR', 'client': 'bash connect'";
    ownHistory(
        0, "{'name': 'one', 'nodes': 1, %1$s}, {'name': 'two', 'nodes': 2, %1$s}".formatted(both));
    JsonNode found = project.bisect(0, "--good c3");
    assertThat(found.path("subject").asText()).isEqualTo("commit 6");
    assertThat(found.path("change").asText()).isEqualTo("breaks \"two\"");
  }

  @Test
  @Tag("slow")
  void aSetUpDependencyIsSearchedByTheLineThatABaselinePrintsAndItsImagesGo() {
    commit("../dep", 3);
    project.matrix(
        """
        'cells': '%s', 'env': {'ROOT': '/opt/dep', 'DEP': 'nightly'}, 'steps': [%s],
        'image': {'setup': {'git': {'from': '../dep', 'ref': '${DEP}'}, 'run': ['test ! -e broken', 'cp -r . /opt/dep']}}
        """
            .formatted(Project.DEBIAN_12, STEPS));
    project.shell("git -C ../dep branch nightly c1");
    Ran green = project.run().exits(0);
    project.shell("git -C ../dep branch -f nightly c8");
    String line =
        project
            .run("--baseline", green.folder().toString())
            .exits(1)
            .stdout()
            .replaceFirst("(?s).*\\.\\./dep moved.*?find the commit: \\S+ bisect ([^\n]*).*", "$1");

    List<String> images = TestEngine.imageNames("rdmatrix/setup");
    JsonNode found = project.bisect(0, line);
    assertThat(found.path("subject").asText()).isEqualTo("commit 6");
    assertThat(found.findValuesAsText("verdict")).startsWith("bad", "good");
    List<String> made =
        found.findValuesAsText("run").stream()
            .map(
                run ->
                    Project.json(Project.read(Path.of(run, "results.json"))).at("/cells/0/image"))
            .filter(image -> image.path("built").asBoolean())
            .map(image -> image.path("name").asText())
            .toList();
    assertThat(TestEngine.imageNames("rdmatrix/"))
        .doesNotContainAnyElementsOf(made)
        .containsAll(images)
        .contains(green.cells("/image/name").get(0));
  }
}
