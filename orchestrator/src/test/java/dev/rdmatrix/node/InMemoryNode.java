package dev.rdmatrix.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.rdmatrix.concurrent.Threads;
import dev.rdmatrix.engine.CapturedOutput;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.CellImageLayout;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceCapabilities;
import dev.rdmatrix.rdma.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A node that answers for the supervisor. A script's text names what it does. */
public final class InMemoryNode implements Node {
  /**
   * What a script prints, what it writes to RDMATRIX_ENV, and how it ends, such as "exit 0". Other
   * lines of the supervisor's can come first, each with "; " after it. A server or a daemon that
   * ends with "stopped" waits for that, and "off" is the crash of the node.
   */
  public record Reply(String output, String exported, String ending) {
    public static Reply exit(int code) {
      return new Reply("", "", "exit " + code);
    }
  }

  /** A script that was run, with the variables that it was given. */
  public record Call(String script, Map<String, String> variables) {}

  public String name = "node1";
  public final List<Call> calls = new CopyOnWriteArrayList<>();
  public Function<Call, Reply> behaviour = call -> Reply.exit(call.script.equals("false") ? 1 : 0);
  public Optional<Endpoint> endpoint = Optional.empty();
  public Optional<Packets> packets = Optional.empty();
  public Optional<String> kernelLog = Optional.empty();
  public Optional<Duration> processorWait = Optional.empty();
  public Optional<DeviceCapabilities> capabilities = Optional.empty();

  /** The source's files, which patterns match by their whole names. */
  public final Map<String, String> files = new ConcurrentHashMap<>();

  public Optional<String> cutOff = Optional.empty();
  public Optional<Problem> copyFault = Optional.empty();
  public Optional<Problem> returnFault = Optional.empty();

  private final CompletableFuture<Boolean> stopAsked = new CompletableFuture<>();
  private Map<String, String> noted = Map.of();
  private List<String> staged = List.of();

  @Override
  public CapturedOutput capture(Container.Command command) {
    List<String> words = command.arguments();
    int script = words.indexOf(CellImageLayout.file("stage-files.sh"));
    if (script >= 0) {
      return CapturedOutput.of(
          output ->
              output
                  .stdout()
                  .accept(
                      stage(words.get(script + 1), words.subList(script + 4, words.size()))
                          .getBytes(UTF_8)));
    }
    if (words.contains(CellImageLayout.program("supervise"))) {
      stopAsked.complete(true);
    }
    return CapturedOutput.of(output -> output.stdout().accept("done\n".getBytes(UTF_8)));
  }

  private String stage(String which, List<String> patterns) {
    if (which.equals("note")) {
      noted = Map.copyOf(files);
    }
    staged =
        patterns.stream()
            .filter(name -> files.containsKey(name) && !files.get(name).equals(noted.get(name)))
            .toList();
    return patterns.stream()
            .filter(name -> !staged.contains(name))
            .map(name -> "missing" + patterns.indexOf(name) + "=1\n")
            .collect(joining())
        + cutOff.map(name -> "cut=" + name + "\n").orElse("")
        + "bytes=0\ndone\n";
  }

  @Override
  public void returnFiles() {
    if (returnFault.isPresent()) {
      throw returnFault.get();
    }
  }

  @Override
  public Usage run(Container.Command command, Container.Output output) {
    Map<String, String> variables = new TreeMap<>();
    command
        .environment()
        .forEach((name, value) -> variables.put(name.replace("RDMATRIX_SET_", ""), value));
    var call = new Call(variables.get("RDMATRIX_SCRIPT"), variables);
    calls.add(call);
    output.stderr().accept("started\n".getBytes(UTF_8));
    Reply reply = behaviour.apply(call);
    byte[] printed = reply.output.getBytes(UTF_8);
    output.stdout().accept(printed);
    List<String> lines = new ArrayList<>(List.of(reply.ending.split("; ", -1)));
    String ending = lines.remove(lines.size() - 1);
    if (ending.startsWith("stopped") && !command.arguments().contains("script")) {
      Threads.await(stopAsked);
    }
    if (!ending.equals("off")) {
      lines.add("env " + HexFormat.of().formatHex(reply.exported.getBytes(UTF_8)));
      lines.add("end " + ending + " " + printed.length);
    }
    lines.forEach(line -> output.stderr().accept((line + "\n").getBytes(UTF_8)));
    return new Usage(packets, Optional.empty(), kernelLog, processorWait, ending.equals("off"));
  }

  public List<String> scripts() {
    return calls.stream().map(Call::script).toList();
  }

  @Override
  public void converse(Container.Command command, InputStream input, Container.Output output) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <T> T copyOut(String path, Function<InputStream, T> reader) {
    if (copyFault.isPresent()) {
      throw copyFault.get();
    }
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      for (String name : staged) {
        byte[] content = files.get(name).getBytes(UTF_8);
        var entry = new TarArchiveEntry("staged/" + name);
        entry.setSize(content.length);
        tar.putArchiveEntry(entry);
        tar.write(content);
        tar.closeArchiveEntry();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return reader.apply(new ByteArrayInputStream(bytes.toByteArray()));
  }

  @Override
  public Optional<Endpoint> endpoint() {
    return endpoint;
  }

  @Override
  public Optional<DeviceCapabilities> capabilities() {
    return capabilities;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Optional<String> emulation() {
    return kernelLog.map(own -> "Soft-RoCE guest");
  }

  @Override
  public Optional<String> ending() {
    return Optional.empty();
  }
}
