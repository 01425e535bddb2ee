package dev.rdmatrix.report;

import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.results.Status;
import dev.rdmatrix.results.StepRecord;
import dev.rdmatrix.results.StoredJson;
import dev.rdmatrix.results.TestRecord;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/** Writes junit.xml: a suite for each cell, with a case for each step and for each test. */
public final class JUnitReport implements ReportFile {
  private static final Pattern NOT_IN_XML =
      Pattern.compile("[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]");

  /** {@code element} is failure, error or skipped, and empty for a pass. */
  private record Case(
      String group,
      String name,
      @Nullable Double seconds,
      String element,
      @Nullable String message,
      String text) {}

  private final RunFolder folder;

  public JUnitReport(RunFolder folder) {
    this.folder = folder;
  }

  @Override
  public void write(RunRecord run) {
    Map<String, List<Case>> suites = new LinkedHashMap<>();
    run.cells().forEach(cell -> suites.put(cell.id(), cases(cell, run)));
    RunRecord.Cover cover = run.cover();
    if (cover != null) {
      String unmet = cover.judged() ? "failure" : "skipped";
      suites.put(
          "(cover)",
          cover.rules().stream()
              .map(
                  rule ->
                      new Case(
                          "cover",
                          rule.name(),
                          null,
                          rule.met() ? "" : unmet,
                          "not tested both on and off",
                          ""))
              .toList());
    }
    var text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      open(xml, "testsuites", run.name(), suites.values().stream().flatMap(List::stream).toList());
      for (Map.Entry<String, List<Case>> suite : suites.entrySet()) {
        open(xml, "testsuite", suite.getKey(), suite.getValue());
        for (Case test : suite.getValue()) {
          writeCase(xml, test);
        }
        xml.writeEndElement();
      }
      xml.writeEndDocument();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    StoredJson.writeText(folder.junit(), text + "\n");
  }

  private List<Case> cases(CellRecord cell, RunRecord run) {
    List<Case> cases = new ArrayList<>();
    for (StepRecord step : cell.stepsOrNone()) {
      String tail =
          step.status().isBad() && step.log() != null
              ? String.join("\n", new RunFiles(folder).tail(step.log()))
              : "";
      cases.add(
          new Case(
              cell.id(),
              step.name(),
              step.seconds(),
              element(step.status(), cell),
              step.reason(),
              tail));
      step.testsOrNone()
          .forEach(test -> cases.add(caseOf(test, cell.id() + "." + step.name(), cell)));
    }
    // As for an image that could not be built, or a cell that never started.
    if (!cell.status().isPass()
        && cell.stepsOrNone().stream().noneMatch(step -> step.status().isBad())) {
      cases.add(
          new Case(
              cell.id(),
              "(cell)",
              cell.seconds(),
              element(cell.status(), cell),
              cell.reason(),
              cell.status() == Status.NOT_RUN ? Objects.toString(run.reason(), "") : ""));
    }
    return cases;
  }

  private static Case caseOf(TestRecord test, String group, CellRecord cell) {
    String element =
        switch (test.status()) {
          case PASSED -> "";
          case FAILED -> element(Status.FAILED, cell);
          case SKIPPED, KNOWN -> "skipped";
        };
    String message =
        (test.status() == TestRecord.Result.KNOWN ? "known failure: " : "")
            + Objects.toString(test.message(), "");
    return new Case(
        group,
        test.fullName(),
        test.seconds(),
        element,
        message,
        Objects.toString(test.output(), "")
            + side("server", test.server())
            + side("client", test.client()));
  }

  private static String side(String name, TestRecord.@Nullable Part part) {
    return part == null
        ? ""
        : name
            + ": "
            + Objects.toString(part.command(), "")
            + "\n"
            + Objects.toString(part.output(), "");
  }

  private static String element(Status status, CellRecord cell) {
    return switch (status) {
      case PASSED, FLAKY -> "";
      case SKIPPED -> "skipped";
      case FAILED, TIMEOUT -> cell.excused() ? "skipped" : "failure";
      case ERROR, CANCELLED, NOT_RUN -> "error";
    };
  }

  private static void open(XMLStreamWriter xml, String element, String name, List<Case> cases)
      throws XMLStreamException {
    Function<String, String> count =
        kind -> Long.toString(cases.stream().filter(test -> test.element.equals(kind)).count());
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", safe(name));
    xml.writeAttribute("tests", Integer.toString(cases.size()));
    xml.writeAttribute("failures", count.apply("failure"));
    xml.writeAttribute("errors", count.apply("error"));
    xml.writeAttribute("skipped", count.apply("skipped"));
  }

  private static void writeCase(XMLStreamWriter xml, Case test) throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", safe(test.group));
    xml.writeAttribute("name", safe(test.name));
    xml.writeAttribute(
        "time", String.format(Locale.ROOT, "%.3f", Objects.requireNonNullElse(test.seconds, 0.0)));
    if (!test.element.isEmpty()) {
      xml.writeStartElement(test.element);
      xml.writeAttribute("message", safe(Objects.toString(test.message, "")));
      xml.writeCharacters(safe(test.text));
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static String safe(String text) {
    return NOT_IN_XML.matcher(text).replaceAll("?");
  }
}
