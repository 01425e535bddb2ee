package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The guest under KVM, nested in the emulated machine of scripts/rdma-host. Run by
 * scripts/test-kvm.
 */
@Tag("kvm")
class KvmIT extends ProjectTest {
  private static final int MOST_TRIES = 8;

  @AfterAll
  static void halt() {
    TestHosts.stopAll();
  }

  @Test
  void rpingPassesUnderKvm() throws InterruptedException {
    // A nested guest with two processors does not boot.
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'vm': {'cpus': 1, 'memory': '512m'},
        'steps': {'rdma': 'required', 'ready': 'rdma_listen', 'ready_timeout': '2m', 'min_packets': 10,
                  'server': 'rping -s -d -V -C 5 -a $RDMA_ADDR', 'client': 'rping -c -v -V -C 5 -a $RDMA_ADDR'}
        """);
    // Built natively, since the emulated machine is slow and has no route out.
    String cell = project.run().exits(0).cells("/image/name").get(0);
    String guest = String.join(" ", TestEngine.imageNames("rdmatrix/guest-kernel"));
    project.environment.put(
        "DOCKER_HOST",
        TestHosts.start("debian:12 debian:13 " + cell + " " + guest, "RDMA_HOST_NESTED=kvm"));

    // Under emulated SVM, about every second guest hangs. A step that fails gets no second try.
    Ran ran = runUnlessItHangs();
    for (int tries = 1; tries < MOST_TRIES && hung(ran); tries++) {
      ran = runUnlessItHangs();
    }

    assertThat(ran.exits(0).cells("/rdma/accel")).containsExactly("kvm");
    assertThat(ran.log(0)).contains("rdma-ping-4");
  }

  private static boolean hung(Ran ran) {
    return ran.cells("/status").get(0).matches("cancelled|error");
  }

  /** The machine's own clock can nearly stop, and the guest's deadlines with it. */
  private Ran runUnlessItHangs() throws InterruptedException {
    Project.Running run = project.startRun("--rdma", "vm");
    return (run.process().waitFor(90, TimeUnit.SECONDS) ? run : run.signal("INT")).finish();
  }
}
