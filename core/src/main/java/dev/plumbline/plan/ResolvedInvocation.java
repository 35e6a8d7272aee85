package dev.plumbline.plan;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.Invocation;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Data Designer is asked to generate, with nothing left to its defaults.
 *
 * @param maxConcurrency the most open requests for each alias that is set to {@code auto}
 */
public record ResolvedInvocation(
    Invocation authored,
    EngineSettings effectiveRunConfig,
    Inputs effectiveInputBindings,
    Map<String, Integer> maxConcurrency,
    Defaults defaults) {
  public static final Shape<ResolvedInvocation> SHAPE = Shapes.object(ResolvedInvocation::declare);

  /** The form that the run id is derived from. */
  public ResolvedInvocation withoutDefaults() {
    Map<String, Integer> bounds = new LinkedHashMap<>(maxConcurrency);
    defaults.autoAliases().forEach(bounds::remove);
    return new ResolvedInvocation(
        defaults.clear(authored),
        effectiveRunConfig,
        effectiveInputBindings,
        bounds,
        Defaults.NONE);
  }

  private static ResolvedInvocation declare(Fields<ResolvedInvocation> f) {
    return new ResolvedInvocation(
        f.key("authored", Invocation.SHAPE, ResolvedInvocation::authored).required(),
        f.key(
                "effective_run_config",
                EngineSettings.EFFECTIVE,
                ResolvedInvocation::effectiveRunConfig)
            .required(),
        f.key("effective_input_bindings", Inputs.SHAPE, ResolvedInvocation::effectiveInputBindings)
            .required(),
        f.key(
                "max_concurrency",
                Shapes.map(Format.STRING, Shapes.COUNT),
                ResolvedInvocation::maxConcurrency)
            .doc("The most open requests for each alias that is set to `auto`.")
            .omitIf(Map.of()),
        f.key("defaults", Defaults.SHAPE, ResolvedInvocation::defaults)
            .doc(
                "The keys of `authored` that have a default. Their values are not part of the run id.")
            .omitIf(Defaults.NONE));
  }

  /** Where the files that the builder reads are. */
  public record Inputs(@Nullable AbsolutePath seedPath, AbsolutePath managedAssetsPath) {
    static final Shape<Inputs> SHAPE =
        Shapes.object(f ->
            new Inputs(
                f.key("seed_path", AbsolutePath.SHAPE, Inputs::seedPath).orNull(),
                f.key("managed_assets_path", AbsolutePath.SHAPE, Inputs::managedAssetsPath)
                    .required()));
  }
}
