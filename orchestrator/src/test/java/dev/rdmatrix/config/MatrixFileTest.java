package dev.rdmatrix.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which files are read, and what is said of those that are refused. */
class MatrixFileTest {
  private static final String CLEAN =
      "{\"matrix\": {\"OS\": [\"ubuntu\"], \"OS_VER\": [\"20.10\"], \"BUILD_RDMA_CORE\": [\"1\"]}, \"steps\": [{\"run\": \"make\"}]}";

  @TempDir Path folder;
  private final List<Warning> warnings = new ArrayList<>();

  private MatrixFile read(byte[] content) throws IOException {
    return new MatrixFileReader(warnings::add)
        .read(Files.write(folder.resolve("matrix.json"), content));
  }

  private MatrixFile read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private String refusal(String text) {
    Problem problem = catchThrowableOfType(Problem.class, () -> read(text));
    assertThat(problem).isNotNull();
    assertThat(problem.kind()).isEqualTo(Problem.Kind.USAGE);
    assertThat(problem.hint()).isNotBlank();
    return problem.getMessage().replace(folder + "/", "") + " / " + problem.hint();
  }

  @Test
  void anUnknownKeyHasItsPlaceAndTheNearName() {
    assertThat(
            refusal(
                "{ \"cells\": \"OS=debian\",\n  \"steps\": [\n    { \"run\": \"é\", \"timout\": \"1m\" }] }"))
        .isEqualTo("matrix.json:3:19: unknown step key \"timout\" / did you mean \"timeout\"?");
  }

  @Test
  void aWrongValueInAnAxisHasItsPlace() {
    assertThat(
            refusal(
                "{ \"steps\": {\"run\": \"x\"}, \"matrix\": {\n\"OS\": [\"debian\", \"ubunto\"] } }"))
        .isEqualTo("matrix.json:2:18: unknown OS \"ubunto\" / did you mean \"ubuntu\"?");
  }

  @Test
  void untidyFilesGiveTheSameCells() throws IOException {
    List<Cell> clean = read(CLEAN).cells();
    String untidy =
        "// note\r\n{\t\"matrix\": {\"OS\": \" Ubuntu \", /* one */ \"OS_VER\": [20.10,], \"BUILD_RDMA_CORE\": true,},\r\n\"steps\": {\"run\": \"make\"},}";
    assertThat(read(untidy).cells()).isEqualTo(clean);
    assertThat(read("\ufeff" + untidy).cells()).isEqualTo(clean);
    for (Charset utf16 : List.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
      assertThat(read(("\ufeff" + untidy).getBytes(utf16)).cells()).isEqualTo(clean);
    }
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "env": {"A": 1, "A": 2}                           | the key "A" is here twice
          "env": {"A": null}                                | null is not a value
          "env": {"A": [1]}                                 | expected a single value, but found a list
          "env": {"JOBS": 1}                                | a name that rdmatrix supplies
          "env": {"A": "\\u0000"}                           | NUL
          "env": {“A”: 1}                                   | curly quotes
          "env": {"A": NaN}                                 | 'NaN' / put keys and text in double quotes
          "env": {\u00a0"A": 1}                             | invisible character
          "env": {"A": "it’s" "B": 1}                       | put a comma
          "source": "\\ud800"                               | half of a character
          "env": {"A": 2.4.0}                               | needs quotes
          "version": 2, "novel": 1                          | reads version 1 of the file, not 2
          "source": "nowhere"                               | is not a folder
          "slurm": {}                                       | unknown key "slurm"
          "matrix": {"OS": []}                              | has no values
          "matrix": {"OS": "debian", "exclude": [{"SO": 1}]} | which is not an axis
          "matrix": {"OS": "debian", "exclude": [{}]}       | would exclude every cell
          "matrix": {"OS": "debian", "includes": [{"A": 1}]} | did you mean "include"?
          "sets": {"a": "OSS=debian"}                       | did you mean "OS"?
          "sets": {"a": "RDMA_HAS_FLUSH=1"}                 | cannot choose cells
          "allow_failure": "DEBUG"                          | no cell has the id "DEBUG"
          "image": {"dockerfile": "D", "packages": {}}      | which "dockerfile" replaces
          "image": {"context": "."}                         | no use without "dockerfile"
          "image": {"rdma_core": {"sha256": "abc"}}         | is not a sha256
          "vm": {"memory": "64m"}                           | 256m or more
          "options": {"A": {"needs": "RDMA_HAS_FLSH=1"}}    | did you mean "RDMA_HAS_FLUSH"?
          "options": {"A": {"needs": "B=1"}, "B": {}}       | B is not known yet
          "options": {"A": {"needs": "RDMA_DEVICE=x"}}      | RDMA_DEVICE is not known yet
          "options": {"A": {"default": "maybe"}}            | on, off or auto
          "options": {"CC": {}}                             | cannot be an option
          "options": {"A": {}}, "env": {"A": "maybe"}       | the option A in the cell debian cannot be "maybe"
          "options": {"EFA": {}}, "allow_failure": "EFA=auto" | in a condition it is 1 or 0
          "options": {"EFA": {}}, "expect": {"then": "EFAA=1"} | did you mean "EFA"?
          "expect": {"if": "RDMA_HAS_ODPP=1", "then": "OS=debian"} | did you mean "RDMA_HAS_ODP"?
          "expect": {"if": "OS=debian"}                     | has no "then"
          "cover": "flsh"                                   | did you mean "flush"?
          "features": {"a": {}}                             | tests nothing
          "features": {"a": {"symbols": "f()"}}             | is not a symbol
          "features": {"a": {"header": "a.h>\\n#x"}}        | is not a header
          "features": {"a-b": {"run": "x"}, "A_B": {"run": "x"}} | would both be RDMA_HAS_A_B
          "allow_failure": "RDMA_DEVICE!=rxe0"              | only the "if" of a step with an "rdma" key
          "git": true                                       | has no .git
          "pass_env": "CC"                                  | chooses the image
          "overrides": {"env": {"A": 1}}                    | has no "if"
          "overrides": {"if": "OSS=x"}                      | did you mean "OS"?
          "overrides": {"if": "OS=fedora", "image": {"pakages": {}}} | did you mean "packages"?
          "overrides": {"if": "RDMA_HAS_ODP=1"}             | cannot choose cells
          "image": {"install": false, "packages": {}}       | "install" is false
          "image": {"setup": {"files": "a"}}                | has no "run"
          "image": {"setup": {"run": "a", "vars": "OS_VRE"}} | did you mean "OS_VER"?
          "image": {"setup": {"run": "a", "before": "all"}} | it takes packages
          "container": {"gpus": "some"}                     | it takes all
          "container": {"ulimits": {"nofiles": 1}}          | did you mean "nofile"?
          "container": {"ulimits": {"core": "unlimited:5"}} | soft limit is above
          "container": {"security_opt": "seccomp=no.json"}  | cannot read the seccomp profile
          "vm": {"cpus": 0}                                 | from 1 to 255
          "container": {"memory": 8}                        | is not a size
          "container": {"cap_add": "SYS_PTRAC"}             | did you mean "SYS_PTRACE"?
          "container": {"devices": "/dev/infiniband"}       | passed in by rdmatrix itself
          """)
  void badSections(String section, String said) {
    assertThat(refusal("{\"cells\": \"OS=debian\", \"steps\": {\"run\": \"x\"},\n" + section + "}"))
        .startsWith("matrix.json:2:")
        .contains(said);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          []                                                | there are no steps
          [{"name": "a"}]                                   | has no "run"
          [{"server": "a"}]                                 | has no "client"
          [{"run": "x", "ready": "y"}]                      | is for a server/client step
          [{"server": "a", "client": "b", "ready": ""}]     | "ready" is empty
          [{"server": "a", "client": "b", "stop_server": 2}] | takes true or false
          [{"run": "x", "if": "RDMA_HAS_FLUSHH=1"}]         | did you mean "RDMA_HAS_FLUSH"?
          [{"run": "x", "results": {"format": "summary", "pattern": "(a)"}}] | needs two groups
          [{"run": "x", "results": {"format": "summary", "pattern": "("}}] | not a regular expression
          [{"run": "x", "if": "RDMA_DEVICE=rxe0"}]          | only the "if" of a step with an "rdma" key
          [{"run": "x", "when": "failed"}]                  | it takes success, failure, always
          [{"run": "x", "must_print": ".*"}]                | matches any line
          [{"run": "x", "env": {"OS": "x"}}]                | chooses the image
          [{"run": "x", "env": {"A": "${RDMA_HAS_FLSH}"}}]  | did you mean "RDMA_HAS_FLUSH"?
          [{"run": "x", "lock": "a/b"}]                     | cannot be the name of a lock
          [{"run": "x", "retries": -1}]                     | from 0 to 99
          [{"run": "x", "results": {"format": "junti"}}]    | did you mean "junit"?
          [{"run": "x", "results": {"format": "junit", "require": {}}}] | is for the format "summary"
          [{"run": "x", "known_failures": {"test": "a", "reason": "b"}}] | needs tests to know of
          [{"run": "x", "results": {"format": "junit"}, "known_failures": {"test": "a"}}] | has no "reason"
          [{"run": []}]                                     | script is empty
          [{"run": "x", "timeout": 10}]                     | with its unit
          [{"run": "x", "rdma": "requried"}]                | did you mean "required"?
          [{"run": "x", "user": "bob"}]                     | it takes user, root
          [{"run": "x", "if": []}]                          | never holds
          [{"run": "x", "if": "CCC=gcc"}]                   | did you mean "CC"?
          [{"run": "x", "artifacts": "../secret"}]          | not a path inside the source
          [{"run": "x", "name": "a"}, {"run": "y", "name": "a"}] | two steps are named "a"
          """)
  void badSteps(String steps, String said) {
    assertThat(refusal("{\"cells\": \"OS=debian\",\n\"steps\": " + steps + "}"))
        .startsWith("matrix.json:2:")
        .contains(said);
  }

  @Test
  void whatIsNotAMatrixFileIsNamed() {
    assertThat(refusal("")).contains("is empty");
    assertThat(refusal("matrix:\n  OS: [debian]\n")).contains("looks like YAML");
    assertThat(refusal("- OS: debian\n")).contains("looks like YAML");
    assertThat(refusal("\"matrix\":\n  OS: debian\n")).contains("looks like YAML");
    assertThat(refusal("```json\n" + CLEAN + "\n```\n")).contains("Markdown fence");
    assertThat(refusal("Here it is:\r\n```\r\n" + CLEAN + "\r\n```")).contains("Markdown fence");
    assertThat(refusal(CLEAN + "\n```")).contains("Markdown fence");
    assertThat(refusal("# my matrix\n" + CLEAN)).contains("with // comments");
    assertThat(refusal("{ # my matrix\n}")).contains("# does not start a comment", "write //");
    assertThat(refusal("{\"steps\": [")).contains("ends too early");
    assertThat(refusal("[".repeat(5000))).contains("nested");
    assertThat(refusal("{\"steps\": {\"run\": \"x\"}}")).contains("declares no cell");
    assertThat(refusal(CLEAN + "}")).startsWith("matrix.json:1:");
  }

  @Test
  void aHugeMatrixIsRefused() {
    String axes =
        IntStream.range(0, 10)
            .mapToObj(i -> "\"A" + i + "\": [0,1,2,3,4,5,6,7,8,9]")
            .collect(joining(","));
    assertThat(refusal("{\"steps\": {\"run\": \"x\"}, \"matrix\": {" + axes + "}}"))
        .contains("more than 10000");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "cells": [%s]                             | "OS=debian N=#" | 10001  | more than 10000 cells
          "matrix": {"OS": "debian", "include": [%s]} | {"N": #}      | 10001  | more than 10000 entries
          "matrix": {%s}                            | "A#": 1         | 1001   | more than 1000 variables
          "cells": "OS=debian", "env": {%s}         | "A#": 1         | 1001   | more than 1000 variables
          "cells": [%s]                             | "OS=debian N=#" | 250000 | larger than 4 MiB
          """)
  void soIsTooMuchOfAnythingElse(String section, String item, int count, String said) {
    String items =
        IntStream.range(0, count).mapToObj(i -> item.replace("#", "" + i)).collect(joining(","));
    assertThat(refusal("{\"steps\": {\"run\": \"x\"}, " + section.replace("%s", items) + "}"))
        .contains(said);
  }

  @Test
  void aLineBreakThatAPatternDoesNotNeedIsFine() {
    Stream.of("a[^\\n ]b", "a(\\n|$)", "a|\\nb", "a\\n?", "C:\\\\new")
        .forEach(text -> assertThat(Fields.regex(text)).hasToString(text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "if": "failure()"            | "when": "failure"
          "if": "OS=debian && CC=gcc"  | terms with a space between them
          "if": "debian"               | did you mean "debian-12"?
          "results": "junit.xml"       | the keys here are format
          "fail_on": "\\bFAIL\\b"      | write \\\\b for the edge of a word
          "fail_on": "3\\nFAILED"      | one line at a time
          "fail_on": "3\\\\nFAILED"    | one line at a time
          """)
  void aHabitFromElsewhereGetsItsCounterpart(String member, String hint) {
    assertThat(
            refusal(
                "{\"cells\": \"OS=debian OS_VER=12\", \"steps\": {\"run\": \"x\", %s}}"
                    .formatted(member)))
        .contains(hint);
  }
}
