package dev.rdmatrix.run;

import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.problem.Problem;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what a step wrote to {@code RDMATRIX_ENV}: KEY=VALUE lines, and KEY<<END blocks. */
final class HandedOn {
  private static final Pattern LINE = Pattern.compile("(?s)([^=<]+)(=|<<)(.*)");

  private HandedOn() {}

  /** A problem here is the fault of the step. {@code options} names those of the file. */
  static Map<String, String> parse(String text, List<String> options) {
    Map<String, String> variables = new LinkedHashMap<>();
    Iterator<String> lines = List.of(text.split("\n", -1)).iterator();
    while (lines.hasNext()) {
      String line = lines.next();
      Matcher parts = LINE.matcher(line);
      if (parts.matches()) {
        String name = parts.group(1);
        String value =
            parts.group(2).equals("=") ? parts.group(3) : block(lines, name, parts.group(3));
        Variables.checkStepName(name);
        if (options.contains(name)) {
          throw Problem.usage(name + " is an option, and was decided before the steps")
              .withHint("give your variable another name, or the option a \"needs\"");
        }
        Variables.checkText("the value of " + name, value);
        variables.put(name, value);
      } else if (!line.isBlank()) {
        throw Problem.usage("the line \"" + line + "\" is not KEY=VALUE")
            .withHint("for a value of several lines, write KEY<<END, the lines, and END");
      }
    }
    return variables;
  }

  private static String block(Iterator<String> lines, String name, String end) {
    List<String> body = new ArrayList<>();
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.equals(end)) {
        return String.join("\n", body);
      }
      body.add(line);
    }
    throw Problem.usage("the value of " + name + " never ends")
        .withHint("close it with a line that is " + end);
  }
}
