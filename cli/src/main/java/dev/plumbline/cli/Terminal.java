package dev.plumbline.cli;

import java.io.OutputStream;

/** Where a command's output goes; {@code interactive} says whether a person is watching stderr. */
record Terminal(OutputStream out, OutputStream err, boolean interactive) {}
