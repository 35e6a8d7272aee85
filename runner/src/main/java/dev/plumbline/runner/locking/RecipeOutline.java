package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Stage;
import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The stages of a recipe's workflow. There are none if {@code checked} says why. */
record RecipeOutline(List<LockedRecipe.Stage> stages, Checked checked) {
  /**
   * Stands for the first stage until the recipe has named its stages. A survey of it runs only the
   * recipe.
   */
  static final Stage UNKNOWN =
      new Stage(
          0, List.of(new LockedRecipe.Stage(new Identifier("not-yet-known"), 1L)), null, List.of());

  /** Without a {@code purpose}, the recipe is not run, and the lock's stages are taken. */
  static RecipeOutline of(
      Locker whole,
      Place root,
      Authored authored,
      Collection<Lock> locks,
      @Nullable Purpose purpose) {
    Optional<Lock> first =
        locks.stream()
            .filter(lock ->
                lock.recipe() == null || requireNonNullElse(lock.recipe().code().stage(), 0) == 0)
            .findFirst();
    if (purpose == null) {
      return first
          .map(Lock::recipe)
          .map(recipe -> of(recipe, root))
          .orElseGet(() ->
              whole.files().hasLock()
                  ? refused(root, "the lock does not have this recipe's stages", "run `plumb lock`")
                  : new RecipeOutline(
                      List.of(),
                      new Checked(List.of(), List.of())
                          .skipping("the recipe's stages", "there is no lock")));
    }

    Survey survey =
        new Locker(whole.files(), whole.options().forStage(UNKNOWN), whole.progress())
            .survey(purpose, authored, first, Link.NONE);
    return survey.recipe() == null
        ? new RecipeOutline(List.of(), survey.checked())
        : of(survey.recipe(), root);
  }

  private static RecipeOutline of(LockedRecipe recipe, Place root) {
    return !recipe.stages().isEmpty()
        ? new RecipeOutline(recipe.stages(), new Checked(List.of(), List.of()))
        : refused(
            root,
            "this recipe is no workflow, so it gives no stages",
            StageFile.listsStages(root)
                ? "give each stage a `builder` of its own"
                : "delete the lock, which is that of a workflow");
  }

  private static RecipeOutline refused(Place root, String cause, String help) {
    Findings findings = new Findings();
    findings.add(root.at("builder", "source"), Code.STAGE_INVALID, cause, help);
    return new RecipeOutline(List.of(), new Checked(findings.diagnostics(), List.of()));
  }
}
