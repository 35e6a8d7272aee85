package dev.plumbline.compiler.draft;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.Optional;

/** Takes a recipe's builder from the lock, if the lock was made for this code and this run file. */
public final class RecipeLookup {
  private RecipeLookup() {}

  public static ParsedRun builder(ParsedRun draft, Located<Lock> lock, Findings findings) {
    Located<Source> recipe = draft.recipe();
    if (recipe == null || !findings.isValid(lock.at("recipe"))) {
      return draft;
    }
    LockedRecipe locked = lock.value().recipe();
    Optional<String> fault =
        locked == null
            ? Optional.of("the lock has no builder of this recipe")
            : fault(draft, recipe.value(), locked);
    if (fault.isPresent()) {
      findings
          .report(Code.LOCK_RECIPE, recipe.place(), "{}", fault.get())
          .given(draft.intent().deploymentList())
          .help("run `plumb lock`, which runs the recipe again");
      return draft;
    }
    return draft.withBuilder(requireNonNull(locked), findings);
  }

  private static Optional<String> fault(ParsedRun draft, Source file, LockedRecipe locked) {
    RecipeCode.Module main = locked.code().modules().get(locked.code().module());
    if (main == null || !main.sha256().equals(Sha256.of(file.bytes()))) {
      return Optional.of("the recipe has changed since it was locked");
    }
    if (draft
        .recipeRequest()
        .filter(request -> request.digest().equals(locked.requestSha256()))
        .isEmpty()) {
      return Optional.of("the lock was made for another `builder`, or for other deployments");
    }
    return locked.keyOrder() == null
            || KeyOrder.fits(locked.keyOrder(), new Builder(Place.root(file, locked.builder())))
        ? Optional.empty()
        : Optional.of("the lock's `key_order` does not list the keys of its builder");
  }
}
