# shellcheck shell=bash
run stap -e 'probe oneshot {
	ansi_clear_screen() ansi_set_color(31) ansi_set_color2(32, 44) ansi_set_color3(33, 45, 1)
	ansi_reset_color() ansi_cursor_move(3, 7) ansi_new_line() ansi_cursor_hide()
	ansi_cursor_show() ansi_cursor_save() ansi_cursor_restore()
}'
check_output 'the sequences of ECMA-48' \
	$'\e[1;1H\e[J\e[31m\e[44;32m\e[45;33;1m\e[0;0m\e[7;3H\n\e[?25l\e[?25h\e[s\e[u'
