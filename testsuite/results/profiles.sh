# shellcheck shell=bash
# needs: root host
# timeout: 180
require gcc go chromium chromedriver python3
cat >branches.c <<'END'
void leaf(void) {}
void left(void) { leaf(); }
void right(void) { leaf(); }
int main(void) { for (int call = 0; call < 400; call++) call % 4 ? left() : right(); }
END
gcc -o branches branches.c
label='</script><img src=x onerror=document.title=1><!--'

# traces FILE [OPTION...]: its samples as pprof reads them, up to main.
traces() {
	HOME=$PWD go tool pprof -traces -symbolize=none "${@:2}" "$1" 2>&1 |
		awk '$1 ~ /^[0-9]+$/ { line = ""; is_open = 1 } is_open { $1 = $1; line = line (line ? " " : "") $0 }
			is_open && /^main$/ { print line; is_open = 0 }' | sort
}

for stack in ubacktrace folded_ubacktrace sprint_ubacktrace; do
	run stap --format=pprof -o "$stack.pb.gz" -c ./branches -e "global calls
		probe process.function(\"leaf\") { calls[$stack()]++ }"
	check_equal "pprof reads a profile of $stack()" "$STATUS$ERR $(traces "$stack.pb.gz" | xargs)" '0 100 leaf right main 300 leaf left main'
done

stap -w --format=pprof -o reported.pb.gz -c ./branches -e 'global sizes
	probe process.function("leaf") { sizes[ubacktrace()] <<< 5 }
	probe timer.ms(1), end { foreach (stack in sizes) println(@sum(sizes[stack])); delete sizes }'
check_equal "what a report deletes still counts" "$(traces reported.pb.gz | xargs) $(traces reported.pb.gz -sample_index=1 | xargs)" \
	'1500 leaf left main 500 leaf right main 100 leaf right main 300 leaf left main'

stap --format=flamegraph -o page.html -c ./branches -e "global calls
	probe process.function(\"leaf\") { calls[ubacktrace(), \"$label\"]++ }"
run python3 "$HERE/data/browse.py" page.html left right main "$label"
check_output "the page zooms and searches in a browser, and names stay text" "whole: $label=100 left=75 main=100 right=25
Matched 25.00% right
zoomed: $label=100 left=100 main=100
reset: $label=100 left=75 main=100 right=25
foreign elements: 0 Flame graph"

echo earlier >kept.html
run stap --format=flamegraph -o kept.html -e 'global a probe oneshot { a["x"]++ }'
check_error "a script without stacks is refused" 'keyed by stacks, and the script has none'
check_equal "before its file is touched" "$(<kept.html)" earlier
