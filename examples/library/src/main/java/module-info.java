/** As a module, it can use only what the library exports. */
@org.jspecify.annotations.NullMarked
module dev.plumbline.example {
  requires dev.plumbline;
}
