# Stands in for `go`, and makes `go test` report in JSON. plan.sh holds the choices for this run.
here=${0%/bin/go}
. "$here/plan.sh"
if [ "$1" = -C ]; then cd "$2" && shift 2 || exit; fi
[ "$1" = test ] || exec go "$@"
shift
if [ "$1" = -C ]; then cd "$2" && shift 2 || exit; fi
case " $* " in *" -c "* | *" -list"*) exec go test "$@" ;; esac

report=$(mktemp "$here/report-XXXXXX") || exit
profile=$here/profile-${report##*-}
# The last of two flags wins, and those after -args are the test binary's.
case " $* " in *" -args "*) ;; *) set -- "$@" -args ;; esac
previous= theirs= wants_json= placed=
for word do
  shift
  case $placed$previous:$word in
    -skip:*) skip=${skip:+$word|$skip} ;;
    -coverprofile:*) theirs=$word ;;
    -coverpkg:* | placed*) ;;
    *:-skip=*) skip=${skip:+${word#*=}|$skip} ;;
    *:-coverprofile=*) theirs=${word#*=} ;;
    *:-json) wants_json=1 ;;
    *:-args)
      placed=placed
      set -- "$@" -json -count=1 "-failfast=$failfast" ${run:+"-run=$run"} ${skip:+"-skip=$skip"} \
        ${cover:+"-coverpkg=$cover" "-coverprofile=$profile"}
      ;;
    *:./... | *:./*/...)
      # Linking a test binary is slow, so the pattern gives way to the chosen packages that it matches.
      below=${word#./} before=$#
      while read -r module && read -r package; do
        case $module/ in "$PWD"/?*) continue ;; esac
        case $package/ in "$PWD/${below%...}"*) set -- "$@" "$package" ;; esac
      done <"$here/packages"
      [ $# = $before ] || { previous=; continue; }
      ;;
  esac
  set -- "$@" "$word"
  previous=$word
done

echo "$PWD" >"$report"
go test -gcflags=-e "$@" >>"$report" 2>&1
code=$?
if [ "$cover" ] && [ "$theirs" ]; then cp "$profile" "$theirs"; fi
if [ "$wants_json" ]; then sed 1d "$report"; else sed '1d; /^{"/d' "$report"; fi
exit $code
