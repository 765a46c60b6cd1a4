# shellcheck shell=bash
# needs: root
# The interpreter reads the kernel and the target.
address=0x$(nm "$WORKLOADS/responder" | sed -n 's/ D greeting$//p')
coproc responder
echo >&"${COPROC[1]}" && read -r _ <&"${COPROC[0]}"
run stap -x "$COPROC_PID" -e "probe oneshot {
	println(user_string($address))
	println(kernel_string(task_current()->comm), \" \", task_current()->tgid == pid())
	try { println(kernel_long(-4096)) } catch { println(\"fault\") }
}"
check_output "in begin" $'good morning\nstap 1\nfault'
