# shellcheck shell=bash
cp "$SOURCE"/testsuite/modules/data/*.bo .
stap -p4 -m hello -e 'probe oneshot { printf("%s %5d %#x\n", "hello", 1, pid()) }'
stap -p4 -m arrays -e 'global a%[4], s
probe begin { for (i = 0; i < 9; i++) { a[i, sprint(i)] = "v"; s[i % 2] <<< i } }
probe end {
	foreach ([i, t-] in a limit 3) println(t =~ "[0-9]+", a[i, t] . t)
	foreach (i in s @avg+) print(@hist_linear(s[i], 0, 8, 2))
	delete a[*, "8"]
}'
