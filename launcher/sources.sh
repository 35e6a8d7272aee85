# shellcheck shell=sh
# What the image is built from, relative to the root of the checkout.
SOURCES="pom.xml core/pom.xml core/src/main runner/pom.xml runner/src/main cli/pom.xml cli/src/main
  examples launcher worker"

# Whether the checkout at $1 has an image that is newer than all of them. Folders count too, since
# deleting a file changes only its folder.
is_current() {
  [ -f "$1/.build/current/stamp" ] || return 1
  # shellcheck disable=SC2086  # SOURCES is a list of words.
  [ -z "$(cd "$1" && find $SOURCES \( -path 'examples/*' -o -path worker/tests -o -name __pycache__ \) -prune -o -newer .build/current/stamp -print)" ]
}
