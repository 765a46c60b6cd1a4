# shellcheck shell=bash
require python3
# Python reads each line strictly, and writes it back in one spelling.
records() {
	python3 -c 'import json, sys
for line in sys.stdin.buffer:
    print(json.dumps(json.loads(line.decode()), sort_keys=True))'
}
as_json() {
	stap --format=json "$@" 2>errors | records
}

run as_json -e 'probe oneshot { s = "b"; printf("%s %5d %-3s|%*d %s\n", "a", -1, s, 2, 7, s . sprint(3)) }'
check_output "a printf has its text and one typed value for each argument" \
	'{"text": "a    -1 b  | 7 b3\n", "type": "printf", "values": ["a", -1, "b", 2, 7, "b3"]}'

run as_json -e 'probe oneshot { printf("%s%c%d", "\"\\\n\001\377\303\251", 0, -9223372036854775807 - 1) }'
check_output "any bytes are valid JSON" '{"text": "\"\\\n\u0001\ufffd\u00e9\u0000-9223372036854775808", "type": "printf", "values": ["\"\\\n\u0001\ufffd\u00e9", 0, -9223372036854775808]}'

run as_json -e 'global l, s probe oneshot { for (i = -3; i < 6; i++) { l <<< i; s <<< 5 * i }
	print(@hist_log(l)); println(@hist_linear(s, 0, 10, 10)) }'
check_output "histograms have buckets" \
	'{"buckets": [{"count": 2, "max": -2, "min": -3}, {"count": 1, "max": -1, "min": -1}, {"count": 1, "max": 0, "min": 0}, {"count": 1, "max": 1, "min": 1}, {"count": 2, "max": 3, "min": 2}, {"count": 2, "max": 7, "min": 4}], "name": "l", "scale": "log", "type": "histogram"}
{"buckets": [{"count": 3, "max": -1}, {"count": 2, "max": 9, "min": 0}, {"count": 2, "max": 19, "min": 10}, {"count": 2, "min": 20}], "name": "s", "scale": "linear", "type": "histogram"}'

run as_json -e 'global a, n, s, e probe oneshot { a["k", 2] = "v"; n = 4; s <<< 1; s <<< 5; if (!pid()) e <<< 1 }'
check_output "globals shown at exit" '{"keys": ["k", 2], "name": "a", "type": "global", "value": "v"}
{"keys": [], "name": "n", "type": "global", "value": 4}
{"keys": [], "name": "s", "type": "global", "value": {"avg": 3, "count": 2, "max": 5, "min": 1, "sum": 6}}
{"keys": [], "name": "e", "type": "global", "value": {"count": 0}}'

run as_json -DMAXSTRINGLEN=8 -e 'global g probe oneshot { warn("careful"); g = sprintf("%20d", pid()); if (g == "") print(1) }'
check_match "warnings and losses are records" "$OUT" \
	'^\{"text": "careful", "type": "warning"\}.\{"count": 1, "name": "cut_strings", "place": "[^"]*", "text": "[^"]*", "type": "loss"\}$'
check_equal "which the standard error does not repeat" "$(<errors)" ''

run as_json -e 'probe begin { error("broken") }'
check_match "an error is a record" "$OUT" '^\{"text": "broken[^"]*", "type": "error"\}'
check_match "and goes to the standard error too" "$(<errors)" '^ERROR: broken'

stap -p4 -m stored -e 'probe oneshot { println("x", 1) }' >/dev/null
check_equal "a stored module can give JSON" "$(stapbpf --format json stored.bo | records)" \
	'{"text": "x1\n", "type": "printf", "values": ["x", 1]}'

run stap --format=yaml -e 'probe begin {}'
check_error "an unknown format" "invalid --format 'yaml': it must be one of text, json"
