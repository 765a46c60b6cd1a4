# shellcheck shell=bash
# Fetches what the guests run.  Packages are unpacked into a cache and never installed, and another
# suite gets package lists of its own, so this machine's boot files and sources stay as they are.
guest_cache=${GUEST_CACHE:-/var/cache/stap-guest}

# use_suite FOLDER SUITE: makes FOLDER the current one, and sets `apt` to the options for SUITE.
use_suite() {
	local mirror
	apt=()
	cd "$1" || return
	[[ $2 != bookworm ]] || return 0
	apt=(-o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=/nonexistent
		-o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/lists" -o Dir::State::status=/dev/null)
	[[ ! -f release ]] || return 0
	# shellcheck disable=SC2016 # apt's own variable
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
	mkdir -p lists/partial && apt-get -qq "${apt[@]}" update >&2
}

unpack() {
	local package
	for package; do
		apt-get -qq "${apt[@]}" download "$package" 2>/dev/null || {
			echo "guest: cannot download $package" >&2
			return 1
		}
		dpkg -x "$package"_*.deb . && rm "$package"_*.deb || return
	done
}

# kernel_parts PACKAGE KINDS: the versioned kernel packages that PACKAGE depends on.
kernel_parts() {
	apt-cache "${apt[@]}" depends "$1" | sed -En "s/^ *Depends: (linux-($2)-[0-9].*)/\1/p"
}

# fetch_kernel SERIES WITH-DWARF: prints the folder that holds it.
fetch_kernel() (
	local folder=$guest_cache/$1 suite=bookworm meta=linux-image-cloud-amd64 image parts
	case $1 in
	5.10) suite=bullseye ;;
	6.1) ;;
	6.12) meta=linux-image-6.12-cloud-amd64 ;;
	unstable) suite=unstable ;;
	*) echo "guest: unknown kernel series $1" >&2 && exit 2 ;;
	esac
	mkdir -p "$folder" && exec 8>"$folder/lock" && flock 8 && use_suite "$folder" $suite || exit
	if [[ ! -f release ]]; then
		image=$(kernel_parts "$meta" image)
		mapfile -t parts < <(kernel_parts "$image" 'base|binary|modules')
		unpack "$image" "${parts[@]}" || exit
		echo "${image#linux-image-}" >release
	fi
	[[ -z $2 || -d usr/lib/debug ]] || unpack "linux-image-$(<release)-dbg" || exit
	echo "$folder"
)

# Prints the folder that holds QEMU.  Debian 12's own, 7.2, can keep running kernel code that has
# been patched, as attaching a probe does, and so crashes the guest.  Its package still provides
# the file server and the libraries.
fetch_emulator() (
	local folder=$guest_cache/qemu
	mkdir -p "$folder" && exec 8>"$folder/lock" && flock 8 && use_suite "$folder" bookworm-backports || exit
	if [[ ! -f release ]]; then
		unpack qemu-system-{x86,common,data} seabios || exit
		usr/bin/qemu-system-x86_64 --version >release || { rm release && exit 1; }
	fi
	echo "$folder"
)

# fetch_programs PACKAGE...: prints the folder of their programs.  Installing a server would start it.
fetch_programs() (
	local folder=$guest_cache/programs-$1
	mkdir -p "$folder" && exec 8>"$folder/lock" && flock 8 && use_suite "$folder" bookworm || exit
	[[ -f release ]] || { unpack "$@" && touch release; } || exit
	echo "$folder/usr/bin"
)
