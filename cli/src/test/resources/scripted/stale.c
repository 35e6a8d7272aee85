// Loaded with LD_PRELOAD. In Java, fails one in $STALE_PERIOD looks at paths under $PROJECT, as NFS does with a stale
// handle.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static int fails(const char *path) {
  static _Thread_local unsigned calls;
  const char *project = getenv("PROJECT"), *period = getenv("STALE_PERIOD");
  // The JVM's own files are no reads of Plumbline's.
  if (!project || !period || strcmp(program_invocation_short_name, "java") ||
      strncmp(path, project, strlen(project)) || strstr(path, "/work/runtime") || ++calls % atoi(period))
    return 0;
  errno = ESTALE;
  return 1;
}

#define NEXT(name) ((int (*)())dlsym(RTLD_NEXT, name))

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return (flags & O_ACCMODE) == O_RDONLY && fails(path) ? -1 : NEXT("open64")(path, flags, mode);
}

int access(const char *path, int mode) { return fails(path) ? -1 : NEXT("access")(path, mode); }

int stat64(const char *path, void *found) { return fails(path) ? -1 : NEXT("stat64")(path, found); }

int statx(int folder, const char *path, int flags, unsigned mask, void *found) {
  return fails(path) ? -1 : NEXT("statx")(folder, path, flags, mask, found);
}
