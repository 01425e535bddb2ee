package dev.rdmatrix.matrix;

import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Turns declared variables into a cell, with a matrix file's defaults.
 *
 * @param env tidied values for whatever a cell leaves out
 * @param base tells where the image starts from, given the overrides that pick a cell
 */
public record CellRules(
    Map<String, String> env,
    List<Defaults> overrides,
    Function<List<Integer>, Base> base,
    Consumer<Warning> warnings) {
  /** Where a cell's image starts from. */
  public enum Base {
    DISTRO,
    OWN_IMAGE,
    OWN_DOCKERFILE
  }

  /** More defaults, for the cells that a selector picks. */
  public record Defaults(AnyOf choice, Map<String, String> env) {}

  /** With no overrides. */
  public CellRules(Map<String, String> env, Base base) {
    this(env, List.of(), picked -> base, warning -> {});
  }

  public Cell cell(Map<String, String> tidied) {
    Cell plain = beforeOverrides(tidied);
    List<Integer> picked =
        IntStream.range(0, overrides.size())
            .filter(index -> overrides.get(index).choice.picks(plain, warnings))
            .boxed()
            .toList();
    Cell cell = build(tidied, picked);
    Set<String> writtenNames = written(tidied, picked).keySet();
    if (base.apply(picked) == Base.DISTRO) {
      checkDistro(cell.variables(), cell.declared());
      CellLint.checkNames(writtenNames, warnings);
    }
    CellLint.checkRelease(tidied, writtenNames, warnings);
    return cell;
  }

  /** The cell as the overrides see it, so that none depends on another. */
  public Cell beforeOverrides(Map<String, String> tidied) {
    return build(tidied, List.of());
  }

  private Cell build(Map<String, String> tidied, List<Integer> picked) {
    Base kind = base.apply(picked);
    Map<String, String> declared = spelledOut(tidied, kind);
    Map<String, String> variables = written(tidied, picked);
    Variables.checkCount(variables.size());

    variables.putIfAbsent(Variables.BUILD_RDMA_CORE, "0");
    if ("1".equals(variables.get(Variables.BUILD_RDMA_CORE))) {
      variables.putIfAbsent(Variables.RDMA_CORE_VER, Variables.DEFAULT_RDMA_CORE);
    } else {
      variables.remove(Variables.RDMA_CORE_VER);
      declared.remove(Variables.RDMA_CORE_VER);
    }
    String cc = variables.computeIfAbsent(Variables.CC, name -> CCompiler.DEFAULT);
    CCompiler.cxxFor(cc).ifPresent(cxx -> variables.putIfAbsent(Variables.CXX, cxx));
    if (kind == Base.DISTRO) {
      Distro.named(variables.getOrDefault(Variables.OS, ""))
          .ifPresent(distro -> variables.putIfAbsent(Variables.OS_VER, distro.defaultVersion()));
    }
    return new Cell(
        CellId.of(declared, kind),
        Collections.unmodifiableMap(declared),
        Collections.unmodifiableMap(variables),
        picked);
  }

  private Map<String, String> written(Map<String, String> tidied, List<Integer> picked) {
    Base kind = base.apply(picked);
    Map<String, String> variables = spelledOut(env, kind);
    picked.forEach(index -> variables.putAll(spelledOut(overrides.get(index).env, kind)));
    variables.putAll(spelledOut(tidied, kind));
    return variables;
  }

  private static Map<String, String> spelledOut(Map<String, String> given, Base kind) {
    return kind == Base.OWN_DOCKERFILE ? new LinkedHashMap<>(given) : Shorthand.expand(given);
  }

  private static void checkDistro(Map<String, String> variables, Map<String, String> declared) {
    String os = variables.get(Variables.OS);
    if (os == null) {
      throw Problem.usage("this cell has no OS: " + CellLine.format(declared))
          .withHint(
              "set OS (in capitals) in the cell or in \"env\", or name an image with image.base; OS takes "
                  + NearName.list(Distro.words()));
    }
    Distro distro =
        Distro.named(os)
            .orElseThrow(
                () ->
                    Problem.usage("unknown OS \"" + os + "\"")
                        .withHint(
                            NearName.hint(
                                os, Distro.words(), "use image.base for other images; OS takes")));
    String version = variables.getOrDefault(Variables.OS_VER, "");
    if (!version.matches("\\w[\\w.-]{0,127}")) {
      throw Problem.usage("OS_VER \"" + version + "\" is not an image tag")
          .withHint("use a tag of the " + os + " image, such as " + distro.defaultVersion());
    }
  }
}
