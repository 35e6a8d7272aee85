package dev.plumbline.config;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.stream.Stream;

/** The program that serves a model. */
public enum ServerType {
  VLLM("vllm"),
  LLAMA_CPP("llama.cpp"),
  /** Any OpenAI-compatible server, started by the run file's own command. */
  COMMAND("command"),
  /** Servers that someone else has started. */
  EXTERNAL("external");

  public static final Shape<ServerType> SHAPE = Shapes.choice(values());

  /** The types that a job can start, and so an image can hold. */
  public static ServerType[] startable() {
    return Stream.of(values()).filter(type -> type != EXTERNAL).toArray(ServerType[]::new);
  }

  private final String word;

  ServerType(String word) {
    this.word = word;
  }

  @Override
  public String toString() {
    return word;
  }
}
