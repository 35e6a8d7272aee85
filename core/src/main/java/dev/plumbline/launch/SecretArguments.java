package dev.plumbline.launch;

import dev.plumbline.text.SecretReference;
import java.util.List;
import java.util.regex.Matcher;

/**
 * Inserts the secrets into a command as late as possible: in a shell that then runs the command
 * with {@code exec}. So Slurm, which records the command lines of steps, sees only the variable
 * names.
 */
final class SecretArguments {
  private SecretArguments() {}

  static List<String> variablesIn(List<String> words) {
    return words.stream()
        .flatMap(word -> SecretReference.variablesIn(word).stream())
        .distinct()
        .toList();
  }

  static List<String> filling(List<String> words) {
    if (variablesIn(words).isEmpty()) {
      return words;
    }
    StringBuilder script = new StringBuilder("exec");
    for (String word : words) {
      script.append(' ');
      int done = 0;
      for (Matcher reference = SecretReference.PATTERN.matcher(word);
          reference.find();
          done = reference.end()) {
        script.append(
            done == reference.start() ? "" : Shell.word(word.substring(done, reference.start())));
        script.append("\"$").append(reference.group(1)).append('"');
      }
      script.append(done == word.length() ? "" : Shell.word(word.substring(done)));
    }
    return List.of("/bin/sh", "-c", script.toString());
  }
}
