package dev.plumbline.cli;

import java.io.InputStream;
import java.io.OutputStream;

/** A command's output streams. {@code interactive} is true if stderr is a terminal. */
record Terminal(InputStream in, OutputStream out, OutputStream err, boolean interactive) {
  /** Without input. */
  Terminal(OutputStream out, OutputStream err, boolean interactive) {
    this(InputStream.nullInputStream(), out, err, interactive);
  }
}
