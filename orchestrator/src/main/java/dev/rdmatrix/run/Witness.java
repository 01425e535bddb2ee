package dev.rdmatrix.run;

import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.rdma.Access;
import dev.rdmatrix.rdma.Guest;
import java.util.Optional;

/** Sees what a cell really has before its steps run, and may refuse that with a problem. */
public interface Witness {
  Witness NONE = new Witness() {};

  default void image(CellImage image) {}

  default void device(Access access, Optional<Guest> guest) {}
}
