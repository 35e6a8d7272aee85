package dev.plumbline.cli;

import dev.plumbline.cli.render.ImageSummary;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.ImageRegistry;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.runner.locking.images.ImageSource;
import dev.plumbline.runner.locking.images.Images;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** {@code plumb image}. */
final class ImageCommands {
  private ImageCommands() {}

  static final class Add implements Command {
    private final Syntax syntax =
        new Syntax(
            "Register an image file, or import an OCI image.",
            "The image is started once, to find its server, unless --server names the server.");
    private final Supplier<String> source =
        syntax.parameter(
            "SOURCE",
            text -> text,
            "A .sqsh or .sif file, or a reference such as vllm/vllm-openai:v0.22.0.");
    private final Supplier<Optional<Identifier>> name =
        syntax.option("--name", "NAME", Syntax::identifier, "Default: from SOURCE.");
    private final BooleanSupplier replace =
        syntax.flag("--replace", "Reuse the name if another image already has it.");
    private final Supplier<Optional<ServerType>> server =
        syntax.option(
            "--server",
            "TYPE",
            Syntax.choice(ServerType.startable()),
            Words.or(List.of(ServerType.startable())) + ".");
    private final Supplier<Optional<String>> version =
        syntax.option(
            "--server-version",
            "VERSION",
            Syntax.matching(Distribution.VERSION, "a version"),
            "With --server: the server's version.");
    private final Supplier<Optional<String>> executable =
        syntax.option(
            "--executable",
            "PATH",
            Syntax.matching(AbsolutePath.FORMAT, "an absolute path"),
            "With --server: the server's path in the image.");
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      ImageSource image = ImageSource.parse(source.get(), console.host()).orElse(null);
      if (image == null) {
        return console.usage(
            "`" + source.get() + "` is not an image",
            "give a `.sqsh` or `.sif` file, or a reference such as `vllm/vllm-openai:v0.22.0`");
      }
      Identifier alias =
          name.get()
              .or(() ->
                  Optional.of(image.suggestedName())
                      .filter(Identifier.FORMAT::accepts)
                      .map(Identifier::new))
              .orElse(null);
      if (alias == null) {
        return console.usage("`" + image.suggestedName() + "` cannot be a name", "give `--name`");
      }
      if (server.get().isPresent() != version.get().isPresent()
          || server.get().isPresent() != executable.get().isPresent()) {
        return console.usage(
            "`--server`, `--server-version` and `--executable` go together",
            "give all three, or none");
      }
      LockedImage.Serving declared =
          server
              .get()
              .map(type ->
                  new LockedImage.Serving(
                      type,
                      version.get().orElseThrow(),
                      new AbsolutePath(executable.get().orElseThrow())))
              .orElse(null);
      return show(
          console,
          ProgressLine.showing(
              console,
              progress ->
                  profile
                      .images(console.host())
                      .then(images ->
                          images.add(image, alias, replace.getAsBoolean(), declared, progress))));
    }
  }

  static final class Ls implements Command {
    private final Syntax syntax = new Syntax("List the workspace's images.");
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      return console.finish(
          profile.images(console.host()).then(Images::list),
          ImageSummary::table,
          ImageRegistry.SHAPE::write);
    }
  }

  static final class Show implements Command {
    private final Syntax syntax = new Syntax("Show one image.");
    private final Supplier<String> name =
        syntax.parameter("NAME", text -> text, "The image's name.");
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      return show(console, profile.images(console.host()).then(images -> images.find(name.get())));
    }
  }

  static final class Rm implements Command {
    private final Syntax syntax = new Syntax("Unregister an image. Its file is kept.");
    private final Supplier<String> name =
        syntax.parameter("NAME", text -> text, "The image's name.");
    private final BooleanSupplier delete =
        syntax.flag(
            "--delete-artifact", "Also delete an imported file. Runs that use it will fail.");
    private final ProfileArguments profile = new ProfileArguments(syntax);

    @Override
    public Syntax syntax() {
      return syntax;
    }

    @Override
    public Exit run(Console console) {
      return console.finish(
          profile
              .images(console.host())
              .then(images -> images.remove(name.get(), delete.getAsBoolean())),
          entry -> "removed " + entry.name() + "\n",
          ImageRegistry.Entry.SHAPE::write);
    }
  }

  private static Exit show(Console console, Result<ImageRegistry.Entry> entry) {
    return console.finish(entry, ImageSummary::text, ImageRegistry.Entry.SHAPE::write);
  }
}
