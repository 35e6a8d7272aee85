import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;

/**
 * Rewrites a jar's classes in a current class file format, with the same code. picocli ships Java 5
 * classes, which the start-up cache cannot hold; loading them would take half of a command's time.
 */
void main(String[] arguments) throws IOException {
  try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]));
      URLClassLoader loader =
          new URLClassLoader(new URL[] {Path.of(arguments[0]).toUri().toURL()});
      Stream<Path> entries = Files.walk(jar.getPath("/"))) {
    ClassFile format =
        ClassFile.of(
            ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
            ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofClassLoading(loader)));
    ClassTransform newVersion =
        (builder, element) ->
            builder.with(
                element instanceof ClassFileVersion
                    ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0)
                    : element);
    ClassTransform transform =
        newVersion.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
    for (Path entry :
        entries.filter(path -> path.toString().matches("(?!/META-INF).*\\.class")).toList()) {
      Files.write(entry, format.transformClass(format.parse(entry), transform));
    }
  }
}
