package dev.rdmatrix.matrix;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The distros that {@code OS} can name. */
public enum Distro {
  DEBIAN("debian", "debian:", "13", "debian"),
  UBUNTU("ubuntu", "ubuntu:", "24.04", "ubuntu"),
  FEDORA("fedora", "fedora:", "44", "fedora"),
  ROCKY("rockylinux", "rockylinux/rockylinux:", "9", "rocky"),
  ALMA("almalinux", "almalinux:", "9", "almalinux"),
  LEAP("opensuse-leap", "opensuse/leap:", "16.0", "opensuse-leap"),
  CENTOS_STREAM("centos-stream", "quay.io/centos/centos:stream", "10", "centos"),
  AMAZON("amazonlinux", "amazonlinux:", "2023", "amzn"),
  TUMBLEWEED("opensuse-tumbleweed", "opensuse/tumbleweed:", "latest", "opensuse-tumbleweed");

  private final String word;
  private final String imagePrefix;
  private final String defaultVersion;
  private final String osReleaseId;

  Distro(String word, String imagePrefix, String defaultVersion, String osReleaseId) {
    this.word = word;
    this.imagePrefix = imagePrefix;
    this.defaultVersion = defaultVersion;
    this.osReleaseId = osReleaseId;
  }

  public static Optional<Distro> named(String word) {
    return Stream.of(values()).filter(distro -> distro.word.equals(word)).findFirst();
  }

  static List<String> words() {
    return Stream.of(values()).map(distro -> distro.word).toList();
  }

  public String image(String version) {
    return imagePrefix + version;
  }

  /**
   * With an image of the user's, a later distro's name is an ordinary word in a cell's id, as it
   * was in the first release. Stored runs depend on that.
   */
  boolean isInFirstRelease() {
    return compareTo(LEAP) <= 0;
  }

  String defaultVersion() {
    return defaultVersion;
  }

  /** The {@code ID} in this distro's /etc/os-release. */
  public String osReleaseId() {
    return osReleaseId;
  }
}
