# Stands in for `cargo`, and keeps what `cargo test` prints. plan.sh holds the choices for this run.
here=${0%/bin/cargo}
. "$here/plan.sh"
toolchain=
case $1 in +*) toolchain=$1; shift ;; esac
command -v rustup >/dev/null || toolchain=
case $1 in test | t) shift ;; *) exec cargo $toolchain "$@" ;; esac

# Left out is whatever would hide the names of the targets and tests, or mix the tests' output with them.
case " $* " in *" -- "*) ;; *) set -- "$@" -- ;; esac
previous=
for word do
  shift
  case $previous:$word in
    --message-format:* | --color:* | --format:*) ;;
    *:--message-format* | *:--color* | *:--format* | *:--no-fail-fast | *:-q | *:--quiet | *:-v | *:-vv) ;;
    *:--verbose | *:--nocapture | *:--no-capture) ;;
    *:--exact) exact=--exact ;;
    *) set -- "$@" "$word" ;;
  esac
  previous=$word
done

report=$(mktemp "$here/report-XXXXXX") || exit
set -f
cargo $toolchain test --message-format=json $keep_going "$@" $exact $filters >>"$report" 2>&1
code=$?
sed '/^{"reason"/d' "$report"
exit $code
