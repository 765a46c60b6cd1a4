# shellcheck shell=bash
# Dates against date(1), and names of numbers against Python's and the shell's.
require python3

seq -2147483648 1000003 2147483647 | sed 's/^/@/' >moments
run stap -e 'probe oneshot {
	for (moment = -2147483648; moment <= 2147483647; moment += 1000003) println(ctime(moment))
}' -DMAXACTION=100000
check_output ctime "$(LC_ALL=C date -u -f moments '+%a %b %e %T %Y')"

run stap -e 'probe oneshot { println(ctime(2147483648)) }'
check_error 'a time beyond 32 bits' 'too far in the future'

run env TZ=NPT-5:45 stap \
	-e 'probe oneshot { printdln("|", tz_ctime(1000000000), tz_gmtoff(), tz_name()) }'
check_output 'the local zone' \
	"$(LC_ALL=C TZ=NPT-5:45 date -d @1000000000 '+%a %b %e %T %Y %Z')|-20700|NPT"

before=$EPOCHSECONDS
run stap -e 'probe oneshot { println(ctime()) }'
now=$(date -u -d "$OUT" +%s)
check 'the present' test "$before" -le "$now" -a "$now" -le "$EPOCHSECONDS"

run stap -e 'probe oneshot { for (n = 1; n <= 133; n++) println(n, " ", errno_str(n) != "" ? errno_str(n) : "-") }'
check_equal errno_str "$(python3 -c '
import errno, sys
rows = [line.split() for line in sys.stdin]
print([n for n, name in rows if int(n) in errno.errorcode and getattr(errno, name) != int(n)],
      len(rows))' <<<"$OUT")" '[] 133'

run stap -e 'probe oneshot { for (n = 1; n < 32; n++) println(_signal_name(n)) }'
check_output _signal_name "$(kill -l {1..31} | sed 's/^/SIG/')"
