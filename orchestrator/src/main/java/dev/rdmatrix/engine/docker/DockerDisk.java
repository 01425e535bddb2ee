package dev.rdmatrix.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.InspectImageResponse;
import com.github.dockerjava.api.exception.ConflictException;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.PruneType;
import com.github.dockerjava.core.DockerClientImpl;
import com.github.dockerjava.transport.DockerHttpClient;
import dev.rdmatrix.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What an engine keeps on its disk: listing it, and removing it. */
record DockerDisk(DockerClient client, Calls calls, String apiVersion) {
  List<Engine.Stored> images() {
    return calls.within(
        Calls.SHORT,
        "list the images",
        () ->
            client.listImagesCmd().exec().stream()
                .flatMap(listed -> describe(listed).stream())
                .toList());
  }

  private Optional<Engine.Stored> describe(com.github.dockerjava.api.model.Image listed) {
    List<String> names =
        Stream.ofNullable(listed.getRepoTags())
            .flatMap(Stream::of)
            .filter(name -> !name.startsWith("<none>"))
            .sorted()
            .toList();
    if (names.isEmpty()) {
      return Optional.empty();
    }
    try {
      InspectImageResponse image = client.inspectImageCmd(listed.getId()).exec();
      return Optional.of(
          new Engine.Stored(
              listed.getId(),
              names,
              Objects.requireNonNullElse(image.getSize(), 0L),
              Instant.ofEpochSecond(listed.getCreated()),
              Objects.requireNonNullElse(
                  requireNonNull(image.getRootFS()).getLayers(), List.of())));
    } catch (NotFoundException removedMeanwhile) {
      return Optional.empty();
    }
  }

  boolean removeImage(String name) {
    return remove("the image " + name, () -> client.removeImageCmd(name).exec());
  }

  List<String> unnamedImages() {
    return calls.within(
        Calls.SHORT,
        "list the images",
        () ->
            client.listImagesCmd().withDanglingFilter(true).exec().stream()
                .map(image -> image.getId())
                .toList());
  }

  void removeUnnamedImages(String label) {
    calls.run(
        Calls.SHORT,
        "remove build stages",
        () -> client.pruneCmd(PruneType.IMAGES).withDangling(true).withLabelFilter(label).exec());
  }

  void createVolume(String name, Map<String, String> labels) {
    calls.run(
        Calls.SHORT,
        "create the volume " + name,
        () -> client.createVolumeCmd().withName(name).withLabels(labels).exec());
  }

  List<Engine.Stored> volumes(String label) {
    return calls.within(
        Calls.LONG,
        "measure the volumes",
        () -> {
          Map<String, Long> sizes = new HashMap<>();
          get("/system/df?type=volume")
              .path("Volumes")
              .forEach(
                  volume ->
                      sizes.put(
                          volume.path("Name").asText(),
                          Math.max(0, volume.at("/UsageData/Size").asLong())));
          // Podman's figures come without labels and dates.
          return get("/volumes")
              .path("Volumes")
              .valueStream()
              .filter(volume -> volume.path("Labels").has(label))
              .map(
                  volume -> {
                    String name = volume.path("Name").asText();
                    return new Engine.Stored(
                        name,
                        List.of(name),
                        sizes.getOrDefault(name, 0L),
                        OffsetDateTime.parse(volume.path("CreatedAt").asText()).toInstant(),
                        List.of());
                  })
              .toList();
        });
  }

  boolean removeVolume(String name) {
    return remove("the volume " + name, () -> client.removeVolumeCmd(name).exec());
  }

  private boolean remove(String what, Runnable removal) {
    return calls.within(
        Calls.SHORT,
        "remove " + what,
        () -> {
          try {
            removal.run();
            return true;
          } catch (NotFoundException e) {
            return true;
          } catch (ConflictException e) {
            return false;
          }
        });
  }

  /** For what docker-java has no call, or no field. */
  private JsonNode get(String path) {
    var request =
        DockerHttpClient.Request.builder()
            .method(DockerHttpClient.Request.Method.GET)
            .path("/v" + apiVersion + path)
            .build();
    try (DockerHttpClient.Response response =
        ((DockerClientImpl) client).getHttpClient().execute(request)) {
      String body = new String(response.getBody().readAllBytes(), UTF_8);
      if (response.getStatusCode() != HttpURLConnection.HTTP_OK) {
        throw new DockerException(body, response.getStatusCode());
      }
      return new ObjectMapper().readTree(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
