# shellcheck shell=bash
# Fetches what the guests run.  Packages are unpacked into a cache and never installed, and another
# suite gets package lists of its own, so this machine's boot files and sources stay as they are.
guest_cache=${GUEST_CACHE:-/var/cache/stap-guest}

# debian_mirror [-security]
debian_mirror() {
	# shellcheck disable=SC2016 # apt's own variable
	apt-get indextargets --format '$(REPO_URI)' "Codename: bookworm${1:-}" 'Origin: Debian' | sed -n 1p
}

# use_suite FOLDER SUITE [ARCHITECTURE]: makes FOLDER the current one, and sets `apt` to the options
# for SUITE.
use_suite() {
	apt=()
	cd "$1" || return
	[[ $2${3:-} != bookworm ]] || return 0
	apt=(-o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=/nonexistent
		-o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/lists" -o Dir::State::status=/dev/null)
	[[ -z ${3:-} ]] || apt+=(-o "APT::Architecture=$3" -o "APT::Architectures=$3")
	[[ ! -f release ]] || return 0
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $2 main" >sources.list
	[[ $2 != bookworm ]] || echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror -security) $2-security main" >>sources.list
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
	local folder=$guest_cache/$1 suite=bookworm meta=linux-image-cloud-amd64 image parts architecture=''
	case $1 in
	5.10) suite=bullseye ;;
	6.1) ;;
	6.1-arm64) meta=linux-image-cloud-arm64 architecture=arm64 ;;
	6.12-arm64) meta=linux-image-6.12-cloud-arm64 architecture=arm64 ;;
	6.12) meta=linux-image-6.12-cloud-amd64 ;;
	unstable) suite=unstable ;;
	*) echo "guest: unknown kernel series $1" >&2 && exit 2 ;;
	esac
	mkdir -p "$folder" && exec 8>"$folder/lock" && flock 8 && use_suite "$folder" $suite $architecture || exit
	if [[ ! -f release ]]; then
		image=$(kernel_parts "$meta" image)
		mapfile -t parts < <(kernel_parts "$image" 'base|binary|modules')
		unpack "$image" "${parts[@]}" || exit
		echo "${image#linux-image-}" >release
	fi
	[[ -z $2 || -d usr/lib/debug ]] || unpack "linux-image-$(<release)-dbg" || exit
	echo "$folder"
)

# fetch_emulator x86|arm: prints the folder that holds QEMU.  Debian 12's own, 7.2, can keep running
# kernel code that has been patched, so switching a tracepoint on and off is enough to hang or crash
# its guest.  Its package still provides the file server and the libraries.
fetch_emulator() (
	local folder=$guest_cache/qemu-$1
	mkdir -p "$folder" && exec 8>"$folder/lock" && flock 8 && use_suite "$folder" bookworm-backports || exit
	if [[ ! -f release ]]; then
		unpack qemu-system-{"$1",common,data} seabios || exit
		"$(echo usr/bin/qemu-system-*[h_]64)" --version >release || { rm release && exit 1; }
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

# Prints the folder of an arm64 user space, which is also the sysroot for building.  The packages are
# only unpacked, so what their scripts would have done is done here.
fetch_arm64_tree() (
	local folder=$guest_cache/tree-arm64 link
	local packages=base-files,bash,busybox-static,coreutils,dash,diffutils,findutils,grep,gzip,iproute2,kmod
	packages+=,libc-bin,mawk,mount,procps,python3,sed,strace,util-linux,binutils,gcc,libc6-dev,libstdc++6
	packages+=,libbpf-dev,libdw-dev,libelf-dev,libiberty-dev,libjansson-dev,liblzma-dev,libmicrohttpd-dev
	packages+=,libprotobuf-c-dev,libunistring-dev,zlib1g-dev,systemtap-sdt-dev,libc6-dbg,openjdk-17-jre-headless
	packages+=,nftables,libjemalloc2
	mkdir -p "$folder" && cd "$folder" && exec 8>lock && flock 8 || exit
	if ! grep -qsxF "$packages" release; then
		rm -rf root
		mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$packages" --skip=check/qemu \
			--aptopt="$(apt-config dump Acquire::Check-Valid-Until | grep . || echo 'Acquire::Check-Valid-Until "true";')" \
			bookworm root "$(debian_mirror)" >&2 || exit
		for link in bin sbin lib; do
			[[ -L root/$link ]] || { cp -al --remove-destination "root/$link/." "root/usr/$link" && rm -r "root/$link" && ln -s "usr/$link" "root/$link"; } || exit
		done
		find root/usr/lib -type l -lname '/*' | while read -r link; do ln -sfnr "root$(readlink "$link")" "$link"; done
		ln -s mawk root/usr/bin/awk && ln -s gcc root/usr/bin/cc || exit
		printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/sh >root/etc/passwd
		printf '%s\n' root:x:0: nogroup:x:65534: >root/etc/group
		echo "$packages" >release
	fi
	echo "$folder/root"
)
