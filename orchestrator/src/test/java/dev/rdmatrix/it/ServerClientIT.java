package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.engine.CapturedOutput;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.engine.docker.DockerEngine;
import dev.rdmatrix.image.CellImageLayout;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerClientIT extends ProjectTest {
  /** Prints through stdio without flushing, takes one connection, and checks who called. */
  private static final String SERVER =
      """
      import os, socket, sys
      listener = socket.create_server((os.environ["RDMA_ADDR"], int(os.environ["TEST_PORT"])))
      print("listening")
      sys.exit(listener.accept()[0].recv(9).decode() != os.environ["N"])
      """;

  /** Each client waits until the test has seen that both servers listen. */
  static void assertCellsStayApart(Project project, String mode) {
    project
        .write("server.py", SERVER)
        .matrix(
            """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': [1, 2]},
        'steps': {'rdma': 'required', 'server': 'python3 server.py', 'ready': 'listening', 'timeout': '5m',
                  'client': ['until [ -e /opt/go ]; do sleep 0.2; done', 'printf $N >/dev/tcp/$RDMA_ADDR/$TEST_PORT']}
        """);
    Project.Running running =
        project
            .startRun("-v", "-j", "2")
            .awaitMessage("n_1 server | listening")
            .awaitMessage("n_2 server | listening");
    try (Engine engine = DockerEngine.connect(project.environment)) {
      engine.containers().list("rdmatrix.cell").stream()
          .filter(cell -> cell.labels().containsValue(running.id()))
          .forEach(
              cell ->
                  CapturedOutput.run(
                      engine.containers().get(cell.id()),
                      CellImageLayout.toolCommand(
                          List.of("touch", "/opt/go"), CellImageLayout.ROOT)));
    }
    Ran ran = running.finish().exits(0);
    assertThat(ran.cells("/rdma/mode")).containsExactly(mode, mode);
    assertThat(ran.cells("/steps/0/server/exit_code")).containsExactly("0", "0");
  }

  @Test
  void twoCellsThatListenAtOnceDoNotMeet() {
    assertCellsStayApart(project, "vm");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "'rdma': 'required',"})
  void eachWayToGoWrongIsNamed(String device) {
    project.write(
        "server",
        """
        [ "$HOW" = early ] && exit 3
        [ "$HOW" = silent ] && exec sleep 1000
        [ "$HOW" = quitter ] && exit 0
        [ "$HOW" = fragile ] && trap 'kill -SEGV $$' TERM
        echo is up
        until [ -e called ]; do sleep 0.1; done
        case $HOW in
          checker) sleep 1; echo wrong bytes; exit 1 ;;
          crash) kill -SEGV $$ ;;
          good) ;;
          *) while :; do sleep 0.1; done ;;
        esac
        """);
    project.write(
        "client",
        "touch called; echo calling\ncase $HOW in client) exit 5 ;; crash | slow) sleep 1000 ;; esac\n");
    // Only the case that waits for a deadline gets a short one, so that a slow machine changes
    // nothing.
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12,
                   'HOW': ['checker', 'good', 'early', 'quitter', 'silent', 'client', 'crash', 'slow', 'lingers', 'daemon', 'fragile']},
        'steps': [{'name': 's', 'if': 'HOW!=silent,slow,lingers,daemon,fragile', %1$s},
                  {'name': 't', 'if': 'HOW=daemon,fragile', 'stop_server': true, %1$s},
                  {'name': 'u', 'if': 'HOW=silent', 'ready_timeout': '2s', %1$s},
                  {'name': 'v', 'if': 'HOW=slow', 'timeout': '15s', %1$s},
                  {'name': 'w', 'if': 'HOW=lingers', 'stop_timeout': '1s', %1$s}]
        """
            .formatted(
                device + "'server': 'bash server', 'client': 'bash client', 'ready': 'is up'"));
    Ran ran = project.run("-j", device.isEmpty() ? "6" : "2").exits(1).leftNoContainer();
    assertThat(ran.cells("/reason"))
        .containsExactly(
            "s: server: exit code 1; client: exit code 0",
            "",
            "s: the server ended before the client started without printing \"is up\": exit code 3",
            "s: the server ended before the client started without printing \"is up\": exit code 0",
            "u: the server was never ready: it ran for 2s without printing \"is up\"",
            "s: server: was stopped; client: exit code 5",
            "s: server: exit code 139 (SIGSEGV); client: was stopped",
            "v: the client timed out after 15s; server: was stopped",
            "w: the server was still running 1s after the client had ended, and was stopped",
            "",
            "t: server: crashed with SIGSEGV while it was being stopped; client: exit code 0");
    assertThat(ran.cells("/status"))
        .containsExactly(
            "failed", "passed", "failed", "failed", "failed", "failed", "failed", "timeout",
            "failed", "passed", "failed");
    assertThat(ran.file(ran.steps("/server/log").get(0))).isEqualTo("is up\nwrong bytes\n");
    assertThat(ran.file(ran.steps("/client/log").get(0))).isEqualTo("calling\n");
    assertThat(ran.stdout())
        .containsSubsequence(
            "server: exit code 1\n  | is up\n  | wrong bytes\n",
            "client: exit code 0\n  | calling\n");
  }

  /** A server gets SIGKILL 7 s after its first SIGTERM, and this core takes longer than is left. */
  @Test
  @Tag("slow")
  void aCrashWhoseCoreIsStillBeingWrittenIsNoCleanStop() {
    project.write(
        "server.py",
        """
        import os, signal, time
        memory = bytearray(os.urandom(1 << 20)) * 3000
        def stop(*unused):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(6.5)
            os.abort()
        signal.signal(signal.SIGTERM, stop)
        print("up", flush=True)
        time.sleep(1000)
        """);
    project.steps(
        "{'server': 'python3 server.py', 'ready': 'up', 'stop_server': true, 'client': 'true'}");
    assertThat(project.run().exits(1).steps("/reason").get(0))
        .startsWith("server: crashed with SIGABRT while it was being stopped");
  }

  @Test
  void aParentThatKeepsQuietDoesNotHideItsChildsCrashOnAStop() {
    project.write(
        "server.py",
        """
        import os, signal, sys, time
        def serve(on_sigterm):
            signal.signal(signal.SIGTERM, on_sigterm)
            print("up", flush=True)
            time.sleep(1000)
        mode, child = sys.argv[1], os.fork()
        if child == 0:
            os.abort() if mode == "earlier" else serve(lambda *unused: os.abort())
        signal.signal(signal.SIGTERM, lambda *unused: mode == "forwards" and os.kill(child, signal.SIGTERM))
        os.wait()
        if mode == "earlier":
            serve(signal.SIG_DFL)
        """);
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'PARENT': ['forwards', 'ignores', 'earlier']},
        'steps': {'name': 's', 'server': 'exec python3 server.py $PARENT', 'ready': 'up', 'stop_server': true, 'client': 'sleep 0.2'}
        """);
    String crashed =
        "s: server: crashed with SIGABRT while it was being stopped; client: exit code 0";
    assertThat(project.run("-j", "3").exits(1).cells("/reason"))
        .containsExactly(crashed, crashed, "");
  }

  @Test
  void withoutReadyTheClientStartsAfterADelay() {
    project.steps(
        "{'server': ['touch up', 'until [ -e down ]; do sleep 0.1; done'], 'client': 'mv up down'}");
    assertThat(project.run().exits(0).steps("/client/exit_code")).containsExactly("0");
  }

  @Test
  void noShellHidesHowTheServerReallyEnded() {
    project.write(
        "s.py",
        """
        import os, signal, sys, time
        crash = lambda *unused: os.kill(os.getpid(), signal.SIGSEGV)
        signal.signal(signal.SIGTERM, {"crash": crash, "complain": lambda *unused: sys.exit(1)}.get(sys.argv[1], signal.SIG_DFL))
        print("is up")
        while not (sys.argv[1] == "soon" and os.path.exists("called")):
            time.sleep(0.1)
        crash()
        """);
    project.matrix(
        """
        'env': {'OS': 'debian', 'OS_VER': 12},
        'matrix': {'SERVER': ['trap `sleep 0.3` EXIT; python3 s.py crash', 'python3 s.py soon &', 'python3 s.py complain',
                              'python3 s.py complain || test $? = 1', 'python3 s.py obey &', 'python3 -u s.py complain | tee log']},
        'steps': {'name': 's', 'server': 'eval \\'$SERVER\\'', 'ready': 'is up', 'client': 'touch called', 'stop_server': true}
        """);
    Ran ran = project.run("-j", "3").exits(1);
    assertThat(ran.cells("/reason"))
        .containsExactly(
            "s: server: crashed with SIGSEGV while it was being stopped; client: exit code 0",
            "s: server: exit code 139 (SIGSEGV); client: exit code 0",
            "s: server: exit code 1 while it was being stopped; client: exit code 0",
            "",
            "",
            "s: server: exit code 1 while it was being stopped; client: exit code 0");
    assertThat(ran.cells("/steps/0/exit_code")).containsExactly("139", "139", "1", "", "", "1");
  }
}
