# shellcheck shell=bash disable=SC2016
# The target is a made-up kernel, so that every answer is known.
mkdir -p root/boot
printf '%s\n' 'CONFIG_HZ=250' 'CONFIG_ON=y' 'CONFIG_ALSO=y' '# CONFIG_OFF is not set' \
	'CONFIG_NAME="some text"' 'CONFIG_BASE=0x100' >root/boot/config-6.10.3-2-test

# decides ANSWER CONDITION [OPTION...]
decides() {
	run stap -p1 -r 6.10.3-2-test --sysroot root "${@:3}" -e "probe %( $2 %? yes %: no %) {}" 5 word
	check_match "$2" "$OUT" "probe $1 "
}
decides yes 'kernel_v > "6.9"'
decides yes 'kernel_v == "6.10.3"'
decides no 'kernel_vr == "6.10.3"'
decides yes 'kernel_vr == "6.10.*-test"'
decides no 'kernel_v != "6.*"'
decides yes 'systemtap_v >= "5.3"'
decides yes 'systemtap_v < "2.0"' --compatible 1.8
decides yes 'arch == "x86*" && runtime == "bpf"'
decides no 'guru_mode == 1'
decides yes 'guru_mode == 1' -g
decides yes 'systemtap_privilege != "stapusr"'
decides yes 'CONFIG_ON == "[ym]" && CONFIG_OFF == "" && CONFIG_NAME == "some text"'
decides yes 'CONFIG_HZ > 99 && CONFIG_BASE == 256 && CONFIG_HZ < CONFIG_BASE'
decides yes 'CONFIG_ON == CONFIG_ALSO'
decides yes '$# == 2 && $1 < 10 && @2 == "word" && @# == "2"'
decides yes '1 == 1 || 1 == 0 && 1 == 0'
decides no '1 == 0 && 1 == 0 || 1 == 0'
decides no '$# > 2 && @3 == "absent"'

run stap -p1 -e 'probe %( 1 == 0 %? $9 %( 1 == 1 %? a %: b %) %: %( 2 > 1 %? c %) %) {}'
check_match "arms nest, and an untaken one may name a missing argument" "$OUT" 'probe c '
