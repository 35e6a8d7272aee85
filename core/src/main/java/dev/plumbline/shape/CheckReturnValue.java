package dev.plumbline.shape;

/** Error Prone knows an annotation of this name, and fails the build if such a result is unused. */
public @interface CheckReturnValue {}
