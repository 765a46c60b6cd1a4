# shellcheck shell=bash disable=SC2016
run stap -p1 -e 'probe {a,b}.{c?,d("x")!} if (g), e*f.**(-1) { x = 1 + 2 * 3 }'
check_output "braces expand, and operators show how they bind" '# parse tree dump
# file <input>
probe a.c? if (g), a.d("x")! if (g), b.c? if (g), b.d("x")! if (g), e*f.**(-1) {
  x = 1 + (2 * 3);
}'

cat >all.stp <<'END'
private a%[5], b = "x\001\n"
probe one = two = three.function { p }, { e }
probe four += five { next }
function f:string(n:long, s):2 { try { return s } catch (why) { return } }
function g() %{ /* bpf */ %}
probe six {
	foreach (v = [i, j-] in a[*, 1] limit 3) continue
	foreach (i in a @avg+) break
	foreach (i in @hist_linear(s, -1, 9, 2)) print(@hist_log(s)[i])
	for (;;) while (x) if (y) ; else if (z) delete a[1, *] else s <<< @variance(s, 2)
	x = &$p->q[1]->function; x = $p[0]$$ . $$vars$ . @cast(p, "t", "m")->n$
	x = (y)[1] + @var("v") + @entry(@defined($z)) + @kderef(4, @uregister(1)) + @perf("c")
	x = [1, *] in a ? -(-y) - -1 : (s !~ "\\.") + @const("A") + @probewrite(y)
	printdln(",", --x, y++); x .= sprintf("%d", ~x); println(@hist_log(s))
}
END
stap -g -p1 all.stp | tail -n +3 >once.stp
run stap -g -p1 once.stp
check_equal "what is printed parses to the same" "$(tail -n +3 <<<"$OUT")" "$(<once.stp)"
check_equal "no statement is lost" "$(grep -c ';$' once.stp)" 17
