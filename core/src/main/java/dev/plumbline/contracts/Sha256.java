package dev.plumbline.contracts;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Characters;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A SHA-256 digest, as 64 hex digits in lower case. */
public record Sha256(String hex) {
  private static final Format FORMAT =
      Format.of("a SHA-256 digest: 64 hex digits in lower case", "0".repeat(64))
          .matching(
              "[0-9a-f]{64}", text -> text.length() == 64 && Characters.areDigits(text, 0, 16));
  public static final Shape<Sha256> SHAPE = FORMAT.as(Sha256::new, Sha256::hex);

  public Sha256 {
    FORMAT.require(hex);
  }

  public static Sha256 of(byte[] bytes) {
    MessageDigest digest = newDigest();
    digest.update(bytes);
    return of(digest);
  }

  public static Sha256 of(Canonical form, Node value) {
    MessageDigest digest = newDigest();
    form.write(value, digest::update);
    return of(digest);
  }

  /** Finishes a digest from {@link #newDigest}. */
  public static Sha256 of(MessageDigest digest) {
    return new Sha256(HexFormat.of().formatHex(digest.digest()));
  }

  public static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException("every Java platform has SHA-256", impossible);
    }
  }

  @Override
  public String toString() {
    return hex;
  }
}
