package dev.rdmatrix.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A piece of markup. Text gets in only by being escaped, and an address only as a path below the
 * page or a place in it, so neither can be forgotten.
 */
final class Html {
  static final Html NONE = new Html("");

  /** An attribute, given among an element's children. */
  static final class Attribute {
    private final String markup;

    private Attribute(String name, String value) {
      markup = " " + name + "=\"" + escape(value) + "\"";
    }
  }

  private final String markup;

  private Html(String markup) {
    this.markup = markup;
  }

  /**
   * An element. {@code tag} is our own text: a name, and perhaps classes, as in "p.note.warn". A
   * child is markup, an attribute, a stream, list or optional of children, null for nothing, or
   * else text.
   */
  static Html el(String tag, @Nullable Object... children) {
    List<String> parts = List.of(tag.split("\\.", -1));
    String name = parts.get(0);
    var start = new StringBuilder("<" + name);
    if (parts.size() > 1) {
      start.append(attr("class", String.join(" ", parts.subList(1, parts.size()))).markup);
    }
    var body = new StringBuilder();
    add(Arrays.asList(children), start, body);
    boolean empty = name.equals("meta") || name.equals("input");
    return new Html(start + ">" + (empty ? "" : body + "</" + name + ">"));
  }

  /** Siblings. */
  static Html all(@Nullable Object... children) {
    var body = new StringBuilder();
    add(Arrays.asList(children), new StringBuilder(), body);
    return new Html(body.toString());
  }

  private static void add(@Nullable Object child, StringBuilder start, StringBuilder body) {
    if (child instanceof Html html) {
      body.append(html.markup);
    } else if (child instanceof Attribute attribute) {
      start.append(attribute.markup);
    } else if (child instanceof Collection<?> many) {
      many.forEach(one -> add(one, start, body));
    } else if (child instanceof Stream<?> many) {
      many.forEachOrdered(one -> add(one, start, body));
    } else if (child instanceof Optional<?> maybe) {
      add(maybe.orElse(null), start, body);
    } else if (child != null) {
      body.append(escape(child.toString()));
    }
  }

  static Attribute attr(String name, Object value) {
    if (name.matches("href|src|style|on.*")) {
      throw new IllegalArgumentException("escaping does not make " + name + " safe");
    }
    return new Attribute(name, value.toString());
  }

  static Attribute toFile(String relativePath) {
    return new Attribute("href", "./" + encode(relativePath).replace("%2F", "/"));
  }

  static Attribute toAnchor(String id) {
    return new Attribute("href", "#" + encode(id));
  }

  /** A style or script element around one of our own files. */
  static Html embed(String tag, Asset asset) {
    return new Html("<" + tag + ">" + asset.text() + "</" + tag + ">");
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static String escape(String text) {
    var safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      switch (letter) {
        case '&' -> safe.append("&amp;");
        case '<' -> safe.append("&lt;");
        case '>' -> safe.append("&gt;");
        case '"' -> safe.append("&quot;");
        case '\n', '\t' -> safe.append(letter);
        default -> safe.append(Character.isISOControl(letter) ? ' ' : letter);
      }
    }
    return safe.toString();
  }

  @Override
  public String toString() {
    return markup;
  }
}
