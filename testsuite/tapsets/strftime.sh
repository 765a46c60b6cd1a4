# shellcheck shell=bash
# strftime() against date(1), and ipv6_ntop() against the C library.
format='%a %A %b %B %c %C %d %D %e %F %g %G %h %H %I %j %k %l %m %M %p %r %R %s %S %T %u %U %V %w %W %x %X %y %Y %z %Z %% %%T end'
moments=(0 -1 951782400 951868799 1104537600 1230508800 1293840000 1609459199 4107542400 -2208988800 253402214400)
for ((moment = 1700000000; moment < 1830000000; moment += 1234567)); do moments+=("$moment"); done
calls=$(printf 'show(%s) ' "${moments[@]}")
for zone in UTC0 XYZ-5:45 ABC+9:30; do
	TZ=$zone run stap -e "function show(t) { println(strftime(\"$format\", t)) } probe oneshot { $calls }"
	check_output "strftime in $zone" "$(printf '@%s\n' "${moments[@]}" | TZ=$zone date -f - "+$format")"
done
TZ=XYZ-5 run stap -e 'probe oneshot { println(strftime_utc("%F %T %Z%t%N %q %", 86399)) }'
check_output "in UTC, and with what is no conversion" $'1970-01-01 23:59:59 UTC\t000000000 %q %'
before=$(date +%s%N)
run stap -e 'probe oneshot { println(strftime("%s%N %s%f")) }'
check "the present" test "$before" -le "${OUT% *}" -a "${OUT% *}" -le "$(date +%s%N)" -a "${OUT:0:16}" = "${OUT#* }"

# Every pattern of zero groups.
python3 - <<'END'
import socket, struct
with open("addresses.stp", "w") as script, open("wanted", "w") as wanted:
    script.write("function show(a, b) { println(ipv6_ntop(a, b)) } probe oneshot {\n")
    for filler in 0xA0B, 0xFFFF:
        for mask in range(256):
            raw = struct.pack(">8H", *(filler * (mask >> group & 1) for group in range(8)))
            script.write("show(%d, %d)\n" % struct.unpack("<QQ", raw))
            print(socket.inet_ntop(socket.AF_INET6, raw), file=wanted)
    script.write("}\n")
END
run stap addresses.stp
check_output "ipv6_ntop" "$(<wanted)"
