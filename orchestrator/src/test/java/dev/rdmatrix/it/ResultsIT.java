package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ResultsIT extends ProjectTest {
  private static String junit(Ran ran, String xpath) throws Exception {
    return XPathFactory.newInstance()
        .newXPath()
        .evaluate(
            xpath,
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(ran.folder().resolve("junit.xml").toFile()));
  }

  @Test
  void aSuitesResultsDecideItsStepAndOnlyKnownFailuresAreExcused() throws Exception {
    project.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.21)
        project(suite NONE)
        enable_testing()
        add_test(NAME plain COMMAND sh -c "echo '<script>]]>'; test $HOW != masked -a $HOW != both")
        add_test(NAME rdm-big COMMAND sh -c "test $HOW != known -a $HOW != both -a $HOW != crash -a $HOW != elsewhere")
        """);
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'HOW': ['good', 'masked', 'known', 'both', 'crash', 'elsewhere', 'stale', 'none', 'cut']},
        'steps': [
          {'run': ['cmake -B b', 'HOW=good ctest --test-dir b --output-junit r.xml']},
          {'name': 't', 'cwd': 'b', 'results': {'format': 'junit', 'path': 'b/*.xml'},
           'known_failures': {'test': 'rdm-*', 'if': 'HOW!=elsewhere', 'reason': 'rxe is slow'},
           'run': ['case $HOW in',
                   'masked) ctest --output-junit r.xml || true ;;',
                   'crash) ctest --output-junit r.xml || kill -SEGV $$ ;;',
                   'stale) chmod +x r.xml ;;',
                   'none) ctest --output-junit r.xml -R nothing ;;',
                   'cut) ctest --output-junit r.xml; truncate -s -20 r.xml ;;',
                   '*) ctest --output-junit r.xml ;;',
                   'esac']}]
        """);
    Ran ran = project.run("-j", "3").exits(1);
    assertThat(ran.cells("/reason"))
        .containsExactly(
            "",
            "t: 1 of 2 tests failed: plain",
            "",
            "t: exit code 8; 1 of 2 tests failed: plain",
            "t: killed by SIGSEGV",
            "t: exit code 8; 1 of 2 tests failed: rdm-big",
            "t: its results are not whole: it wrote no file that matches b/*.xml",
            "t: no test ran",
            "t: its results are not whole: b/r.xml is cut off, or is not valid XML");
    assertThat(ran.cells("/steps/1/tests/1/status"))
        .startsWith("passed", "passed", "known", "known", "known", "failed");
    assertThat(ran.stdout()).contains("1 known failure");
    assertThat(ran.stderr())
        .contains("warning: rdm-big passed, but is a known failure: rxe is slow");
    assertThat(
            junit(ran, "//testsuite[@name='debian-12-how_masked']/testcase[@name='plain']/failure"))
        .isEqualTo("<script>]]>");
    assertThat(junit(ran, "count(//testsuite[@failures='0'])")).isEqualTo("2");
  }

  @Test
  void aKnownFailureExcusesNothingButTheSuitesOwnExitCode() {
    project
        .write(
            "suite",
            "echo '<testsuite><testcase name=\"odp\"><failure/></testcase></testsuite>' >$1; exit 1")
        .steps(
            """
        {'name': 't', 'run': ['sh suite a.xml', 'sh suite b.xml'], 'results': {'format': 'junit', 'path': ['a.xml', 'b.xml']},
         'known_failures': {'test': 'odp', 'reason': 'no paging'}},
        {'name': 'u', 'when': 'always', 'run': 'sh suite c.xml || true', 'results': {'format': 'junit', 'path': ['c.xml', 'd.xml']},
         'known_failures': {'test': 'odp', 'reason': 'no paging'}},
        {'name': 'v', 'when': 'always', 'run': ['sh suite e.xml', 'sh suite f.xml'], 'results': {'format': 'junit', 'path': '*.xml'},
         'known_failures': {'test': 'odp', 'reason': 'no paging'}},
        {'name': 'w', 'when': 'always', 'run': ['sh suite g.xml || true', 'ls nothing'], 'results': {'format': 'junit', 'path': '*.xml'},
         'known_failures': {'test': 'odp', 'reason': 'no paging'}}
        """);
    assertThat(project.run().exits(1).steps("/reason"))
        .containsExactly(
            "exit code 1",
            "its results are not whole: it wrote no file that matches d.xml",
            "its failures are known, but the script stopped before: sh suite f.xml",
            "its failures are known, but its exit code is that of another command: ls nothing");
  }

  @Test
  void aFlakyTidyingStepMakesItsCellFlaky() {
    project.steps(
        "{'run': 'true'}, {'when': 'always', 'retries': 1, 'run': ['echo >>tries', 'test $(wc -l <tries) = 2']}");
    assertThat(project.run().exits(0).cells("/status")).containsExactly("flaky");
  }

  @Test
  void aPassAfterAFailureIsFlakyAndEveryAttemptIsKept() {
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'NEEDS': [3, 4]},
        'steps': [{'name': 't', 'retries': 2, 'run': ['echo >>tries; n=$(wc -l <tries); echo try $n; echo TRY_$n=1 >$RDMATRIX_ENV', 'test $n = $NEEDS']},
                  {'run': 'echo ${!TRY_*}'}]
        """);
    Ran flaky = project.run("NEEDS=3").exits(0);
    assertThat(flaky.cells("/status")).containsExactly("flaky");
    assertThat(flaky.cells("/reason"))
        .containsExactly("t: passed at attempt 3, after: exit code 1");
    assertThat(flaky.results().at("/cells/0/steps/0").findValuesAsText("log"))
        .extracting(flaky::file)
        .containsExactly("try 3\n", "try 1\n", "try 2\n");
    assertThat(flaky.log(1)).isEqualTo("TRY_3\n");
    assertThat(project.run("NEEDS=4").exits(1).log(0)).isEqualTo("try 3\n");
  }

  @Test
  @Tag("slow")
  void perftestsNumbersAreThoseInItsLogAndAreMarkedInTheGuest() {
    // Under emulation perftest now and then fails to calibrate its clock, and prints inf.
    String step =
        "{'rdma': 'required', 'retries': 9, 'ready': 'Waiting for client', 'results': {'format': 'perftest'}, 'server': '%1$s', 'client': '%1$s $RDMA_ADDR'}";
    String options = " -d $RDMA_DEVICE -x $RDMA_GID_INDEX -p $TEST_PORT -s 64 -n 50 -F";
    project.matrix(
        "'cells': 'OS=debian OS_VER=13 BUILD_TYPE=Debug', 'image': {'packages': {'deb': 'perftest'}}, 'steps': ["
            + step.formatted("ib_write_bw" + options)
            + ", "
            + step.formatted("ib_send_lat" + options)
            + "]");
    Ran ran = project.run().exits(0);
    for (int index = 0; index < 2; index++) {
      JsonNode table = ran.results().at("/cells/0/steps/" + index + "/benchmarks/1");
      String printed =
          ran.log(index).lines().filter(line -> line.startsWith(" 64 ")).findFirst().orElseThrow();
      assertThat(table.at("/rows/0").valueStream().map(JsonNode::asDouble))
          .containsExactlyElementsOf(
              Stream.of(printed.strip().split("\\s+", -1)).map(Double::valueOf).toList());
      assertThat(table.path("columns").findValuesAsText("name"))
          .contains(index == 0 ? "BW average" : "99.9% percentile");
      assertThat(table.path("unfit").asText())
          .isEqualTo("measured in the Soft-RoCE guest, a debug build");
    }
  }

  @Test
  void aCellThatNeverRanIsAnErrorInJUnitToo() throws Exception {
    project.matrix(
        "'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': [1, 2]}, 'steps': {'name': '<a>&]]>', 'run': 'printf `\\\\0\\\\1`; false'}");
    Ran ran = project.run("--fail-fast", "-j", "1").exits(1);
    assertThat(
            junit(
                ran,
                "concat(//testcase[failure]/@name, ' ', /testsuites/@failures, ' ', /testsuites/@errors)"))
        .isEqualTo("<a>&]]> 1 1");
  }

  @Test
  @Tag("slow")
  void theTestsOfCellsThatHaveEndedTakeNoMemory() throws Exception {
    project.environment.put("RDMATRIX_JAVA_OPTS", "-Xmx64m");
    project
        .write(
            "suite",
            "echo '<testsuite>'; seq -f '<testcase classname=\"suite\" name=\"test%g\"/>' 20000; echo '</testsuite>'")
        .matrix(
            "'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': [1, 2, 3, 4, 5, 6, 7, 8]}, 'steps': {'run': 'sh suite', 'results': {'format': 'junit'}}");
    Ran ran = project.run("-j", "1").exits(0);
    assertThat(ran.cells("/steps/0/tests/19999/name")).hasSize(8).containsOnly("test20000");
    assertThat(junit(project.report(ran.folder().toString()).exits(0), "/testsuites/@tests"))
        .isEqualTo("160008");
  }

  @Test
  void aKnownFailureDoesNotExcuseAProgramThatDiesBesideIt() {
    String step =
        "{'name': '%s', 'when': 'always', 'run': '%s', 'results': {'format': 'junit', 'path': '*.xml'}, 'known_failures': [{'test': 'odp', 'reason': 'no paging'}%s]}";
    project
        .write(
            "suite.c",
            """
            #include <stdio.h>
            #include <stdlib.h>
            int main(int argc, char **argv) {
              volatile char *fixture = malloc(1);
              if (argc > 1 && *argv[1] == 'c') abort();
              FILE *xml = fopen("a.xml", "w");
              fputs("<testsuite><testcase name='odp'><failure/></testcase></testsuite>", xml);
              fclose(xml);
              free((char *)fixture);
              return argc > 1 ? *fixture : 1;
            }
            """)
        .write("runner", "code=0; ./plain || code=1; ./plain crash || code=1; exit $code")
        .write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\nproject(s NONE)\nenable_testing()\nadd_test(odp ../plain crash)\n")
        .steps(
            String.join(
                ",",
                "{'run': ['gcc -fsanitize=address -o checked suite.c', 'gcc -o plain suite.c', 'cmake -B b']}",
                step.formatted("sound", "./checked", ", {'test': 'gone', 'reason': 'renamed'}"),
                step.formatted("teardown", "./checked teardown", ""),
                step.formatted("runner", "sh runner", ""),
                step.formatted("silent runner", "sh runner 2>/dev/null", ""),
                step.formatted("own crash", "ctest --test-dir b --output-junit ../a.xml", "")));
    Ran ran = project.run().exits(1);
    assertThat(ran.steps("/status"))
        .containsExactly("passed", "passed", "failed", "failed", "failed", "passed");
    assertThat(ran.steps("/reason").get(2))
        .startsWith(
            "its failures are known, but it also printed \"SUMMARY: AddressSanitizer: heap-use-after-free");
    assertThat(ran.stderr())
        .contains("the known failure \"gone\" of \"sound\" matches no test")
        .doesNotContain("known failure \"odp\"");
  }
}
