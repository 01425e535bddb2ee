package dev.rdmatrix.source;

import java.io.InputStream;

/** A tree packed once into a scratch file, which many threads can then read. */
public final class Packed implements AutoCloseable {
  private final Scratch scratch = new Scratch();
  private final Scratch.Piece tar;
  private String digest = "";

  private Packed(Tree tree, String prefix, int owner) {
    try {
      tar = scratch.append(out -> digest = tree.pack(out, prefix, owner));
    } catch (RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  /** For a build's context. */
  public static Packed of(Tree tree) {
    return of(tree, "", 0);
  }

  public static Packed of(Tree tree, String prefix, int owner) {
    return new Packed(tree, prefix, owner);
  }

  public String digest() {
    return digest;
  }

  public InputStream open() {
    return tar.open();
  }

  @Override
  public void close() {
    scratch.close();
  }
}
