# shellcheck shell=bash
# needs: stock slow
# timeout: 120
# The NFS aliases, with the guest as its own server.  The test answers in place of mountd.
# shellcheck source=testsuite/lib/modules.sh
. "$SOURCE/testsuite/lib/modules.sh"
# shellcheck source=testsuite/lib/aliases.sh
. "$SOURCE/testsuite/lib/aliases.sh"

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
# Newer kernels do not choose a port by themselves.
echo 1 2>/dev/null >/proc/fs/nfsd/threads || { echo tcp 2049 >/proc/fs/nfsd/portlist && echo 1 >/proc/fs/nfsd/threads; }
echo Y 2>/dev/null >/proc/fs/nfsd/v4_end_grace || true
check mounting busybox mount -t nfs4 -o vers=4.1,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ mounted

work='cd mounted; mkdir folder; cd folder; test -e absent
dd if=/dev/zero of=old bs=300 seek=1 count=1 conv=fsync oflag=direct status=none
dd if=old of=/dev/null bs=512 count=1 iflag=direct status=none; mv old new; rm new'
run stap -I "$HERE/data/library" "$HERE/data/nfs.stp" -c "$work"
check_output operations "some client 127.0.0.1 2049 6 100003 4 4 0100644 (ISREG)
some nfs.fop.fsync old
some nfs.fop.open old
some nfs.fop.read_iter.return 512
some nfs.fop.release old
some nfs.fop.write_iter old folder 300 300
some nfsd.create folder
some nfsd.dispatch 127.0.0.1 100003 4 6
some nfsd.proc.create folder
some nfsd.proc.lookup 0
some nfsd.proc.lookup.return nfsderr 2(NFSERR_NOENT)
some nfsd.proc.read 512, 0
some nfsd.proc.remove new
some nfsd.proc.rename old, new
some nfsd.proc.write 300, 300
some nfsd.read 512, 0
some nfsd.rename old, new
some nfsd.unlink new
some nfsd.write 300, 300"

# Five bytes go through the page cache into the second page of a file, and come back.
work='cd mounted; test -e absent; printf 12345 | dd of=first bs=4100 seek=1 conv=notrunc status=none
echo 1 >/proc/sys/vm/drop_caches; dd if=first of=/dev/null bs=8192 status=none; mv first second; rm second'
run stap -I "$HERE/data/library" "$HERE/data/nfs_client.stp" -c "$work"
check_output "the client, and RPC" "some nfs.aop.readahead 4105 2
some nfs.aop.set_page_dirty 1
some nfs.aop.write_begin 4100 4105 1
some nfs.aop.write_end 4100 4105 1
some nfs.aop.writepage 1
some nfs.proc.lookup 127.0.0.1 6 4 6
some nfs.proc.lookup.return -2
some nfs.proc.open first
some nfs.proc.read 0 4105
some nfs.proc.read_done 4105
some nfs.proc.release first
some nfs.proc.remove second
some nfs.proc.rename first, second
some nfs.proc.write_done 9
some nfs.proc.write_setup 4096 9
some sunrpc client 127.0.0.1 100003 4 6 2049
some sunrpc.svc.process 127.0.0.1 100003 4 1 6
some sunrpc.svc.send 127.0.0.1 100003 4 1 6"

load_module nfsv3
run stap -L '{nfs.{fop,aop,proc},sunrpc.{clnt,sched,svc},nfsd}.{*,*.return}'
grep -vE '^[a-z.]*\.(entries|entry) |^(nfs|sunrpc)\.[a-z]*\.return|^nfsd(\.proc)?\.return' <<<"$OUT" | sum_every_variable 1 >all.stp
check 'there are aliases' test "$(grep -c . all.stp)" -gt 140
run stap -w -DMAXERRORS=50 -DMAXSKIPPED=100000 all.stp -c "$work; cd ..; mkdir again
	busybox mount -t nfs4 -o vers=4.2,addr=127.0.0.1,clientaddr=127.0.0.1 127.0.0.1:/ again; umount again"
check_equal 'every variable can be read' "$STATUS $(grep ERROR <<<"$ERR")" '0 '

umount mounted
echo 0 >/proc/fs/nfsd/threads
umount -l exported
