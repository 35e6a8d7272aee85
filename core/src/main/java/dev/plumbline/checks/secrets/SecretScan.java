package dev.plumbline.checks.secrets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.Characters;
import dev.plumbline.text.SecretNames;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.SecretValues;
import dev.plumbline.text.Secrets;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Keeps secrets out of one file. The scan covers every string and key, in any field. It runs before
 * anything is bound, so that no other message can quote a secret.
 */
public record SecretScan(NotSecret marks, Findings findings) {
  private static final String NOT_SECRET_HINT = "; if it is no secret, list it under `not_secret`";
  private static final String READ_FROM_VARIABLE =
      "read it from `os.environ`, since the code is copied into the run" + NOT_SECRET_HINT;
  private static final Pattern BUILDER_DATA =
      Pattern.compile(
          "(?:/builder/inline)?(?:/data_designer)?/(?:columns|processors|constraints)/.*");
  private static final int MIN_VALUE_LENGTH = 8;
  private static final Set<String> ARGUMENT_LISTS = Set.of("args", "command", "extra_args");

  public void check(Place file) {
    Walk.strings(
        file, place -> !place.isSame(file.at(NotSecret.KEY)) && !isModelTraits(place), this::text);
    Walk.each(
        requireNonNullElse(file.node(), Node.Null.VALUE),
        file,
        (_, place) -> {
          if (isLiteral(place)) {
            literal(place);
          } else if (isArgument(place)) {
            option(place);
          }
        });
  }

  /**
   * A lock has them from a model's own files. A chat template is code, with words such as "token".
   */
  private static boolean isModelTraits(Place place) {
    return place.key().equals("traits") && place.pointer().matches("/models/[^/]+/traits");
  }

  /** Scans a builder's keys, which may have any name. */
  public void builder(Place root) {
    SecretKeys.find(
        root,
        place -> {
          if (!marks.covers(place.key(), place.spelling())) {
            findings.conceal(place);
            findings
                .report(
                    ruleFor(place.key(), Code.SECRET_IN_BUILDER),
                    place,
                    "{} is named like a secret and has a value, and the builder is stored with the run",
                    place.name())
                .atKey()
                .help(
                    "write `${secret:NAME}` for the value, and export that variable"
                        + NOT_SECRET_HINT);
          }
        });
  }

  /**
   * A module of a recipe, which is copied into the run's folder. {@code variables} are the secret
   * ones that are set.
   */
  public void code(Source module, Map<String, String> variables) {
    String bytes = new String(module.bytes(), ISO_8859_1);
    variables.forEach((name, value) -> {
      if (SecretValues.looksRandom(value)
          && bytes.contains(value)
          && Secrets.in(value, Secrets.Context.PROSE).isEmpty()) {
        findings.conceal(value);
        findings.add(
            module,
            bytes.indexOf(value),
            Code.CREDENTIAL,
            Words.fill("this contains the value of the variable `{}`", name),
            READ_FROM_VARIABLE);
      }
    });
    Pattern.compile("[^\\r\\n]+")
        .matcher(bytes)
        .results()
        .forEach(line -> {
          for (Secrets.Found secret : Secrets.in(line.group(), Secrets.Context.PROSE)) {
            String value = line.group().substring(secret.start(), secret.end());
            // A name that is only assigned from another name, or from a call, holds no secret in
            // the code itself.
            boolean isLiteral =
                secret.evidence() != Secrets.Evidence.DOUBTFUL
                    || line.group().substring(0, secret.start()).matches(".*[\"']");
            if (isLiteral && !marks.covers(line.group(), secret)) {
              boolean isSure =
                  secret.evidence() != Secrets.Evidence.DOUBTFUL || SecretValues.looksRandom(value);
              findings.conceal(value);
              findings.add(
                  module,
                  line.start() + secret.start(),
                  isSure ? Code.CREDENTIAL : Code.SECRET_DOUBTFUL,
                  isSure
                      ? "this holds what looks like a password or an API token"
                      : "this may be a secret",
                  READ_FROM_VARIABLE);
            }
          }
        });
  }

  /** What a hosted provider adds to each request. */
  public void provider(Place provider) {
    List<Place> secrets = new ArrayList<>();
    SecretKeys.find(provider.at("extra_body"), secrets::add);
    if (provider.at("extra_headers").node() instanceof Node.Mapping headers) {
      headers.entries().stream()
          .map(header -> provider.at("extra_headers", header.name()))
          .filter(header -> SecretNames.isSecretSetting(header.key(), header.spelling()))
          .forEach(secrets::add);
    }
    for (Place secret : secrets) {
      if (!marks.covers(secret.key(), secret.spelling())) {
        findings.conceal(secret);
        findings
            .report(
                Code.HOSTED_PROVIDER, secret, "{} would put a secret into the plan", secret.name())
            .atKey()
            .help(
                "write `${secret:NAME}` for the value, or let `api_key` name the variable that holds the key"
                    + NOT_SECRET_HINT);
      }
    }
  }

  /**
   * Searches for a variable's current value, which finds a secret even if it has no known format.
   */
  public void valueOf(String variable, String value, Place file) {
    String secret = value.strip();
    if (secret.length() < MIN_VALUE_LENGTH
        || SecretValues.isPlaceholder(secret)
        || marks.covers(variable, secret)) {
      return;
    }
    // A variable may also contain a user's or a project's name.
    boolean isSure = SecretNames.isSecretName(variable) || SecretValues.looksRandom(secret);
    Walk.strings(
        file,
        _ -> true,
        (text, place) -> {
          if (text.text().contains(secret)) {
            findings.conceal(secret);
            Findings.Finding finding =
                findings.report(
                    isSure ? Code.CREDENTIAL : Code.SECRET_DOUBTFUL,
                    place,
                    "this contains the value of the variable `{}`",
                    variable);
            if (findings.isValid(place)) {
              (text.equals(place.node()) ? finding : finding.atKey())
                  .help(
                      (SecretPlaces.takesReference(place)
                              ? "write `${secret:" + variable + "}` in its place"
                              : "remove it, since plans are stored and shared")
                          + "; if it is no secret, list the variable under `not_secret`");
            }
          }
        });
  }

  private void text(Node.Text text, Place place) {
    if (text.text().contains("${")
        && SecretPlaces.takesReference(place)
        && SecretReference.isMisspelt(text.text())) {
      findings
          .report(
              Code.INTERPOLATION,
              place,
              "this is not a valid secret reference, so it would be sent as it is written")
          .help(
              "write `${secret:NAME}` without spaces, and with only letters, digits and `_` in the name");
      findings.markInvalid(place);
    }
    boolean isKey = !text.equals(place.node());
    List<Secrets.Found> found =
        secretsIn(text.text(), place).stream()
            .filter(secret -> !marks.covers(text.text(), secret))
            .sorted(
                Comparator.comparing(Secrets.Found::evidence)
                    .thenComparing(secret -> !SecretNames.isCredentialName(secret.name())))
            .toList();
    if (found.isEmpty() || findings.isFull()) {
      return;
    }
    found.forEach(secret -> findings.conceal(text.text().substring(secret.start(), secret.end())));
    Secrets.Found first = found.getFirst();
    Place binding = place.parent();
    if (first.evidence() == Secrets.Evidence.NAME && isArgument(place)) {
      argument(place, place, first.name());
    } else if (first.evidence() == Secrets.Evidence.NAME && binding != null && isLiteral(binding)) {
      literal(binding, "the value of `{}` holds a secret");
    } else {
      Findings.Finding finding =
          first.evidence() == Secrets.Evidence.DOUBTFUL
              ? findings.report(
                  Code.SECRET_DOUBTFUL,
                  place,
                  "what follows `{}` here may be a secret",
                  first.name())
              : findings.report(
                  Code.CREDENTIAL, place, "this holds what looks like a password or an API token");
      (isKey
              ? finding.atKey()
              : finding.atWord(
                  text.text().contains("\n")
                      ? text.text().substring(first.start(), first.end())
                      : ""))
          .help(
              SecretPlaces.takesReference(place)
                  ? "write `${secret:NAME}` in its place, and export that variable"
                      + NOT_SECRET_HINT
                  : "remove it, since plans are stored and shared" + NOT_SECRET_HINT);
    }
  }

  /** Prose has a stricter test. Few texts hold anything, so the place is looked at only then. */
  private static List<Secrets.Found> secretsIn(String text, Place place) {
    List<Secrets.Found> found = Secrets.in(text, Secrets.Context.SETTING);
    return !found.isEmpty() && isProse(place) ? Secrets.in(text, Secrets.Context.PROSE) : found;
  }

  private void literal(Place binding) {
    String value = binding.at("value").spelling();
    if (SecretNames.isSecretSetting(binding.key(), value) && !marks.covers(binding.key(), value)) {
      literal(binding, "`{}` is named like a secret, but its value is written here");
    }
  }

  private void literal(Place binding, String message) {
    String name = binding.key();
    findings.conceal(binding.at("value"));
    if (findings.isValid(binding)) {
      findings
          .report(ruleFor(name, Code.SECRET_LITERAL), binding, message, name)
          .help(
              "write `{type: secret, environment: {}}`, and export the variable when you submit"
                  + NOT_SECRET_HINT,
              name);
    }
  }

  /** An option whose value is the next item, or follows its {@code =}; or JSON with a secret. */
  private void option(Place item) {
    String text = Characters.strip(item.spelling());
    String flag = text.split("=", 2)[0];
    boolean isWhole = !flag.equals(text);
    Place holder = isWhole ? item : requireNonNull(item.parent()).at(item.index() + 1);
    String value = isWhole ? text.substring(flag.length() + 1) : holder.spelling();
    if (flag.matches("-[\\w.-]++")
        && (isWhole || !value.startsWith("--"))
        && !value.startsWith("${")
        && (SecretNames.isSecretSetting(flag, value) || isLogin(flag, value))
        && !marks.covers(flag, value)) {
      findings.conceal(value);
      argument(item, holder, flag);
    }
    SecretKeys.inJson(
        text.startsWith("-") && isWhole ? value : text,
        secret -> {
          if (!marks.covers(secret.key(), secret.spelling())) {
            argument(item, item, secret.key());
          }
        });
  }

  private static boolean isLogin(String flag, String value) {
    return Set.of("-u", "--user").contains(flag)
        && value.matches("[^:\\d][^:]*:.+")
        && !SecretValues.isPlaceholder(value.split(":", 2)[1]);
  }

  private void argument(Place item, Place holder, String name) {
    String flag = Characters.firstWord(Characters.strip(item.spelling()).split("=", 2)[0]);
    findings.conceal(holder);
    if (findings.isValid(item)) {
      findings
          .report(
              ruleFor(name, Code.SECRET_ARGUMENT),
              item,
              "{} passes a secret on the command line, where others can read it",
              flag.startsWith("-") ? "`" + flag + "`" : "this")
          .help(
              "pass it under `environment`, or else write `${secret:NAME}` in its place"
                  + NOT_SECRET_HINT);
    }
  }

  /** A few names are always reported under the {@code credential} rule. */
  private static Code ruleFor(String name, Code otherwise) {
    return SecretNames.isCredentialName(name) ? Code.CREDENTIAL : otherwise;
  }

  private static boolean isProse(Place place) {
    return isBuilderData(place) && !SecretPlaces.takesReference(place);
  }

  private static boolean isBuilderData(Place place) {
    return BUILDER_DATA.matcher(place.pointer()).matches();
  }

  private static boolean isArgument(Place place) {
    Place list = place.parent();
    return list != null
        && place.index() >= 0
        && ARGUMENT_LISTS.contains(list.key())
        && !isBuilderData(place);
  }

  private static boolean isLiteral(Place binding) {
    Place variables = binding.parent();
    return variables != null
        && variables.key().equals("environment")
        && "literal".equals(binding.at("type").string())
        && !isBuilderData(binding);
  }
}
