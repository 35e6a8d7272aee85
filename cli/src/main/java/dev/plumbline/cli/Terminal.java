package dev.plumbline.cli;

import java.io.OutputStream;

/** A command's output streams. {@code interactive} is true if stderr is a terminal. */
record Terminal(OutputStream out, OutputStream err, boolean interactive) {}
