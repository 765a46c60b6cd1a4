# shellcheck shell=bash
# needs: root slow
# Every function of the library is accepted by the kernel.

# These need a kernel module's types or the addresses of the kernel's variables, or end the run.
apart='addr_to_node|.*_from_(clnt|client|xprt|msg|prog|rqst|rqst_str|req)|get_ip|get_prot|NFS_.*'
apart+='|scsi_timer_pending|task_backtrace|exit|abort'
# A kernel in lockdown has no way to write to a process.
[[ -n $GUEST ]] || apart+='|set_user_.*'

count=0
while read -r result parameters; do
	name=${result%:*}
	[[ $name =~ ^($apart)$ ]] && continue
	arguments=$(sed -E 's/\w+:string/execname()/g; s/\w+(:long|:unknown)/pid()/g' <<<"$parameters")
	[[ $result =~ :(long|string)$ ]] && call="println($name$arguments)" || call=$name$arguments
	part=$((count++ / 60))
	# The call is loaded and verified, but never made.
	echo "probe process.function(\"trigger\") { if (long_arg(1) < 0) $call }" >>"part$part.stp"
done < <(stap --dump-functions | grep -E '^\w+(:\w+)? \(' | sed 's| /\*.*||')

check 'there are functions' test "$count" -gt 400
for part in part*.stp; do
	run stap -g -w -c trigger "$part"
	check_output "$part" ''
done
