package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Invocation;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.CountedSeed;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.BuilderText;
import dev.plumbline.wire.CountSeed;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts a seed that only its reader can count, such as a folder of documents or a dataset on the
 * Hub. That may mean reading all of it, so it is done only for a run without {@code num_records}.
 */
record SeedCountProbe(ProbeContext context, InputProbe inputs, @Nullable LockedRecipe recipe) {
  private static final String CHECK = "the number of records";
  private static final Duration DEADLINE = Duration.ofHours(1);

  Optional<CountedSeed> count(Supplier<Optional<ClientProbe>> findClient) {
    Intent intent = context.intent();
    Builder builder = intent.builder();
    Pin pin = intent.usedSeedKey().map(inputs.pins()::get).orElse(null);
    boolean hasOwnReaders = recipe != null && !recipe.code().seedReaders().isEmpty();
    if (!intent.invocation().value().leavesCountToSeed()
        || builder == null
        || pin == null
        || !builder.seed().isSet()
        || !context.findings().isValid(builder.seed())
        || !(inputs.seedRows().isEmpty() || hasOwnReaders)) {
      return Optional.empty();
    }
    Optional<ClientProbe> client = findClient.get();
    if (client.isEmpty()) {
      context.skip(CHECK, "{}", ClientProbe.absence(context));
      return Optional.empty();
    }
    return context
        .inspect(
            intent.invocation().at(Invocation.PER_SEED_ROW), () -> rows(client.get(), builder, pin))
        .map(rows -> new CountedSeed(builder.seedDigest(), rows));
  }

  private long rows(ClientProbe client, Builder builder, Pin pin) throws RunnerException {
    Node.Mapping config =
        context
            .intent()
            .seedOnDisk()
            .map(seed -> builder.withSeed(seed.value()))
            .orElse((Node.Mapping) requireNonNull(builder.body().node()));
    CountSeed request =
        new CountSeed(
            client.preparation(recipe),
            new BuilderText(config, Node.Mapping.EMPTY),
            inputs.seedFiles(),
            pin instanceof Pin.Commit(String commit) ? commit : null);
    RunnerException.Work<CountSeed.Reply> call =
        () -> {
          context.progress().accept("counting the seed's rows");
          return client
              .worker(context.host())
              .call(CountSeed.COMMAND, request, DEADLINE, SeedCountProbe::uncounted)
              .orElseThrow(fault -> uncounted(fault.message()));
        };
    if (context.purpose() == Purpose.UPDATE) {
      return call.run().rows();
    }
    // An edit to a column or a model does not make the seed be read again.
    Node reading =
        ((Node.Mapping) CountSeed.COMMAND.request().write(request))
            .with("builder", requireNonNull(config.get("seed_config")));
    return context
        .cache()
        .getOrCompute(
            "seed count "
                + client.runtime().runtimeSha256()
                + pin
                + Sha256.of(Canonical.COMPACT, reading),
            PythonWorker.sources(context.host()),
            CountSeed.COMMAND.reply(),
            call)
        .rows();
  }

  private static RunnerException uncounted(String cause) {
    return RunnerException.of(
            Code.SEED_UNCOUNTED, "`num_records` cannot follow from the seed: {}", cause)
        .help("correct the seed, or set `num_records`");
  }
}
