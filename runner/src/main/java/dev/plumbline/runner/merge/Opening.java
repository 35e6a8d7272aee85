package dev.plumbline.runner.merge;

import dev.plumbline.config.Output;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedOutput;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.util.Optional;

/**
 * The line of Python that opens a dataset. pandas cannot open a folder that has other files too.
 */
public final class Opening {
  private Opening() {}

  public static String of(ResolvedOutput output) {
    boolean isHub = output.layout() == Output.Layout.HUB;
    if (!output.shaping().splits().isEmpty()) {
      return isHub
          ? "import datasets; splits = datasets.load_dataset(%s)"
              .formatted(quoted(output.root().text()))
          : ofFiles(output, output.root().text(), Shaping.TRAIN);
    }
    AbsolutePath folder = isHub ? output.root().resolve(DatasetFiles.DATA) : output.root();
    return isHub && output.format() == Output.FileFormat.PARQUET
        ? "import pandas; rows = pandas.read_parquet(%s)".formatted(quoted(folder.text()))
        : ofParts(output, folder.text());
  }

  /** For parts that are directly in the folder, as after {@code merge --incomplete}. */
  public static String ofParts(ResolvedOutput output, String folder) {
    return ofFiles(output, folder, CollectionResult.UNSPLIT);
  }

  /** The command that puts the folder on the Hub, if it has the layout for that. */
  public static Optional<String> upload(ResolvedPlan plan) {
    return Optional.of(plan.destination())
        .filter(output -> output.layout() == Output.Layout.HUB)
        .map(output ->
            "hf upload %s %s --repo-type dataset --private"
                .formatted(plan.invocation().authored().datasetName(), Shell.word(output.root())));
  }

  private static String ofFiles(ResolvedOutput output, String folder, String prefix) {
    boolean isParquet = output.format() == Output.FileFormat.PARQUET;
    // pandas' own reader of JSON would turn text such as `007` into numbers and dates.
    String read =
        isParquet
            ? "pandas.read_parquet(%s)"
            : "pandas.DataFrame(map(json.loads, open(%s, \"rb\")))";
    String imports = isParquet ? "import pandas" : "import json, pandas";
    return output.partitions() == 1
        ? imports
            + "; rows = "
            + read.formatted(quoted(folder + "/" + prefix + "-00000." + Words.of(output.format())))
        : "%s, pathlib; rows = pandas.concat([%s for part in sorted(pathlib.Path(%s).glob(\"%s-*\"))], ignore_index=True)"
            .formatted(imports, read.formatted("part"), quoted(folder), prefix);
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
