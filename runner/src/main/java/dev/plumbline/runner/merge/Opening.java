package dev.plumbline.runner.merge;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedOutput;

/**
 * The line of Python that opens a dataset. pandas cannot open a folder that has other files too.
 */
public final class Opening {
  /** Without these, pandas would turn text such as {@code 007} into numbers and dates. */
  private static final String AS_WRITTEN =
      "lines=True, dtype=False, convert_dates=False, precise_float=True";

  private Opening() {}

  public static String of(ResolvedOutput output) {
    boolean isHub = output.layout() == Output.Layout.HUB;
    AbsolutePath folder = isHub ? output.root().resolve(DatasetFiles.DATA) : output.root();
    return isHub && output.format() == Output.FileFormat.PARQUET
        ? "import pandas; rows = pandas.read_parquet(%s)".formatted(quoted(folder.text()))
        : ofParts(output, folder.text());
  }

  /** For parts that are directly in the folder, as after {@code merge --incomplete}. */
  public static String ofParts(ResolvedOutput output, String folder) {
    boolean isParquet = output.format() == Output.FileFormat.PARQUET;
    if (output.partitions() == 1) {
      return isParquet
          ? "import pandas; rows = pandas.read_parquet(%s)"
              .formatted(quoted(folder + "/part-00000.parquet"))
          : "import pandas; rows = pandas.read_json(%s, %s)"
              .formatted(quoted(folder + "/part-00000.jsonl"), AS_WRITTEN);
    }
    return "import pandas, pathlib; rows = pandas.concat([%s for part in sorted(pathlib.Path(%s).glob(\"part-*\"))], ignore_index=True)"
        .formatted(
            isParquet ? "pandas.read_parquet(part)" : "pandas.read_json(part, " + AS_WRITTEN + ")",
            quoted(folder));
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
