package dev.plumbline.state;

import dev.plumbline.contracts.Sha256;
import java.util.List;

/** What was found where a data file should be. {@code name} is what diagnostics call it. */
public sealed interface FileFacts {
  String name();

  /** {@code reason} completes "the file cannot be used: ...". */
  record Unusable(String name, String reason) implements FileFacts {}

  /** A regular file. */
  sealed interface Sized extends FileFacts {
    long size();
  }

  /** A file that was not read, because its size already shows that it is the wrong file. */
  record Unread(String name, long size) implements Sized {}

  /** A file that was read completely. */
  record Regular(String name, long size, Sha256 sha256, Footer footer) implements Sized {}

  /** What the end of a file says about its rows. No page is decoded. */
  sealed interface Footer {}

  /** {@code reason} completes "it has no readable Parquet footer: ...". */
  record NoFooter(String reason) implements Footer {}

  /** {@code schema} has a text description of each field of the schema tree, in order. */
  record Parquet(long rows, List<String> schema) implements Footer {}
}
