# shellcheck shell=bash disable=SC2016,SC2028
# timeout: 120
require curl python3
# shellcheck source=testsuite/lib/debian.sh
. "$SOURCE/testsuite/lib/debian.sh"
programs=$(fetch_programs prometheus) || unsupported "Prometheus cannot be fetched"
PATH=$programs:$PATH
mkdir scripts
cat >scripts/wide.stp <<'END'
#!/usr/bin/stap -DMAXMAPENTRIES=3000
global series, odd
probe begin
{
	for (i = 0; i < 2500; i++) series["größe 漢字 " . sprint(i), i % 7] = i
	odd["a\"b\\c\nd\te"] = 1
	odd["cut \303"] = 2
	odd["cut \304"] = 3
	odd[sprintf("%511s", "\"")] = 4
}
probe prometheus
{
	@prometheus_dump_array2(series, "series", "name", "rest")
	@prometheus_dump_array1(odd, "odd", "text")
}
END
echo 'probe begin { printf("pid %d\n", pid()) } probe prometheus { $value = "kept 1" }' >scripts/autostart.stp
echo 'probe begin { printf("brief %d\n", pid()) } probe prometheus { $value = "brief 1\n" }' >scripts/brief.stp
echo 'probe nowhere {}' >scripts/broken.stp
printf '%s\n' '#!/bin/sh' 'exec stap "$@" -e "probe prometheus { \$value = \"wrapped 1\" }"' >scripts/wrapper.stp
chmod +x scripts/wrapper.stp
cp scripts/brief.stp outside.stp
cp scripts/brief.stp scripts/other.txt

stap-exporter -p 0 -k 2 -s scripts >output 2>errors &
exporter=$!
wait_for grep -q Listening errors
port=$(sed -n 's/^Listening on 127.0.0.1, port \([0-9]*\).*/\1/p' errors)
# get PATH [OPTION...]
get() {
	curl -s --noproxy '*' --path-as-is "${@:2}" "http://127.0.0.1:$port$1"
}
status_of() {
	get "$1" -o /dev/null -w '%{http_code} '
}
has_gone() {
	! kill -0 "$1" 2>/dev/null
}

check "it listens on loopback alone" grep -q "0100007F:$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
get /wide.stp >wide
check_equal "a large scrape is whole" "$(grep '^series' wide)" \
	"$(for ((i = 0; i < 2500; i++)); do echo "series{name=\"größe 漢字 $i\",rest=\"$((i % 7))\"} $i"; done)"
run promtool check metrics <wide
check_output "and passes promtool" ''
check_equal "scrapes at one time are each whole" \
	"$({ for i in 1 2 3 4; do get /wide.stp | cksum & done; wait; } | sort -u)" "$(cksum <wide)"
check_equal "a wrapper" "$(get /wrapper.stp | tail -1)" 'wrapped 1'
check_equal "only the folder's scripts run" \
	"$(for path in /../outside.stp /..%2foutside.stp "/$PWD/outside.stp" /other.txt /none.stp; do status_of "$path"; done)" \
	'404 404 404 404 404 '
check_equal "a script that fails" "$(status_of /broken.stp)" '500 '

get /brief.stp >/dev/null
wait_for grep -q brief output
check "an idle script is stopped" wait_for has_gone "$(sed -n 's/^brief //p' output)"
check_equal "and started again" "$(get /brief.stp | tail -1)" 'brief 1'

cat >prometheus.yml <<END
scrape_configs:
  - { job_name: stap, scrape_interval: 1s, metrics_path: /wide.stp, static_configs: [{ targets: ["127.0.0.1:$port"] }] }
END
web=127.0.0.1:$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address="$web" 2>prometheus.log &
server=$!
query() {
	curl -s --noproxy '*' --data-urlencode "query=$1" "http://$web/api/v1/query" | python3 -c 'import json, sys
for row in sorted(json.load(sys.stdin)["data"]["result"], key=lambda row: row["value"][1]):
    print(row["value"][1], ascii(row["metric"].get("text", "")[-12:]))' 2>/dev/null
}
has_scraped() {
	[[ -n $(query 'count(series)') ]]
}
wait_for has_scraped
check_equal "Prometheus has every series" "$(query 'sum(series{name=~"größe 漢字 .*"})')" "$((2499 * 2500 / 2)) ''"
check_equal "and odd labels stay apart" "$(query odd)" "1 'a\"b\\\\c\\nd\\te'
2 'cut \\\\xc3'
3 'cut \\\\xc4'
4 '           \"'"
kill $server $exporter
wait
check_equal "an autostart script has run throughout" "$(grep -c '^pid' output)" 1
check "and stops with the exporter" has_gone "$(sed -n 's/^pid //p' output)"
