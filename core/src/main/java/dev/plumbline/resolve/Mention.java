package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.servers.Arguments;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Something that a run names besides its models and its seed, and that can change its rows. */
public sealed interface Mention {
  /** The string that names it. */
  Place place();

  /** Its key in the lock. */
  String key();

  /** What is known about a path from its position in the arguments and from its extension. */
  enum Use {
    /** The option is known to read it. */
    INPUT,
    /** The option loads weights from it. */
    MODEL,
    /** The path is named like code, a template, settings or weights. It is pinned if it exists. */
    LIKELY_INPUT,
    /** The program may write to the path, so a pin could stop a valid job. */
    UNKNOWN
  }

  /**
   * A file or folder of the node.
   *
   * @param written the end of the string at {@code place} that names it
   * @param seenAs where its program finds it; null if no mount brings it into the container
   * @param isRequired whether the path must exist on this machine. If not, it may exist only in the
   *     image or on the nodes
   */
  record OnDisk(
      Place place,
      String written,
      AbsolutePath path,
      @Nullable AbsolutePath seenAs,
      Use use,
      boolean isRequired)
      implements Mention {
    private static final Pattern OUTPUT_OPTION =
        Pattern.compile(
            "-C|--(?:chdir|cwd|directory)|(?!--no-)-(?:.*-)?(?:cache|download|logs?|logfile|out|output|tmp)(?:-.*)?");
    private static final Pattern OUTPUT_PLACE =
        Pattern.compile(
            "(?!--no-)-(?:.*-)?(?:cache|download|logs?|logfile|out|output|tmp)(?:-(?:dir|directory|file|folder|path|root))?");

    @Override
    public String key() {
      return path.text();
    }

    /** Whether its option or variable is named like one for what the program writes. */
    public boolean mayBeOutput() {
      return OUTPUT_OPTION.matcher(option()).matches();
    }

    /**
     * Whether the name says in full that it is a place for the program's own files, as {@code
     * --cache-dir} does.
     */
    public boolean isNamedAsOutput() {
      return OUTPUT_PLACE.matcher(option()).matches();
    }

    /** Whether it is the whole value of a variable, and not an argument. */
    public boolean isInVariable() {
      return place.key().equals("value");
    }

    /** A variable's name is spelt like an option. */
    private String option() {
      if (isInVariable()) {
        return "--" + Characters.fold(requireNonNull(place.parent()).key()).replace('_', '-');
      }
      return Server.flagOf(
          place.spelling().startsWith("-") || place.index() < 1
              ? place.spelling()
              : requireNonNull(place.parent()).at(place.index() - 1).spelling());
    }

    public boolean isOfServer() {
      return place.pointer().startsWith("/deployments/");
    }

    /** Whether it can only be a path, unlike {@code tool.py}, which may be a plain word. */
    public boolean isExplicit() {
      return Arguments.startsLikePath(written);
    }

    public boolean isInput() {
      return use == Use.INPUT || use == Use.MODEL;
    }

    public boolean isProgram() {
      return place.key().equals("command")
          || (place.index() == 0 && requireNonNull(place.parent()).key().equals("command"));
    }
  }

  /**
   * A repository on the Hub, whose revision a server takes from {@code option}.
   *
   * @param option null if there is none. A job then gives the server the commit's folder in the Hub
   *     cache
   * @param revision the revision, if the run gives one
   */
  record OnHub(
      Place place, String name, @Nullable String option, @Nullable Located<String> revision)
      implements Mention {
    @Override
    public String key() {
      return revision == null ? name : name + "@" + revision.value();
    }
  }

  /** A program that is found on PATH, for a server or a tool. */
  record Program(Place place, String key, boolean isServer) implements Mention {}

  /** A file of {@code keep.not_in}. */
  record Excluded(Place place, AbsolutePath path) implements Mention {
    @Override
    public String key() {
      return path.text();
    }
  }

  /** A file of managed assets. */
  record Asset(Place place, AbsolutePath path) implements Mention {
    @Override
    public String key() {
      return path.text();
    }
  }
}
