# shellcheck shell=bash disable=SC2016
# needs: root
# A handler that finds a page missing runs again after its companion, and still takes effect once.
on_cold_strings() {
	run stap -w -c cold_strings -e 'global runs, seen
probe begin { runs = 0; seen[""] = 0; delete seen }
probe process.function("show") { '"$1"' }
probe end { println(runs); foreach (text in seen) println(text, " ", seen[text]) }'
}

on_cold_strings 'seen[user_string($text)]++; runs++'
check_output "effects after the read" $'1\nacross two pages 1'

on_cold_strings 'runs++; seen[user_string($text)]++'
check_output "an effect before it" $'1\nacross two pages 1'

on_cold_strings 'seen[user_string($text)]++; runs++; seen[user_string($entry->name)]++'
check_output "effects between two" $'1\nacross two pages 1\nbehind a pointer 1'

on_cold_strings 'if (user_string($entry->name) == "behind a pointer") runs++'
check_output "a pointer and then its text" 1

on_cold_strings 'runs += user_char_warn($text + 7)'
check_output "a read that has a default" 116

on_cold_strings 'first = user_char($entry->name); seen[user_string_quoted($text)] += first'
check_output "a read by a routine" $'0\n"across two pages" 98'

on_cold_strings 'try { seen[user_string(8)]++ } catch { runs++ }'
check_output "a read that fails both times" 1

run stap -c cold_strings -e 'global runs
probe process.function("show") { runs++ }
probe process.function("show") { if (user_string($text) != "") runs += 10 }
probe end { println(runs) }'
check_output "an earlier handler on the same event" 11

# The second handler has too many arrays to share a program with the first.
arrays=$(seq -f 'a%g' 48)
run stap -w -c cold_strings -e 'global seen, runs, '"${arrays//$'\n'/, }"'
probe process.function("show") { seen[user_long(register("sp")) != 0]++ }
probe process.function("show") { runs += user_string($entry->name) != ""; '"${arrays//$'\n'/[1]++; }"'[1]++ }
probe end { println(seen[1], runs, '"${arrays//$'\n'/[1] + }"'[1]) }'
check_output "a later handler in a program of its own" 1148
