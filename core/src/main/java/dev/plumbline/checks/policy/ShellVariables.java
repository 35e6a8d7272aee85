package dev.plumbline.checks.policy;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** No shell expands a run's paths, so {@code $USER} in a path would be a folder of that name. */
public final class ShellVariables {
  private static final Pattern VARIABLE =
      Pattern.compile("\\$[A-Z_][A-Z0-9_]++|(?<=/)\\$[a-z_]\\w*+(?=/|$)");
  private static final Set<String> PATH_KEYS =
      Set.of(
          "bin_path",
          "lock_file",
          "managed_assets_path",
          "model",
          "path",
          "python",
          "root",
          "seed_path",
          "source",
          "target",
          "workspace_root");
  private static final Pattern PATH_ARGUMENT =
      Pattern.compile("(?:-[\\w.-]++=)?(?:\\.{0,2}|\\$\\w++)/\\S*+");

  private ShellVariables() {}

  public static void check(Intent intent, Findings findings) {
    Stream.of(
            Stream.of(
                intent.profile().place(),
                intent.invocation().place(),
                intent.client().place(),
                intent.deploymentList()),
            Stream.ofNullable(intent.output()).map(Located::place),
            Stream.ofNullable(intent.builder()).map(Builder::seedPath))
        .flatMap(places -> places)
        .forEach(tree ->
            Walk.strings(tree, _ -> true, (text, place) -> string(text.text(), place, findings)));
  }

  private static void string(String text, Place place, Findings findings) {
    Matcher variable = VARIABLE.matcher(text);
    if (!variable.find()) {
      return;
    }
    boolean isPath = PATH_KEYS.contains(place.key());
    // A program may expand the variables in its own arguments.
    if (isPath || PATH_ARGUMENT.matcher(text).matches()) {
      findings
          .report(
              isPath ? Code.INTERPOLATION : Code.VARIABLE_UNEXPANDED,
              place,
              "`{}` is not expanded here",
              variable.group())
          .help("write the value itself, so that the plan does not depend on the environment");
    }
  }
}
