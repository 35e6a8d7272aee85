package dev.plumbline.resolve;

import dev.plumbline.config.BuilderInput;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.Defaults;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.Selection;
import dev.plumbline.pool.FirstAssignment;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a plan records of the files that it came from, and cannot derive from its other parts.
 *
 * @param dependencyLock its digest, which depends on the run's folder
 * @param firstReplicas of the pools, which depend on where the deployments are placed
 */
public record Provenance(
    Selection selection,
    Sha256 authoredConfig,
    Function<RunFolder, Sha256> dependencyLock,
    Sha256 builderContent,
    BuilderInput builder,
    @Nullable AbsolutePath builderSeed,
    @Nullable String builderSeedPin,
    Node.@Nullable Mapping keyOrder,
    @Nullable RecipeCode recipe,
    @Nullable ColumnGraph graph,
    @Nullable List<String> notSecret,
    @Nullable List<String> allow,
    Defaults defaults,
    Function<List<ResolvedDeployment>, FirstAssignment> firstReplicas) {}
