package dev.plumbline.runner.locking.images;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.plumbline.config.Profile;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.lock.ImageRegistry;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Strictness;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImagesTest {
  private static final LockedImage.Serving VLLM =
      new LockedImage.Serving(ServerType.VLLM, "0.22.0", new AbsolutePath("/vllm"));

  @TempDir Path folder;

  /** Each waits until all have looked at the registry, so that all of them race for it. */
  private List<Result<ImageRegistry.Entry>> addAtOnce(Images images, List<String> names)
      throws Exception {
    CountDownLatch started = new CountDownLatch(names.size());
    List<Callable<Result<ImageRegistry.Entry>>> adds = new ArrayList<>();
    for (String name : names) {
      ImageSource file =
          new ImageSource.File(Files.writeString(folder.resolve(adds.size() + ".sqsh"), name));
      adds.add(() ->
          images.add(
              file,
              new Identifier(name),
              false,
              VLLM,
              _ -> {
                started.countDown();
                assertThatCode(started::await).doesNotThrowAnyException();
              }));
    }
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      return threads.invokeAll(adds).stream().map(Future::resultNow).toList();
    }
  }

  @Test
  void everyAddThatSucceedsIsInTheRegistry() throws Exception {
    Host host = new Host(folder, Map.of());
    Findings findings = new Findings();
    Source file =
        Source.of(
            "profile.yaml",
            "{schema_version: 1, gpus_per_node: 8, workspace_root: " + folder + "}");
    Profile profile =
        Profile.SHAPE.read(Loader.authored(file, findings), Strictness.AUTHORED, findings).value();
    assertThat(findings.diagnostics()).isEmpty();
    Images images = new Images(host, profile, new ResultCache(host));

    List<Result<ImageRegistry.Entry>> results =
        addAtOnce(images, List.of("a", "a", "a", "b", "c", "d"));
    List<ImageRegistry.Entry> added =
        results.stream().flatMap(result -> result.value().stream()).toList();

    assertThat(results.stream().flatMap(result -> result.diagnostics().stream()))
        .extracting(Diagnostic::message)
        .containsExactly(
            "there is already an image named `a`", "there is already an image named `a`");
    assertThat(images.list().orElseThrow().images())
        .extracting(ImageRegistry.Entry::path)
        .containsExactlyInAnyOrderElementsOf(
            added.stream().map(ImageRegistry.Entry::path).toList());
  }
}
