# Stands in for `node`. Scripts often replace NODE_OPTIONS, so the preload is put back each time.
case $NODE_OPTIONS in
  *"$REVIEWLAB_NODE/preload.cjs"*) ;;
  *) NODE_OPTIONS="--require \"$REVIEWLAB_NODE/preload.cjs\" $NODE_OPTIONS" ;;
esac
export NODE_OPTIONS
real=${REVIEWLAB_NODE_REAL:-$(command -v node)} || { echo "node: not found" >&2; exit 127; }
PATH=${REVIEWLAB_NODE_SHIM%/*}:$PATH

# `--test` counts only among Node's own options. A script's name ends them, unless it is an option's value.
tests= before=
for word; do
  case $before:$word in
    *:--test) tests=1 ;;
    *:-* | -*:*) ;;
    *) break ;;
  esac
  case $word in -*=*) before= ;; *) before=$word ;; esac
done
[ -n "$tests" ] && [ -z "$REVIEWLAB_NODE_RUNNER" ] || exec "$real" "$@"

# Node wants a destination for each reporter once there are two.
destination=
case "$NODE_OPTIONS $*" in
  *--test-reporter-destination*) ;;
  *--test-reporter*) destination=--test-reporter-destination=stdout ;;
esac
export REVIEWLAB_NODE_RUNNER=$$ REVIEWLAB_NODE_TEST=$$
exec "$real" --test-reporter="$REVIEWLAB_NODE/node-test.cjs" --test-reporter-destination=stdout $destination "$@"
