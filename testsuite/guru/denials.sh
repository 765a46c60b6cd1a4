# shellcheck shell=bash disable=SC2016
# needs: stock
# An overlay would open each file twice.
mkdir plain && mount -t tmpfs none plain && cd plain || exit
trap 'umount -l "$PWD"' EXIT
echo open >open
echo secret >secret
if [[ $HOSTTYPE$GUEST == aarch646.1 ]]; then
	run stap -g -c true -e 'probe lsm.file_open { println(1) }'
	check_error "the missing feature is named" "no BPF trampolines"
	exit 0
fi
run stap -g -c 'cat secret open' -e 'global seen
probe lsm.file_open {
	if (pid() != target()) next
	name = kernel_string(@cast($ctx, "file")->f_path->dentry->d_name->name)
	for (n = 0; n < 2; n++) seen += $file == $ctx && name == "open"
	if (name == "secret") { $return = -13; println($return) }
}
probe end { println(seen) }'
check_equal "a security hook denies" "$(sort <<<"$OUT")" $'-13\n2\nopen'
check_match "with that errno" "$ERR" "secret: Permission denied"

run stap -g -c 'mkdir made' -e 'probe lsm.inode_mkdir { if (pid() == target()) $return = -%{ EDQUOT %} }'
check_match "a short handler" "$ERR" "Disk quota exceeded"
run stap -g -c 'mkdir made' -e 'probe lsm.inode_mkdir { if (pid() == target()) $return = 5 }'
check_error "only an errno denies" "must be 0 or a negative errno, not 5"
run stap -e 'probe lsm.file_open { println(1) }'
check_error "a hook needs -g" 'needs guru mode \(-g\)'
run stap -g -p2 -e 'probe lsm.file_free_security { $return = -1 }'
check_error "a hook without a result" "cannot deny"
run stap -l 'lsm.socket_c*'
check_output "hooks are listed" $'lsm.socket_connect\nlsm.socket_create'

run stap -g -c 'cat open secret' -e 'probe kernel.function("security_file_open").return {
	if (pid() == target() && kernel_string(@entry($file->f_path->dentry->d_name->name)) == "open")
		$return = -12
}'
check_equal "a fault is injected" "$OUT" secret
check_match "as that errno" "$ERR" "open: Cannot allocate memory"
run stap -g -p2 -e 'probe kernel.function("security_file_open").return { if ($return == 0) $return = -5 }'
check_error "there is no result to read" "runs instead of the function"
run stap -p2 -e 'probe syscall.mkdir.return { $return = -5 }'
check_error "injection needs -g" "need stap -g"
run stap -g -c 'mkdir other' -e 'probe syscall.mkdir.return { if (pid() == target()) $return = -5 }'
if grep -qs within_error_injection_list /proc/kallsyms; then
	check_match "a system call fails" "$ERR" "Input/output error"
else
	check_error "the missing feature is named" "without CONFIG_FUNCTION_ERROR_INJECTION"
fi
