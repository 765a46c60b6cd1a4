# shellcheck shell=bash
cat >numeric <<'END'
/* bpf */ /* pure */ 0xb7, $$, -, -, 7; 0x65, $n, -, out, -3; 0x0f, $$, $n, -, -; label, out;
END
cat >mnemonic <<'END'
alloc $p, BPF_MAXSTRINGLEN, align
stxdw [$p+8], r1; stb [r10-1], 3; ldxw $v, [$p]; lddw r2, 0x123456789; arsh32 $v, 3
jset $v, r2, done
call $t, ktime_get_ns; call -, printf, "%d %s\n", $t, "x"; call $s, sprintf, "%*d", 3, $ctx
register_error $s; jump_to_catch "oh"; terminate
done: call -, exit
END
