package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StepSettingsIT extends ProjectTest {
  @Test
  void outputDecidesAStepWhateverItExitsWith() {
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'SAYS': ['12 ok', '12 ok\\\\n\\\\033[31mFAIL\\\\033[0med: no data\\\\rretrying', 'no device', '12 ok, but']},
        'steps': {'name': 's', 'run': 'printf \\'$SAYS\\'; [[ $SAYS != *but ]]', 'fail_on': ['^FAILed', 'panic'], 'must_print': '[0-9]+ ok'}
        """);
    assertThat(project.run().exits(1).cells("/reason"))
        .containsExactly(
            "",
            "s: it printed \"FAILed: no data\", which matches \"fail_on\"",
            "s: it printed no line that matches \"[0-9]+ ok\", as \"must_print\" demands",
            "s: exit code 1");
  }

  @Test
  void tidyingStepsRunAfterAnyEndAndNeverMakeACellGreen() {
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'HOW': ['pass', 'fail', 'hang', 'skip', 'error']}, 'allow_failure': 'HOW=error',
        'steps': [{'name': 'test', 'if': 'HOW=pass,fail', 'run': 'test $HOW = pass'},
                  {'name': 'slow', 'if': 'HOW=hang', 'timeout': '1s', 'run': 'sleep 1000'},
                  {'name': 'device', 'if': 'HOW=error', 'rdma': 'required', 'run': 'true'},
                  {'when': 'failure', 'run': 'test $HOW = hang'},
                  {'when': 'always', 'run': 'true'}]
        """);
    Ran ran = project.run("--rdma", "none").exits(1);
    assertThat(ran.cells("/status"))
        .containsExactly("passed", "failed", "timeout", "skipped", "failed");
    assertThat(ran.cells("/steps/3/status"))
        .containsExactly("skipped", "failed", "passed", "skipped", "failed");
    assertThat(ran.cells("/steps/4/status")).containsOnly("passed");
    assertThat(ran.cells("/reason"))
        .extracting(reason -> reason.replaceFirst(":.*", ""))
        .containsExactly("", "test", "slow", "no step ran; test", "device");
    assertThat(ran.cells("/allowed")).containsOnly("");
  }

  @Test
  void failOnSeesWhatASlowFilterStillHasToPrint() {
    project.write("filter", "while read line; do echo $line; read -t 0.05 <>fifo; done");
    project.steps(
        "{'run': ['mkfifo fifo', 'exec > >(bash filter)', 'seq 30', 'echo ERROR'], 'fail_on': 'ERROR'}");
    assertThat(project.run().exits(1).cells("/reason").get(0)).contains("it printed \"ERROR\"");
  }

  @Test
  void stepsHandValuesOnInBothDirectionsWithTheGuest() {
    project
        .write("sub dir/x", "")
        .matrix(
            """
        'cells': 'OS=debian OS_VER=12', 'env': {'FOUND': 'no'},
        'steps': [
          {'user': 'root', 'run': 'printf `DIR=sub dir\\\\nTEXT<<END\\\\n$(a)=b\\\\nc\\\\nEND\\\\n` >>$RDMATRIX_ENV'},
          {'rdma': 'required', 'cwd': '${DIR}', 'env': {'MINE': '${RDMA_DEVICE}/${TEXT}'}, 'run': ['echo \\'$MINE\\' ${PWD#$SOURCE_DIR/}', 'echo FOUND=yes >$RDMATRIX_ENV']},
          {'if': 'FOUND=yes', 'run': 'echo $FOUND ${MINE-unset} $SOURCE_DIR'},
          {'name': 'lie', 'run': 'echo RDMA_HAS_FLUSH=1 >$RDMATRIX_ENV'},
          {'when': 'always', 'cwd': 'nowhere', 'run': 'true'},
          {'when': 'always', 'env': {'A': '${FUOND}'}, 'run': 'true'}]
        """);
    Ran ran = project.run().exits(1);
    assertThat(ran.log(1)).isEqualTo("rxe0/$(a)=b\nc sub dir\n");
    assertThat(ran.log(2)).isEqualTo("yes unset /home/rdmatrix/src\n");
    assertThat(ran.steps("/status"))
        .containsExactly("passed", "passed", "passed", "failed", "failed", "error");
    assertThat(ran.cells("/reason").get(0))
        .startsWith("lie: in RDMATRIX_ENV, RDMA_HAS_FLUSH is a name that rdmatrix supplies");
    assertThat(ran.log(4)).contains("cannot enter /home/rdmatrix/src/nowhere");
    assertThat(ran.steps("/reason").get(5)).contains("${FUOND} is not set");
  }

  @Test
  void theCallersValuesChangeNoIdAndNoImageAndFailedRepeatsThem() {
    project.environment.putAll(
        Map.of(
            "CI_A", "caller", "CI_B", "caller", "CI_C", "caller", "PRIVATE", "caller", "CC",
            "clang"));
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12 CI_B=cell CI_C=cell', 'env': {'CI_A': 'file'}, 'pass_env': ['C*'], 'options': {'X': {'default': 'off'}},
        'steps': {'run': ['echo $CI_A $CI_B $CI_C ${PRIVATE-unseen} $CC', 'test $X = 0']}
        """);
    Ran plain = project.run().exits(0);
    assertThat(plain.log(0)).isEqualTo("caller cell cell unseen gcc\n");
    Ran given = project.run("--env", "CI_C=a b", "--enable", "X").exits(1);
    assertThat(given.log(0)).isEqualTo("caller cell a b unseen gcc\n");
    assertThat(given.cells("/id")).isEqualTo(plain.cells("/id"));
    assertThat(given.cells("/image/id")).isEqualTo(plain.cells("/image/id"));

    Ran again = project.run("--failed").exits(1);
    assertThat(again.cells("/rerun").get(0)).endsWith("--env 'CI_C=a b' --enable X");
    assertThat(again.log(0)).isEqualTo(given.log(0));
  }

  @Test
  void cellsGetTheHistoryButNoCredentialAndNoHook() {
    String token = "t0ken-" + UUID.randomUUID();
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'git': true,
        'steps': [{'run': ['git describe --dirty', 'git log --format=%s origin/main..', 'git status --short --branch', 'git fsck', 'test ! -e .git/hooks']},
                  {'user': 'root', 'run': ['git describe', 'env | cat - $(find /home /root /tmp /opt /etc/gitconfig -type f) | grep -ac t0ken[-] || true']}]
        """);
    project.shell(
        """
        git init -q -b main ../origin; cp matrix.json ../origin; cd ../origin
        git add .; git commit -qm zero; git commit -qm one --allow-empty; git tag -am v1 v1.0; cd ..
        git clone -q --depth 1 "file://$PWD/origin" shallow; git clone -q origin full
        for clone in shallow full; do
          git -C $clone remote set-url origin https://ci:%1$s@example.invalid/repo
          git -C $clone config http.extraheader 'Authorization: %1$s'
          echo '# %1$s' >$clone/.git/hooks/pre-commit
        done
        git -C shallow checkout -q --detach; git -C shallow commit -qm two --allow-empty
        git -C full worktree add -q -b topic ../worktree; git -C worktree commit -qm two --allow-empty; echo >>worktree/matrix.json
        """
            .formatted(token));
    Ran worktree = project.run("-f", "../worktree").exits(0);
    assertThat(worktree.log(0)).matches("v1.0-1-g\\w+-dirty\ntwo\n## topic\n M matrix.json\n");
    Ran shallow = project.run("-f", "../shallow").exits(0);
    assertThat(shallow.log(0)).matches("v1.0-1-g\\w+\ntwo\n## HEAD \\(no branch\\)\n");
    assertThat(List.of(worktree.log(1), shallow.log(1)))
        .allMatch(log -> log.matches("v1.0-1-g\\w+\n0\n"));
  }

  @Test
  void mountsAndLimitsApplyAlsoInTheGuest() {
    project.shell(
        "mkdir ../data ../out; echo given >../data/file; chmod 777 ../data ../out; chmod 755 ..");
    String look =
        "cat /data/file; touch /data/new 2>&1 || true; echo $RANDOM >>/out/file; ulimit -Sn; ulimit -Hn; grep NoNewPrivs /proc/self/status";
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'env': {'HOST': '%1$s'},
        'container': {'mounts': ['${HOST}/data:/data', '${HOST}/out:/out:rw'], 'ulimits': {'nofile': '500:600'}, 'ipc': 'host', 'shm_size': '1m',
                      'security_opt': ['no-new-privileges', 'seccomp=unconfined']},
        'steps': [{'run': '%2$s'}, {'rdma': 'required', 'run': '%2$s'}, {'run': 'readlink /proc/self/ns/ipc; grep Seccomp: /proc/self/status'}]
        """
            .formatted(scratch, look));
    Ran ran = project.run().exits(0);
    assertThat(ran.log(0))
        .isEqualTo(
            "given\ntouch: cannot touch '/data/new': Read-only file system\n500\n600\nNoNewPrivs:\t1\n")
        .isEqualTo(ran.log(1));
    assertThat(Project.read(scratch.resolve("out/file")).lines()).hasSize(2);
    assertThat(ran.log(2))
        .isEqualTo(project.shell("readlink /proc/self/ns/ipc; grep Seccomp: /proc/self/status"));

    project.matrix(
        "'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': [1, 2]}, 'steps': {'run': 'true'}, 'overrides': ["
            + "{'if': 'N=1', 'container': {'mounts': '"
            + scratch
            + "/missing'}}, {'if': 'N=2', 'container': {'gpus': 'device=no-such-gpu'}}]");
    Ran refused = project.run().exits(3).leftNoContainer();
    assertThat(refused.cells("/reason"))
        .satisfiesExactly(
            reason -> assertThat(reason).contains("does not exist"),
            reason -> assertThat(reason).contains("gpu"));
    assertThat(scratch.resolve("missing")).doesNotExist();
  }
}
