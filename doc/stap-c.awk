# Copies the first file, with the names that the others define in place of @PRELUDE@.
# A comment at the start of a file, or after an empty line, is a heading.
FNR == 1 { files++; is_after_gap = 1 }
files == 1 { page[++lines] = $0; next }
is_after_gap && /^\/\* / { sub(/^\/\* /, ""); sub(/ \*\/$/, ""); names = names ".SS " $0 "\n" }
/^(#define|static|typedef|extern|struct) / {
	name = /^#/ ? $2 : $0
	sub(/ *[[(;{=].*/, "", name)
	if (!/^struct/)
		sub(/.*[ *]/, "", name)
	if (name !~ /^__/ || name ~ /^__(GFP|TASK|task|pa$|va$|user$|[us][0-9]|[bl]e[0-9]*$)/)
		names = names name "\n"
}
{ is_after_gap = $0 == "" }
END {
	for (line = 1; line <= lines; line++)
		printf "%s", page[line] == "@PRELUDE@" ? names : page[line] "\n"
}
