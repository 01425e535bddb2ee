package dev.rdmatrix.run;

import dev.rdmatrix.config.ContainerSettings;
import dev.rdmatrix.config.Step;
import dev.rdmatrix.config.Template;
import dev.rdmatrix.image.Layout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Who runs a step's scripts, where, and with what.
 *
 * @param variables what is added to the image's environment
 * @param visible all that the scripts see, for filling in {@code ${VAR}}
 */
record Launch(int user, String folder, Map<String, String> variables, Map<String, String> visible) {
  static Launch of(
      Step step, Map<String, String> imageEnvironment, Map<String, String> cellVariables) {
    boolean root = step.user() == Step.User.ROOT;
    String name = root ? "root" : Layout.USER_NAME;
    Map<String, String> variables =
        new LinkedHashMap<>(
            Map.of("HOME", root ? "/root" : Layout.HOME, "USER", name, "LOGNAME", name));
    variables.putAll(cellVariables);
    Map<String, String> visible = new LinkedHashMap<>(imageEnvironment);
    visible.putAll(variables);
    step.env()
        .forEach(
            (key, template) -> {
              String value = template.fill(visible);
              variables.put(key, value);
              visible.put(key, value);
            });
    if (step.ssh()) {
      variables.put("PATH", Layout.pathWith(Layout.SSH_FOLDER, visible));
    }
    if (root && Layout.CCACHE_OBJECTS.equals(variables.get("CCACHE_DIR"))) {
      // Root's files in the cache would be in the ordinary user's way.
      variables.put("CCACHE_DISABLE", "1");
    }
    String folder =
        step.cwd()
            .map(cwd -> cwd.fill(visible))
            .map(cwd -> cwd.startsWith("/") ? cwd : Layout.SOURCE + "/" + cwd)
            .orElse(Layout.SOURCE);
    return new Launch(root ? Layout.ROOT : Layout.USER, folder, variables, visible);
  }

  /** In the form that dockerfiles/cell/environment.c takes. */
  Map<String, String> forOurPrograms(ContainerSettings settings) {
    Map<String, String> environment =
        new LinkedHashMap<>(Map.of("RDMATRIX_LIMITS", settings.softLimits()));
    variables.forEach((key, value) -> environment.put("RDMATRIX_SET_" + key, value));
    return environment;
  }

  List<String> paths(List<Template> templates) {
    return templates.stream().map(path -> path.fillPath(visible)).toList();
  }
}
