package dev.plumbline.config;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The program that serves a model. */
public enum ServerType {
  VLLM("vllm"),
  LLAMA_CPP("llama.cpp"),
  /** Any OpenAI-compatible server, started by the run file's own command. */
  COMMAND("command");

  public static final Shape<ServerType> SHAPE = Shapes.choice(values());

  private final String word;

  ServerType(String word) {
    this.word = word;
  }

  @Override
  public String toString() {
    return word;
  }
}
