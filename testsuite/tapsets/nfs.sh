# shellcheck shell=bash
# needs: 6.12
# The NFS aliases, with the guest as its own server.  The test answers in place of mountd.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"

load_module nfsd || unsupported 'no NFS modules'
load_module nfsv4 || unsupported 'no NFS modules'
mkdir exported mounted
mount -t tmpfs none exported
mount -t nfsd none /proc/fs/nfsd
never=2147483647 caches=/proc/net/rpc
echo "nfsd 127.0.0.1 $never local" >$caches/auth.unix.ip/channel
echo "local $PWD/exported $never $((0x2402)) 0 0 0" >$caches/nfsd.export/channel
printf 'local 1 \\x00000000 %s\n' "$never $PWD/exported" >$caches/nfsd.fh/channel
echo '-3 +4' >/proc/fs/nfsd/versions
echo 1 >/proc/fs/nfsd/threads
echo Y 2>/dev/null >/proc/fs/nfsd/v4_end_grace || true
check mounting busybox mount -t nfs4 -o vers=4.1,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ mounted

work='cd mounted; mkdir folder; cd folder; test -e absent
dd if=/dev/zero of=old bs=300 seek=1 count=1 conv=fsync oflag=direct status=none
dd if=old of=/dev/null bs=512 count=1 iflag=direct status=none; mv old new; rm new'
run stap -I "$HERE/data/library" "$HERE/data/nfs.stp" -c "$work"
check_output operations "some client 127.0.0.1 2049 6 100003 4 4 S_IFREG
some nfs.fop.fsync old
some nfs.fop.open old
some nfs.fop.read_iter.return 512
some nfs.fop.release old
some nfs.fop.write_iter old folder 300 300
some nfsd.create folder
some nfsd.dispatch 127.0.0.1 100003 4 6
some nfsd.proc.create folder
some nfsd.proc.lookup 0
some nfsd.proc.lookup.return 2 (NFSERR_NOENT)
some nfsd.proc.read 512, 0
some nfsd.proc.remove new
some nfsd.proc.rename old, new
some nfsd.proc.write 300, 300
some nfsd.read 512, 0
some nfsd.rename old, new
some nfsd.unlink new
some nfsd.write 300, 300"

umount mounted
echo 0 >/proc/fs/nfsd/threads
umount -l exported
