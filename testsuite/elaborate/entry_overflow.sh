# shellcheck shell=bash
# needs: root host
# Calls that never return leave nothing behind, and only unfinished ones can fill the notes.
# shellcheck disable=SC2016 # the scripts have variables of their own

run stap -c 'never_returns 20000' -e 'global sum
probe process.function("leave").return { sum += @entry($number) }
probe syscall.exit.return { sum += @entry(tid()) + @entry(pid()) + @entry(cpu()) + @entry(uid()) }
probe end { println(sum) }'
check_output "threads that end in a call take its notes along" 20000

script='global returns probe process.function("descend").return { returns += $return == @entry($left) }'
run stap -c 'pending deep 40000' -e "$script"
check_match "notes that find no room are counted" "$STATUS $OUT $ERR" \
	'^0 returns=327.. WARNING: [0-9]+ notes on unfinished calls dropped.*-DMAXMAPENTRIES'
run stap -DMAXMAPENTRIES=100000 -c 'pending deep 40000' -e "$script"
check_output "and the limit can be raised" returns=40000
