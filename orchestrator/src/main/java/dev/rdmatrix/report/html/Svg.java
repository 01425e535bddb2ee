package dev.rdmatrix.report.html;

import static dev.rdmatrix.report.html.Html.attr;
import static dev.rdmatrix.report.html.Html.el;

import java.util.stream.DoubleStream;

/** Shapes. The style sheet paints them by class, since the policy forbids inline styles. */
final class Svg {
  private Svg() {}

  static Html picture(int width, double height, String description, Object content) {
    return el(
        "svg",
        attr("viewBox", "0 0 " + width + " " + number(height)),
        attr("role", "img"),
        attr("aria-label", description),
        content);
  }

  static Html box(String css, double x, double y, double width, double height, String title) {
    return el(
        "rect." + css,
        attr("x", number(x)),
        attr("y", number(y)),
        attr("width", number(Math.max(1, width))),
        attr("height", number(height)),
        el("title", title));
  }

  /** {@code css} is start, middle or end, and perhaps more classes. */
  static Html text(String css, double x, double y, String text) {
    return el("text." + css, attr("x", number(x)), attr("y", number(y)), text);
  }

  static Html rule(double x1, double y1, double x2, double y2) {
    return el("polyline.rule", attr("points", point(x1, y1) + " " + point(x2, y2)));
  }

  static String point(double x, double y) {
    return number(x) + "," + number(y);
  }

  static String number(double value) {
    return Double.toString(Math.round(value * 10) / 10.0);
  }

  /** A round distance between marks that gives an axis from zero at most five of them. */
  static double tick(double most) {
    double power = Math.pow(10, Math.floor(Math.log10(most / 5)));
    return DoubleStream.of(1, 2, 5)
        .map(factor -> factor * power)
        .filter(tick -> most / tick <= 5)
        .findFirst()
        .orElse(10 * power);
  }
}
