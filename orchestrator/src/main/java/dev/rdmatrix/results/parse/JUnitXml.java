package dev.rdmatrix.results.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.results.TestRecord;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads JUnit XML as ctest, pytest, gtest and cmocka write it, from a file or from amid a log. */
public final class JUnitXml {
  private static final long LARGEST = 16 << 20;
  private static final int DEEPEST = 100;

  /** ctest counts these as failures, yet writes them as skipped. */
  private static final Pattern NOT_A_SKIP =
      Pattern.compile(
          "Unable to find executable|Required Files Missing|Fixture dependency failed|Missing Configuration");

  private static final Pattern NOT_CONTENT =
      Pattern.compile("<\\?xml[^<>]*\\?>|\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}&&[^\\t\\n\\r]]");

  private final XMLStreamReader xml;
  private final Parsed parsed;

  private JUnitXml(XMLStreamReader xml, Parsed parsed) {
    this.xml = xml;
    this.parsed = parsed;
  }

  /** {@code name} is what messages call the file. */
  public static void read(Path file, String name, Parsed parsed) {
    try {
      if (Files.size(file) > LARGEST) {
        parsed.refuse(name + " is larger than 16 MiB");
      } else {
        read(new String(Files.readAllBytes(file), UTF_8), name, parsed);
      }
    } catch (IOException e) {
      throw Problem.io("read " + file, e);
    }
  }

  static void read(String text, String name, Parsed parsed) {
    int start = text.indexOf("<testsuite");
    if (start < 0) {
      parsed.foundNothing = true;
      parsed.flaw(name + " holds no JUnit XML");
      return;
    }
    // Up to the last closing tag, unless something was opened after that.
    int closing = text.lastIndexOf("</testsuite");
    int end = closing > text.lastIndexOf("<testsuite") ? text.indexOf('>', closing) + 1 : 0;
    String body =
        Parsed.TIME.matcher(text.substring(start, end > 0 ? end : text.length())).replaceAll("");
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty("jdk.xml.maxElementDepth", DEEPEST);
    try {
      // cmocka writes one document for each group, one after the other.
      new JUnitXml(
              factory.createXMLStreamReader(
                  new StringReader("<all>" + NOT_CONTENT.matcher(body).replaceAll("") + "</all>")),
              parsed)
          .suites(name);
    } catch (XMLStreamException e) {
      parsed.flaw(name + " is cut off, or is not valid XML");
    }
  }

  private void suites(String name) throws XMLStreamException {
    record Suite(String name, boolean saysFailed, int firstTest) {}
    Deque<Suite> open = new ArrayDeque<>();
    while (xml.hasNext()) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT && xml.getLocalName().equals("testsuite")) {
        open.push(
            new Suite(
                attribute("name"),
                (attribute("failures") + attribute("errors")).matches(".*[1-9].*"),
                parsed.tests.size()));
      } else if (event == XMLStreamConstants.START_ELEMENT
          && xml.getLocalName().equals("testcase")) {
        parsed.add(test(open.isEmpty() ? "" : open.peek().name));
      } else if (event == XMLStreamConstants.END_ELEMENT
          && xml.getLocalName().equals("testsuite")) {
        Suite suite = open.pop();
        // As when a group's set-up fails.
        if (suite.saysFailed
            && parsed.tests.subList(suite.firstTest, parsed.tests.size()).stream()
                .noneMatch(test -> test.status() == TestRecord.Result.FAILED)) {
          parsed.flaw("in " + name + ", the suite " + suite.name + " failed outside its tests");
        }
      }
    }
  }

  private TestRecord test(String suiteName) throws XMLStreamException {
    String name = attribute("name");
    String suite = attribute("classname").isEmpty() ? suiteName : attribute("classname");
    Double seconds =
        attribute("time").matches("\\d{1,12}(\\.\\d*)?(e-?\\d)?")
            ? Double.valueOf(attribute("time"))
            : null;
    boolean failed = attribute("status").equals("fail");
    boolean skipped = attribute("status").matches("notrun|disabled");
    String message = "";
    var output = new StringBuilder();
    for (int depth = 1; depth > 0; ) {
      int event = xml.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        depth++;
        boolean skip = xml.getLocalName().equals("skipped");
        failed |=
            xml.getLocalName().matches("failure|error")
                || (skip && NOT_A_SKIP.matcher(attribute("message")).lookingAt());
        skipped |= skip;
        message = message.isEmpty() ? attribute("message").strip() : message;
      } else if (event == XMLStreamConstants.END_ELEMENT) {
        depth--;
      } else if (xml.hasText() && !(xml.isWhiteSpace() && depth == 1)) {
        TestRecord.keep(output, xml.getText());
      }
    }
    TestRecord.Result result =
        failed
            ? TestRecord.Result.FAILED
            : skipped ? TestRecord.Result.SKIPPED : TestRecord.Result.PASSED;
    String printed = output.toString().strip();
    return new TestRecord(
        name,
        suite.isEmpty() || suite.equals(name) ? null : suite,
        result,
        seconds,
        message.isEmpty() ? null : message,
        result == TestRecord.Result.PASSED || printed.isEmpty() ? null : printed,
        null,
        null);
  }

  private String attribute(String name) {
    return Objects.toString(xml.getAttributeValue(null, name), "");
  }
}
