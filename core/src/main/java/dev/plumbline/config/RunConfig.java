package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run file. */
public record RunConfig(
    Identifier name,
    BuilderInput builder,
    Invocation invocation,
    Client client,
    List<Deployment> deployments,
    ArrayTasks arrayTasks,
    Submission submission,
    @Nullable Retry retry,
    Keep keep,
    Map<String, String> expand,
    @Nullable Output output,
    @Nullable List<String> notSecret,
    @Nullable List<String> allow) {

  public static final Shape<RunConfig> SHAPE = Shapes.object(RunConfig::declare);

  /** The same run for a builder that has only these models. */
  public RunConfig serving(Collection<String> aliases) {
    return new RunConfig(
        name,
        builder,
        invocation.with(
            invocation.resume(),
            ModelConcurrency.among(invocation.concurrency(), aliases),
            invocation.cutAnswers()),
        client,
        deployments.stream().flatMap(each -> each.serving(aliases).stream()).toList(),
        arrayTasks,
        submission,
        retry,
        keep,
        expand,
        output,
        notSecret,
        allow);
  }

  private static RunConfig declare(Fields<RunConfig> f) {
    f.version();
    f.refuse("stages", "this takes a single run: give one stage a run file of its own");
    return new RunConfig(
        f.key("name", Identifier.SHAPE, RunConfig::name)
            .doc("The first part of the run id.")
            .required(),
        f.key("builder", BuilderInput.SHAPE, RunConfig::builder)
            .doc("The Data Designer builder, which defines the columns.")
            .required(),
        f.key("invocation", Invocation.SHAPE, RunConfig::invocation)
            .doc("What to generate.")
            .required(),
        f.key("client", Client.SHAPE, RunConfig::client)
            .doc("The process that runs Data Designer.")
            .orEmpty(),
        f.key("deployments", Shapes.list(Deployment.SHAPE), RunConfig::deployments)
            .doc("The model servers of each job. An alias without one is a hosted model.")
            .orEmpty(),
        f.key("array_tasks", ArrayTasks.SHAPE, RunConfig::arrayTasks)
            .doc("How the records are split into shards, one job each.")
            .orEmpty(),
        f.key("submission", Submission.SHAPE, RunConfig::submission)
            .doc("The Slurm options of each job. They override the profile's `scheduler`.")
            .orEmpty(),
        f.key("retry", Retry.SHAPE, RunConfig::retry).doc("Automatic retries.").orOmit(),
        f.key("keep", Keep.SHAPE, RunConfig::keep)
            .doc("Which records become rows. Absent means all.")
            .omitIf(Keep.ALL),
        f.key("expand", Shaping.EXPAND, RunConfig::expand)
            .doc("Makes a row for each item of a list, as in `{idea: \"{{ plan.ideas }}\"}`.")
            .omitIf(Map.of()),
        f.key("output", Output.SHAPE, RunConfig::output).doc("The merged dataset.").orOmit(),
        f.key("not_secret", Shapes.list(Format.TEXT), RunConfig::notSecret)
            .doc("Names and texts that only look like secrets.")
            .orOmit(),
        f.key("allow", Shapes.list(Format.TEXT), RunConfig::allow)
            .doc(
                "The codes of errors that are meant in this run. An error says if it can be allowed.")
            .orOmit());
  }
}
