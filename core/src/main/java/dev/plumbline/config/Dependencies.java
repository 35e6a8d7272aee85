package dev.plumbline.config;

import dev.plumbline.contracts.LocalPath;
import dev.plumbline.python.Requirement;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Extra Python packages: requirements to resolve, or else a file that has them resolved. */
public record Dependencies(
    @Nullable List<Requirement> requirements,
    @Nullable LocalPath lockFile,
    Map<String, Binding.Secret> indexCredentials) {

  private static final Shape<LocalPath> FILE = LocalPath.shape("dependencies.json", ".json");
  static final Shape<Dependencies> SHAPE = Shapes.object(Dependencies::declare);

  private static Dependencies declare(Fields<Dependencies> f) {
    return new Dependencies(
        f.key("requirements", Shapes.list(Requirement.SHAPE), Dependencies::requirements)
            .doc("PEP 508 requirements without markers.")
            .nullableOr(f.has("lock_file") ? null : List.of()),
        f.key("lock_file", FILE, Dependencies::lockFile)
            .doc("A resolved dependency lock, in place of `requirements`.")
            .orNull(),
        f.key(
                "index_credentials",
                Shapes.map(Format.STRING, Binding.Secret.SHAPE),
                Dependencies::indexCredentials)
            .doc("The secret for each package index.")
            .orEmpty());
  }
}
