# shellcheck shell=bash
# Loads kernel modules in a guest, which has neither kmod nor modules.dep.

# load_module NAME [PARAMETER...]: also loads what it depends on.
load_module() {
	local name=${1//-/_} folder needed
	[[ ! -d /sys/module/$name ]] || return 0
	folder=/lib/modules/$(uname -r)
	local file
	file=$(grep -m 1 "/${name//_/[-_]}\.ko" "$folder/modules.order")
	if [[ -f $folder/$file ]]; then cp "$folder/$file" "$name.ko"; else busybox xzcat "$folder/$file.xz" >"$name.ko"; fi
	needed=$(grep -azm 1 -o '^depends=.*' "$name.ko" | tr -d '\0')
	needed=${needed#depends=}
	for needed in ${needed//,/ }; do load_module "$needed" || return; done
	busybox insmod "$name.ko" "${@:2}"
}
