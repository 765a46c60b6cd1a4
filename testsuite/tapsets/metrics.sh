# shellcheck shell=bash
# The Prometheus and JSON endpoints, read as a collector would read them.
require python3

cat >metrics.stp <<'END'
global calls, sizes
function doubled:string(n:long) { return sprint(2 * n) }
probe begin
{
	calls["a \"b\"", 2] = 5
	sizes[7] = 21
	json_set_prefix("test")
	json_add_numeric_metric("total", "All of them", "bytes")
	json_add_string_metric("state", "")
	json_add_array("devices", "Each one")
	json_add_array_numeric_metric("devices", "sent", "Sent", "")
	json_add_array_string_metric("devices", "kind", "Kind")
	println("ready")
}
probe prometheus
{
	@prometheus_dump_array2(calls, "calls", "name", "number")
	@prometheus_dump_array1_map(sizes, "sizes", "error", doubled, errno_str)
	@prometheus_dump_array1_map_unquoted(sizes, "raw", "key", sprint, sprint)
}
probe json_data
{
	@json_output_data_start
	@json_output_numeric_value("total", -3)
	@json_output_string_value("state", "a\t\"b\"")
	@json_output_array_numeric_value("devices", "eth0", "sent", 1)
	@json_output_array_numeric_value("devices", "lo", "sent", 2)
	@json_output_array_string_value("devices", "eth0", "kind", "wire")
	@json_output_data_end
}
END
name=metrics$BASHPID
folder=/var/tmp/systemtap-$(id -un)/$name
stap -m "$name" -T 50 metrics.stp >output 2>errors &
wait_for grep -qs ready output

check_equal prometheus "$(timeout 20 cat "$folder/__prometheus")" 'calls{name="a \"b\"",number="2"} 5
sizes{error="E2BIG"} 42
raw{key=7} 21'

# Prints the file as Python reads it.
parsed() {
	timeout 20 python3 -c 'import json, sys; print(json.load(open(sys.argv[1])))' "$folder/$1"
}
check_equal data.json "$(parsed data.json)" "{'total': -3, 'state': 'a\\t\"b\"', 'devices': \
[{'__id': 'eth0', 'sent': 1, 'kind': 'wire'}, {'__id': 'lo', 'sent': 2}]}"
check_match metadata.json "$(parsed metadata.json)" "^\{'prefix': 'test', 'metrics': \[\{'name': \
'total', 'pointer': '/total', 'type': 'integer', 'description': 'All of them', 'units': 'bytes'\}, \
.*'type': 'array', .*'index': '/__id', 'metrics': \[\{'name': 'sent', .*'Kind'\}\]\}\]\}$"

kill $! && wait $!
check_equal 'no complaints' "$(<errors)" ''
