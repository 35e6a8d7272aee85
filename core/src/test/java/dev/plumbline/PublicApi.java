package dev.plumbline;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.AccessFlag;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * The core's public types. As a program, it cuts a release's jar down to a baseline for japicmp.
 */
final class PublicApi {
  private static final ClassTransform SIGNATURES_ONLY =
      ClassTransform.dropping(part ->
              (part instanceof MethodModel method && method.flags().has(AccessFlag.PRIVATE))
                  || (part instanceof FieldModel field && field.flags().has(AccessFlag.PRIVATE)))
          .andThen(
              ClassTransform.transformingMethods(
                  MethodTransform.dropping(part -> part instanceof CodeModel)));

  private PublicApi() {}

  /** Takes the release's jar, and the jar to write. */
  public static void main(String[] arguments) throws IOException {
    ClassFile writer = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
    try (var jar = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
      for (Map.Entry<String, ClassModel> type : types(Path.of(arguments[0])).entrySet()) {
        ZipEntry entry = new ZipEntry(type.getKey().replace('.', '/') + ".class");
        entry.setTimeLocal(LocalDateTime.of(2026, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        jar.write(writer.transformClass(type.getValue(), SIGNATURES_ONLY));
      }
    }
  }

  /** Those that another module can name, from a jar or a folder of classes. */
  static SortedMap<String, ClassModel> types(Path classes) throws IOException {
    ModuleReference module = ModuleFinder.of(classes).find("dev.plumbline").orElseThrow();
    Set<String> exported =
        module.descriptor().exports().stream()
            .map(ModuleDescriptor.Exports::source)
            .collect(toSet());
    SortedMap<String, ClassModel> types = new TreeMap<>();
    try (ModuleReader reader = module.open()) {
      // Sorted, a type comes before those nested in it.
      for (String name :
          reader
              .list()
              .filter(file -> file.endsWith(".class"))
              .map(file -> file.substring(0, file.lastIndexOf('.')))
              .sorted()
              .toList()) {
        ClassModel type =
            ClassFile.of().parse(reader.open(name + ".class").orElseThrow().readAllBytes());
        String dotted = name.replace('/', '.');
        boolean isInReach =
            dotted.contains("$")
                ? types.containsKey(dotted.substring(0, dotted.lastIndexOf('$')))
                : exported.contains(type.thisClass().asSymbol().packageName());
        if (isInReach && type.flags().has(AccessFlag.PUBLIC)) {
          types.put(dotted, type);
        }
      }
    }
    return types;
  }
}
