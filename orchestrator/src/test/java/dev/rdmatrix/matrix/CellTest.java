package dev.rdmatrix.matrix;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rdmatrix.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellTest {
  private static final CellRules RULES = new CellRules(Map.of(), CellRules.Base.DISTRO);
  private static final CellRules FREE = new CellRules(Map.of(), CellRules.Base.OWN_IMAGE);

  private static Cell cell(String line) {
    return RULES.cell(CellLine.parse(line));
  }

  @Test
  void linesSplitAsInAShellAndExpandNothing() {
    assertThat(CellLine.parse("  A='x y'\tB=\"q \\\"r\\\" $(id)\"  C=a\\ b D= E=''f\\\n g=1=2"))
        .containsExactly(
            entry("A", "x y"),
            entry("B", "q \"r\" $(id)"),
            entry("C", "a b"),
            entry("D", ""),
            entry("E", "f"),
            entry("g", "1=2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          OS = debian                                         | is not an assignment
          OS=debian A='x                                      | quote is not closed
          OS=debian OS=ubuntu                                 | set twice
          OS=debian JOBS=4                                    | rdmatrix supplies
          OS=debian RDMA_HAS_ODP=1                            | rdmatrix supplies
          OS=debian a-b=1                                     | cannot be the name
          OS=debian BUILD_RDMA_CORE=45                        | cannot be "45"
          OS=debian A=“x”                                     | curly quote
          OS=debain                                           | unknown OS
          CC=gcc                                              | has no OS
          OS=debian OS_VER=12/../x                            | not an image tag
          OS=debian OS_VER=12-with-rdma-core-45 BUILD_RDMA_CORE=0 | also says BUILD_RDMA_CORE=0
          OS=debian OS_VER=12-with-rdma-core-45-with-rdma-core-46 | names two releases
          """)
  void badLinesNameTheirCauseAndRemedy(String line, String cause) {
    Problem problem = catchThrowableOfType(Problem.class, () -> cell(line));
    assertThat(problem).hasMessageContaining(cause);
    assertThat(problem.hint()).isNotBlank();
  }

  @Test
  void onlyBuiltInVariablesAreTidied() {
    assertThat(
            cell("OS=' Ubuntu ' CC=GCC-12 BUILD_RDMA_CORE=Yes RDMA_CORE_VER=45 X=' Yes '").line())
        .isEqualTo("OS=ubuntu CC=gcc-12 BUILD_RDMA_CORE=1 RDMA_CORE_VER=45.0 X=' Yes '");
  }

  @Test
  void defaultsMakeCellsEqual() {
    assertThat(
            Cell.distinct(
                List.of(
                    cell("OS=debian"),
                    cell("CC=gcc OS=debian OS_VER=13 BUILD_RDMA_CORE=off RDMA_CORE_VER=50"),
                    cell("OS=debian CC=clang"))))
        .extracting(Cell::id)
        .containsExactly("debian", "debian-clang");
  }

  @Test
  void theShorthandIsThreeVariables() {
    assertThat(cell("OS=ubuntu OS_VER=latest-with-rdma-core-45"))
        .isEqualTo(cell("OS=ubuntu OS_VER='Latest -with-rdma-core- v45'"))
        .isEqualTo(cell("OS=ubuntu OS_VER=latest BUILD_RDMA_CORE=1 RDMA_CORE_VER=45.0"));
    var own =
        new CellRules(Map.of(), CellRules.Base.OWN_DOCKERFILE)
            .cell(CellLine.parse("OS_VER=latest-with-rdma-core-45"));
    assertThat(own.variables())
        .containsEntry("OS_VER", "latest-with-rdma-core-45")
        .containsEntry("BUILD_RDMA_CORE", "0");
  }

  @Test
  void envIsADefaultAndNoPartOfTheId() {
    var rules =
        new CellRules(
            Map.of("OS", "debian", "T", "Release", "RDMA_CORE_VER", "50.0"), CellRules.Base.DISTRO);
    Cell source = rules.cell(CellLine.parse("BUILD_RDMA_CORE=1 T=x"));
    assertThat(source.id()).isEqualTo("src-t_x");
    assertThat(source.variables()).containsEntry("T", "x").containsEntry("RDMA_CORE_VER", "50.0");
    assertThat(rules.cell(Map.of()).variables()).doesNotContainKey("RDMA_CORE_VER");
  }

  @ParameterizedTest
  @CsvSource({
    "gcc,g++",
    "gcc-12,g++-12",
    "clang-16,clang++-16",
    "/opt/Intel/icx,/opt/Intel/icpx",
    "aarch64-linux-gnu-gcc,aarch64-linux-gnu-g++"
  })
  void cxxFollowsCc(String cc, String cxx) {
    assertThat(cell("OS=debian CC=" + cc).get("CXX")).contains(cxx);
    assertThat(cell("OS=debian CXX=mine CC=" + cc).get("CXX")).contains("mine");
  }

  /** Scripts hold ids, so these may never change. */
  @ParameterizedTest
  @CsvSource({
    "OS=debian OS_VER=12 CC=clang BUILD_RDMA_CORE=1, debian-12-clang-src",
    "N=6 OS=rockylinux OS_VER=8 CC=gcc-12 BUILD_RDMA_CORE=0, rockylinux-8-gcc12-pkg-n_6",
    "OS=ubuntu OS_VER=latest-with-rdma-core-45, ubuntu-latest-src-rdma45.0",
    "OS=debian BUILD_TYPE=Release, debian-build_type_release-8553877f"
  })
  void idsAreReadable(String line, String id) {
    assertThat(cell(line).id()).isEqualTo(id);
  }

  /** Few and alike, so that ids that could collide do. */
  @Provide
  Arbitrary<Map<String, String>> alike() {
    return Arbitraries.maps(
            Arbitraries.of("OS", "OS_VER", "CC", "A", "a", "A_B", "B"),
            Arbitraries.of(
                "b",
                "B",
                "b_1",
                "1",
                "1-b_1",
                "gcc",
                "gcc12",
                "gcc-12",
                "debian",
                "debian-1",
                "src",
                "a_1",
                "../",
                "é"))
        .ofMaxSize(3)
        .map(drawn -> CellLine.parse(CellLine.format(drawn)));
  }

  @Provide
  Arbitrary<List<Map<String, String>>> manyAlike() {
    return alike().list().ofSize(150);
  }

  @Provide
  Arbitrary<Map<String, String>> wild() {
    return Arbitraries.maps(
            Arbitraries.of("A", "b", "C_1"),
            Arbitraries.strings().withChars(" '\"\\$(),*\n\t=`“é.-/ab").ofMaxLength(120))
        .ofMaxSize(3);
  }

  @Property(seed = "4", tries = 40)
  void anIdSelectsExactlyItsCell(@ForAll("manyAlike") List<Map<String, String>> declared) {
    List<Cell> cells = declared.stream().map(FREE::cell).toList();
    for (Cell cell : cells.subList(0, 15)) {
      assertThat(
              Selection.narrow(
                  cells, cells, Selector.parse(cell.id(), null), AnyOf.ALWAYS, warning -> {}))
          .containsExactly(cell);
    }
    assertThat(cells.stream().map(Cell::id).distinct().count())
        .isEqualTo(cells.stream().map(Cell::declared).distinct().count());
  }

  @Property(seed = "5")
  void anIdIsASafeFileNameInAnyOrder(@ForAll("wild") Map<String, String> declared) {
    assertThat(FREE.cell(new TreeMap<>(declared)).id())
        .matches("[a-z0-9_][a-z0-9_.-]{0,99}")
        .isEqualTo(FREE.cell(new TreeMap<>(declared).descendingMap()).id());
  }

  @Property(seed = "6")
  void aLineGivesBackEveryByte(@ForAll("wild") Map<String, String> declared) {
    assertThat(CellLine.parse(CellLine.format(declared))).isEqualTo(declared);
  }
}
