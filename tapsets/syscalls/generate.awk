# Prints one of the files that are made from the tables of system calls.
#
#   awk -v output=WHAT -f generate.awk numbers.syscalls kinds.table calls.table
#
# WHAT is `provider` (a C string for the provider), `decoders`, `names`, `syscall`, or the first
# component of another family of aliases, such as `nd_syscall`.

function fail(message) {
	print FILENAME ":" FNR ": " message >"/dev/stderr"
	failed = 1
	exit 1
}

# Reading

function read_numbers(words, count,    index_, parts, row, number) {
	for (index_ = 3; index_ <= count; index_++) {
		row = split(words[index_], parts, "=") == 2 ? parts[2] : parts[1]
		number = words[2] + index_ - 3
		selectors[row] = selectors[row] " " (2 * number + (words[1] == "compat"))
		names[words[1]] = names[words[1]] " " number "=" parts[1]
		numbered[++numbered_count] = row
	}
}

function read_kind(words, count,    index_, kind, item) {
	kind = kinds[++kind_count] = words[1]
	style[kind] = words[2]
	type[kind] = words[3]
	gsub(/~/, " ", type[kind])
	for (index_ = 4; index_ <= count; index_++) {
		item = words[index_]
		if (style[kind] == "names")
			sub(/=/, "/0xffffffff=", item)
		details[kind] = details[kind] (index_ > 4 ? " " : "") item
	}
}

function read_argument(call, word,    parts, spellings, position, kind) {
	split(word, parts, ":")
	kind = parts[2]
	if (!(kind in style))
		fail("unknown kind '" kind "'")
	if (!(kind in code))
		coded[code[kind] = ++code_count] = kind
	position = ++argument_count[call]
	kind_of[call, position] = kind
	if (split(parts[1], spellings, "/") == 1) {
		spellings[2] = spellings[1]
		sub(/_uaddr$/, "", spellings[2])
	}
	variable[call, position] = spellings[1]
	parameter[call, position] = spellings[2]
}

function add_call(call) {
	calls[++call_count] = call
	argument_count[call] = 0
	result_format[call] = 1
}

function read_call(row,    brace, words, count, spellings, call, index_, ending) {
	if ((brace = index(row, "{"))) {
		ending = substr(row, brace + 1)
		sub(/ *}$/, "", ending)
		row = substr(row, 1, brace - 1)
	}
	count = split(row, words)
	split(words[1], spellings, ",")
	add_call(call = spellings[1])
	other_name[call] = spellings[2]
	statements[call] = ending
	for (index_ = 2; index_ <= count && words[index_] != "->"; index_++)
		read_argument(call, words[index_])
	if (index_ < count)
		result_format[call] = words[count] == "hex" ? 2 : 3
}

function read_row(    words, count) {
	count = split(pending, words)
	if (count && pending_file ~ /\.syscalls$/)
		read_numbers(words, count)
	else if (count && pending_file ~ /kinds\.table$/)
		read_kind(words, count)
	else if (words[1] == "=compat")
		compat_count = split(substr(pending, length("=compat") + 1), compat_names)
	else if (count)
		read_call(pending)
	pending = ""
}

/^#/ { next }
/^\t/ { pending = pending " " substr($0, 2); next }
{ read_row(); pending = $0; pending_file = FILENAME }

# The provider's table: a line for each call, in the form that syscall_table.c describes.

function role(kind) {
	if (style[kind] == "text" || style[kind] == "buffer")
		return "T"
	return style[kind] == "wide" ? "W" : style[kind] == "split" ? "S" : "-"
}

function print_provider(    index_, call, position, line, kind) {
	print "/* Made by tapsets/syscalls/generate.awk. */"
	for (index_ = 1; index_ <= call_count; index_++) {
		call = calls[index_]
		line = call "|" selectors[call]
		for (position = 1; position <= argument_count[call]; position++) {
			kind = kind_of[call, position]
			line = line "|" role(kind) "$" parameter[call, position] " " type[kind]
		}
		print "\"\\n" line "\""
	}
}

# Aliases

# The expression that shows VALUE, an argument of that KIND at POSITION.
function shown(kind, value, position) {
	if (style[kind] == "number")
		return "sprintf(\"" details[kind] "\", " value ")"
	if (style[kind] == "wide" || style[kind] == "split")
		return "sprint(" value ")"
	if (style[kind] == "buffer" || style[kind] == "custom")
		return "__syscall_" kind "(" value ", " position ")"
	if (style[kind] == "structure")
		return "(__syscall_can_show(" value ") ? __syscall_" kind "(" value ") : " \
		       "__syscall_unshown(" value "))"
	return "__syscall_" kind "(" value ")"
}

function assignments(call, position,    name, kind, value, stem) {
	name = stem = variable[call, position]
	kind = kind_of[call, position]
	value = "$" parameter[call, position]
	if (style[kind] == "text")
		return " " name " = " shown(kind, value) " " name "_unquoted = __syscall_unquoted(" \
		       value ")" (name ~ /_str$/ ? "" : " " name "_uaddr = " value)
	if (style[kind] ~ /^(number|wide|split)$/)
		return " " name " = " value
	sub(/_uaddr$/, "", stem)
	return " " name " = " value " " stem "_str = " shown(kind, value, position)
}

function prologue(call,    position, text, codes) {
	for (position = 1; position <= argument_count[call]; position++) {
		text = text assignments(call, position)
		codes = sprintf("%02x", code[kind_of[call, position]]) codes
	}
	return text statements[call] " argstr = " (codes == "" ? "\"\"" : "__syscall_arguments(0x" codes ")")
}

function print_alias(alias, call, name, suffix,    target) {
	target = "kernel.syscall(\"" call "\")" suffix
	print "probe syscall." alias " = " target " { name = \"" name "\"" prologue(call) " }"
	print "probe syscall." alias ".return = " target ".return { name = \"" name "\"" \
	      " retval = $return retstr = return_str(" result_format[call] ", $return) }"
}

function print_aliases(    index_, call, other, keeps_name) {
	for (index_ = 1; index_ <= call_count; index_++) {
		call = calls[index_]
		print_alias(call, call, call, "")
		other = other_name[call]
		keeps_name = sub(/^\+/, "", other)
		if (other != "")
			print_alias(other, call, keeps_name ? call : other, ".synonym")
	}
	for (index_ = 1; index_ <= compat_count; index_++) {
		call = compat_names[index_]
		gsub(/^compat_(sys_)?|(16|32)$/, "", call)
		print_alias(compat_names[index_], call, call, ".synonym.compat")
	}
}

function print_family_member(name) {
	sub(/^\+/, "", name)
	if (name == "" || printed[name]++)
		return
	print "probe " output "." name " = syscall." name " {}"
	print "probe " output "." name ".return = syscall." name ".return {}"
}

function print_family(    index_) {
	for (index_ = 1; index_ <= call_count; index_++) {
		print_family_member(calls[index_])
		print_family_member(other_name[calls[index_]])
	}
	for (index_ = 1; index_ <= compat_count; index_++)
		print_family_member(compat_names[index_])
}

# Decoders

# A whole register, as the C type of KIND sees it.
function narrowed(kind) {
	if (style[kind] == "names" || style[kind] == "flags")
		return "value"
	if (type[kind] == "long")
		return "__builtin_in_compat_syscall() ? low : value"
	if (type[kind] == "umode_t")
		return "value & 0xffff"
	return type[kind] == "int" ? "low" : type[kind] == "unsigned int" ? "value & 0xffffffff" : "value"
}

# syscall_decoder.c cuts the unused branches out of this tree.
function print_choice(first, last, indent,    middle) {
	if (first == last) {
		print indent "return " shown(coded[first], narrowed(coded[first]), "position")
		return
	}
	middle = int((first + last) / 2)
	print indent "if (kind <= " middle ") {"
	print_choice(first, middle, indent "\t")
	print indent "} else {"
	print_choice(middle + 1, last, indent "\t")
	print indent "}"
}

function print_arguments(    kind) {
	print "# KINDS has a byte for each argument, so that all calls share this one function."
	print "function __syscall_arguments:string(kinds:long)\n{"
	print "\tfor (position = 1; (kind = kinds & 0xff); position++) {"
	for (kind in code)
		if (kind ~ /^(creation_mode|futex_timeout|futex_second)$/)
			print "\t\tif (kind == " code[kind] " && __syscall_lacks_" kind "(position)) break"
	print "\t\ttext .= position > 1 ? \", \" : \"\""
	print "\t\tvalue = __builtin_argument(position)"
	print "\t\tif (kind == " code["offset"] " || kind == " code["position"] ") {"
	print "\t\t\tif (__builtin_in_compat_syscall())"
	print "\t\t\t\tvalue |= __builtin_argument(++position) << 32"
	print "\t\t\telse if (kind == " code["position"] ")"
	print "\t\t\t\tposition++"
	print "\t\t}"
	print "\t\ttext .= __syscall_show(kind, value, position)"
	print "\t\tkinds >>= 8"
	print "\t}\n\treturn text\n}"
}

function print_decoders(    index_, kind) {
	for (index_ = 1; index_ <= kind_count; index_++) {
		kind = kinds[index_]
		if (style[kind] == "names" || style[kind] == "flags")
			print "function __syscall_" kind ":string(value:long) { return " \
			      "__builtin_flag_names(value & 0xffffffff, \"" details[kind] "\") }"
	}
	print "private function __syscall_show:string(kind:long, value:long, position:long)\n{"
	print "\tlow = value << 32 >> 32"
	print_choice(1, code_count, "\t")
	print "}"
	print_arguments()
}

function print_names(abi) {
	print "function __" abi "_syscall_name:string(nr:long) { return __builtin_name_of(nr, \"" \
	      substr(names[abi], 2) "\") }"
}

END {
	if (failed)
		exit 1
	read_row()
	for (item = 1; item <= numbered_count; item++)
		if (!(numbered[item] in argument_count))
			add_call(numbered[item])
	if (output == "provider") {
		print_provider()
		exit
	}
	print "# Made by tapsets/syscalls/generate.awk.\n"
	if (output == "syscall") {
		print_aliases()
	} else if (output == "decoders") {
		print_decoders()
	} else if (output == "names") {
		print_names("native")
		print_names("compat")
	} else {
		print_family()
	}
}
