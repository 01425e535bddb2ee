package dev.rdmatrix.bundle;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.config.ContainerSettings;
import dev.rdmatrix.config.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What the caller lets a bundle have.
 *
 * @param keys those of {@code container} that may take effect
 * @param environment the caller's variables that it may see
 */
public record Grants(Set<Key> keys, Map<String, String> environment) {
  /** The settings that reach beyond a container. */
  public enum Key {
    MOUNTS,
    DEVICES,
    CAP_ADD,
    GPUS,
    IPC,
    SECURITY_OPT,
    ULIMITS;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** These bind only the container's own processes. */
  private static final Set<String> HARMLESS_LIMITS =
      Set.of("as", "core", "cpu", "data", "fsize", "nofile", "rss", "stack");

  /** {@code refused} is told of each key that loses something, and what it asked for. */
  ContainerSettings narrow(ContainerSettings asked, BiConsumer<Key, String> refused) {
    Map<String, ContainerSettings.Limit> limits = new LinkedHashMap<>(asked.ulimits());
    limits
        .keySet()
        .retainAll(
            kept(
                Key.ULIMITS,
                List.copyOf(limits.keySet()),
                HARMLESS_LIMITS::contains,
                name -> name,
                refused));
    return new ContainerSettings(
        asked.shmSize(),
        asked.memory(),
        kept(Key.DEVICES, asked.devices(), device -> false, device -> device, refused),
        kept(Key.CAP_ADD, asked.capabilities(), name -> false, name -> name, refused),
        kept(Key.MOUNTS, asked.mounts(), mount -> false, Template::text, refused),
        kept(Key.GPUS, asked.gpus().stream().toList(), gpus -> false, gpus -> gpus, refused)
            .stream()
            .findFirst(),
        kept(Key.IPC, asked.ipc().stream().toList(), "private"::equals, mode -> mode, refused)
            .stream()
            .findFirst(),
        kept(
            Key.SECURITY_OPT,
            asked.securityOptions(),
            option -> option.matches("no-new-privileges([=:]true)?"),
            option -> option.replaceFirst("(?s)=\\s*\\{.*", "=(a profile)"),
            refused),
        limits);
  }

  private <T> List<T> kept(
      Key key,
      List<T> asked,
      Predicate<T> harmless,
      Function<T, String> shown,
      BiConsumer<Key, String> refused) {
    if (keys.contains(key) || asked.stream().allMatch(harmless)) {
      return asked;
    }
    refused.accept(key, asked.stream().filter(harmless.negate()).map(shown).collect(joining(", ")));
    return asked.stream().filter(harmless).toList();
  }
}
