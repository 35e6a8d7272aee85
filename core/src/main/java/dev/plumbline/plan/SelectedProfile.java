package dev.plumbline.plan;

import dev.plumbline.config.Profile;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The profile that a plan is for, and how it was chosen. */
public record SelectedProfile(Profile profile, Sha256 profileSha256, Selection selection) {
  static final Shape<SelectedProfile> SHAPE = Shapes.object(SelectedProfile::declare);

  public static SelectedProfile of(Profile profile, Selection selection) {
    return new SelectedProfile(
        profile, Sha256.of(Canonical.COMPACT, Profile.SHAPE.write(profile)), selection);
  }

  private static SelectedProfile declare(Fields<SelectedProfile> f) {
    f.version();
    return new SelectedProfile(
        f.key("profile", Profile.SHAPE, SelectedProfile::profile).doc("In normal form.").required(),
        f.key("profile_sha256", Sha256.SHAPE, SelectedProfile::profileSha256).required(),
        Selection.declare(f, SelectedProfile::selection));
  }
}
