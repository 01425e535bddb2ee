package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.model.AuthConfig;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pulls from a real registry with a password, on loopback. */
class PullIT extends ProjectTest {
  private TestRegistry registry;
  private String host;

  @BeforeEach
  void startRegistry() throws IOException {
    registry = new TestRegistry();
    host = registry.host;
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  /** Leaves the name in the registry only. */
  private void publish(String image, String name) throws InterruptedException {
    TestEngine.tag(image, name);
    TestEngine.client()
        .pushImageCmd(name)
        .withAuthConfig(
            new AuthConfig()
                .withRegistryAddress(host)
                .withUsername(TestRegistry.USER)
                .withPassword(TestRegistry.PASSWORD))
        .start()
        .awaitCompletion();
    TestEngine.client().removeImageCmd(name).exec();
  }

  @Test
  void aBaseIsPulledWithTheCallersLoginWhenItIsMissingOrOnRequest() throws InterruptedException {
    String name = host + "/base:latest";
    publish("debian:12", name);
    project.matrix(
        "'cells': 'A=1', 'image': {'base': '" + host + "/base'}, 'steps': {'run': 'true'}");
    project.environment.put("DOCKER_CONFIG", project.folder.resolve("docker").toString());
    assertThat(project.run().exits(3).stdout())
        .contains("cannot pull " + host + "/base", "docker login");

    registry.logIn(project, TestRegistry.PASSWORD);
    assertThat(project.run().exits(0).stderr()).contains("pull " + host + "/base: done");

    TestEngine.tag("debian:13", name);
    project.write("docker/config.json", "{\"credHelpers\": {\"%s\": \"test\"}}".formatted(host));
    assertThat(project.run().exits(0).cells("/distro/version")).containsExactly("13");
    assertThat(project.run("--pull").exits(3).stdout())
        .contains("cannot run docker-credential-test");

    project.write(
        "docker/docker-credential-test",
        "#!/bin/sh\n[ \"$1 $(cat)\" = 'get "
            + host
            + "' ] && echo '{\"Username\": \"ci\", \"Secret\": \"pass:word\"}'\n");
    project.shell("chmod +x docker/docker-credential-test");
    project.environment.put("PATH", project.folder.resolve("docker") + ":" + System.getenv("PATH"));
    assertThat(project.run("--pull").exits(0).cells("/distro/version")).containsExactly("12");
    TestEngine.client().removeImageCmd(name).exec();
  }
}
