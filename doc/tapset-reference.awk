# Writes the tapset reference from the doc comments of the files that it is given.
#
# A file's first line is "# Title".  A comment in /** */ describes the definitions that follow it,
# up to the next blank line outside a body.  Names that start with two underscores are left out,
# unless they have such a comment.

function flush(    number) {
	if (count > 0) {
		if (!titled) {
			body = body "\n## " title "\n"
			contents = contents (contents == "" ? "" : " |\n") "[" title "](#" anchor(title) ")"
			titled = 1
		}
		body = body "\n```\n"
		for (number = 1; number <= count; number++)
			body = body signatures[number] "\n"
		body = body "```\n" text "\n"
	}
	count = 0
	text = ""
}

function anchor(words) {
	words = tolower(words)
	gsub(/[^a-z0-9 -]/, "", words)
	gsub(/ /, "-", words)
	return words
}

function add_comment_line(line) {
	in_comment = !sub(/ *\*\/$/, "", line)
	sub(/^ ?\* ?/, "", line)
	gsub(/\.  /, ". ", line)
	if (line ~ /^- / && text !~ /\n- /)
		text = text "\n"
	text = text (text == "" ? "" : "\n") line
}

# Takes a definition whose head may go on in the next lines.
function add_definition(head,    line) {
	while (head ~ /,$/ && head !~ /[={]/ && (getline line) > 0) {
		sub(/^[ \t]*/, "", line)
		head = head " " line
	}
	if (head ~ /^probe /)
		sub(/ *\+?=.*/, "", head)
	sub(/ *(\{|%\().*/, "", head)
	sub(/\):[0-9]+$/, ")", head)
	sub(/^function /, "", head)
	sub(/^@define /, "@", head)
	if (text != "" && head !~ /^probe __/)
		signatures[++count] = head
}

FNR == 1 {
	flush()
	title = substr($0, 3)
	titled = 0
}
in_comment { add_comment_line($0); next }
/^\/\*\*/ {
	flush()
	sub(/^\/\*\* */, "")
	add_comment_line($0)
	next
}
/^(\{|%\()$/ { in_body = 1 }
/^(\}|%\))$/ { in_body = 0 }
/^(function|global|@define) / || /^probe [^{]*=/ { add_definition($0) }
/^$/ && !in_body { flush() }

END {
	flush()
	print "# Tapset reference\n"
	print "The functions, probe aliases, macros and variables that every script can use. A type"
	print "follows a colon. Most aliases also set `name`. [probes.md](probes.md) has the system call"
	print "aliases, and [writing-tapsets.md](writing-tapsets.md) tells how to add to the library."
	print "`make tapset-reference` writes this page from the comments in `tapsets/`.\n"
	printf "%s\n%s", contents, body
}
