package dev.plumbline.wire;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Runs the processors that need all the rows. Only hosted models can answer by then.
 *
 * @param folder the dataset's, which has its attachments already
 * @param output the folder for the processed rows
 */
public record ProcessRows(
    Preparation preparation,
    BuilderText builder,
    List<HostedProvider> providers,
    EngineSettings settings,
    AbsolutePath managedAssets,
    List<SecretPattern> secrets,
    List<String> processors,
    List<AbsolutePath> inputs,
    String folder,
    String output) {
  public static final WorkerCommand<ProcessRows, WrittenRows> COMMAND =
      WorkerCommand.<ProcessRows, WrittenRows>of(
              "process_rows",
              Shapes.object(f ->
                  new ProcessRows(
                      f.key("preparation", Preparation.SHAPE, ProcessRows::preparation).required(),
                      BuilderText.declare(f, ProcessRows::builder),
                      f.key("providers", Common.PROVIDERS, ProcessRows::providers).required(),
                      f.key("run_config", Common.SETTINGS, ProcessRows::settings).required(),
                      f.key("managed_assets", AbsolutePath.SHAPE, ProcessRows::managedAssets)
                          .required(),
                      f.key("secrets", SecretPattern.LIST, ProcessRows::secrets).required(),
                      f.key("processors", Shapes.STRINGS, ProcessRows::processors).required(),
                      f.key("inputs", Common.PATHS, ProcessRows::inputs).required(),
                      f.key("folder", Format.STRING, ProcessRows::folder).required(),
                      f.key("output", Format.STRING, ProcessRows::output).required())),
              WrittenRows.SHAPE)
          .withSecrets();
}
