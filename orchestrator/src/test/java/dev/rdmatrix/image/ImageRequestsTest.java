package dev.rdmatrix.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.config.MatrixFileReader;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.source.Upstream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageRequestsTest {
  @TempDir Path folder;

  private ImageRequest request(String cell, String image) throws IOException {
    Path path =
        Files.writeString(
            folder.resolve("matrix.json"),
            "{\"cells\": \""
                + cell
                + "\", \"steps\": {\"run\": \"x\"}, \"image\": {"
                + image
                + "}}");
    MatrixFile file = new MatrixFileReader(warning -> {}).read(path);
    return new ImageRequests(folder, warning -> {})
        .of(file.cells().get(0), file.overrides().of(file.cells().get(0)).image());
  }

  @ParameterizedTest
  @CsvSource({
    "OS=debian, debian:13",
    "OS=ubuntu, ubuntu:24.04",
    "OS=fedora, fedora:44",
    "OS=rockylinux OS_VER=8, rockylinux/rockylinux:8",
    "OS=almalinux, almalinux:9",
    "OS=opensuse-leap, opensuse/leap:16.0",
    "OS=centos-stream OS_VER=9, quay.io/centos/centos:stream9",
    "OS=amazonlinux, amazonlinux:2023",
    "OS=opensuse-tumbleweed, opensuse/tumbleweed:latest"
  })
  void baseImages(String cell, String base) throws IOException {
    assertThat(((ImageRequest.BuiltIn) request(cell, "").recipe()).base()).isEqualTo(base);
  }

  @Test
  void aReleaseComesFromUpstreamWithItsOwnSum() throws IOException {
    String sum = "a".repeat(64);
    assertThat(
            ((ImageRequest.BuiltIn)
                    request(
                            "OS=debian BUILD_RDMA_CORE=1 RDMA_CORE_VER=45",
                            "\"rdma_core\": {\"sha256\": {\"45\": \"" + sum + "\"}}")
                        .recipe())
                .rdmaCore()
                .map(ImageRequest.RdmaCoreBuild::source))
        .contains(
            new Upstream.Url(
                URI.create(
                    "https://github.com/linux-rdma/rdma-core/releases/download/v45.0/rdma-core-45.0.tar.gz"),
                Optional.of(sum)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          OS=debian P='$(id)'                          | "packages": {"deb": "${P}"}       | not the name of a package
          OS=debian                                    | "packages": {"deb": "--force"}    | not the name of a package
          B='a b'                                      | "base": "${B}"                    | not the name of an image
          OS=debian                                    | "base": "x:${NOPE}"               | ${NOPE} is not set
          OS=debian BUILD_RDMA_CORE=1 RDMA_CORE_VER=28 |                                   | from 33 on
          OS=debian BUILD_RDMA_CORE=1                  | "rdma_core": {"source": "no.tgz"} | there is no file or folder
          OS=debian BUILD_RDMA_CORE=1                  | "rdma_core": {"source": "ftp://h/x"} | not an http or https URL
          OS=debian BUILD_RDMA_CORE=1 RDMA_CORE_VER=git:--upload-pack=x |                  | cannot be a git ref
          OS=debian R=-x                               | "setup": {"run": "x", "git": {"from": ".", "ref": "${R}"}} | cannot be a git ref
          OS=debian BUILD_RDMA_CORE=1                  | "rdma_core": {"cmake_args": "-DA=1 -DB=2"} | more than one argument
          """)
  void mistakesAreFoundWithNoEngine(String cell, String image, String said) {
    assertThatThrownBy(() -> request(cell, Objects.toString(image, "")))
        .isInstanceOf(Problem.class)
        .hasMessageContaining(said);
  }

  /** Distros that cannot be had in the tests are played by what their images would say. */
  @ParameterizedTest
  @CsvSource({
    "OS=rockylinux, rocky 9.6, gcc 11.5.0, /usr/lib64/libibverbs.so.1.14.54.0, ",
    "OS=ubuntu OS_VER=latest, ubuntu 26.04, gcc 15.2.0, /usr/lib/x86_64-linux-gnu/libibverbs.so.1.15.61.0, ",
    "OS=ubuntu, debian 13, gcc 14.2.0, /usr/lib/libibverbs.so.1.14.56.1, is really debian 13",
    "OS=debian OS_VER=1, debian 12, gcc 12.2.0, /usr/lib/libibverbs.so.1.14.44.0, is really debian 12",
    "OS=debian CC=clang, debian 13, gcc 14.2.0, /usr/lib/libibverbs.so.1.14.56.1, that is gcc 14.2.0",
    "OS=debian CC=gcc-1, debian 13, gcc 14.2.0, /usr/lib/libibverbs.so.1.14.56.1, that is gcc 14.2.0",
    "OS=debian BUILD_RDMA_CORE=1, debian 13, gcc 14.2.0, /usr/lib/libibverbs.so.1.14.56.1, second rdma-core",
    "OS=debian BUILD_RDMA_CORE=1, debian 13, gcc 14.2.0, /usr/local/lib/libibverbs.so.1.14.56.0, has rdma-core 56.0"
  })
  void anImageMustBeWhatItsCellSays(
      String cell, String distro, String compiler, String library, String complaint)
      throws IOException {
    Function<String, CellRecord.Named> named =
        text -> new CellRecord.Named(text.split(" ", 2)[0], text.split(" ", 2)[1]);
    var facts =
        new ImageFacts(
            named.apply(distro),
            named.apply(compiler),
            library,
            library.replaceFirst(".*\\.so\\.", ""),
            Map.of(),
            null);
    ImageRequest request = request(cell, "");
    Problem problem = catchThrowableOfType(Problem.class, () -> facts.checkAgainst(request));
    if (complaint == null) {
      assertThat(problem).isNull();
    } else {
      assertThat(problem).hasMessageContaining(complaint);
    }
  }

  @Test
  void whatFollowsGitIsNeverTidied() throws IOException {
    assertThat(request("OS=debian BUILD_RDMA_CORE=1 RDMA_CORE_VER=Git:vFix-45", "").gitRefs())
        .singleElement()
        .returns("vFix-45", Upstream.GitRef::ref)
        .returns("https://github.com/linux-rdma/rdma-core.git", Upstream.GitRef::repository);
  }

  @Test
  void aTarballThatIsReplacedIsNotBuiltUnderTheOldOnesKey() throws IOException {
    Path tarball = Files.writeString(folder.resolve("core.tar.gz"), "old");
    ImageRequest request =
        request("OS=debian BUILD_RDMA_CORE=1", "\"rdma_core\": {\"source\": \"core.tar.gz\"}");
    Layer core =
        new Layers(null, null, false)
            .builtIn((ImageRequest.BuiltIn) request.recipe(), request)
            .get(1);
    core.context().get().close();

    Files.writeString(tarball, "new");

    assertThatThrownBy(core.context()::get).hasMessageContaining("changed while it was being made");
  }
}
