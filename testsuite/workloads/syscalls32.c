/* syscalls32: a 32-bit program.  Its calls have numbers that mean others to a 64-bit one. */
// build syscalls32 on x86_64: -O2 -m32 -static -nostdlib -fno-pie -fno-stack-protector
void _start(void);

static long call(long number, long first, long second, long third, long fourth, long fifth)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third), "S"(fourth), "D"(fifth)
			 : "memory");
	return number;
}

void _start(void)
{
	call(64, 0, 0, 0, 0, 0);               /* getppid; semget in 64 bits */
	call(5, (long)"/no/file", 1, 0, 0, 0); /* open; fstat */
	call(19, 77, -5, 1, 0, 0);             /* lseek; readv */
	call(180, 77, 0x1000, 4, 3, 1);        /* pread64; nfsservctl */
	call(1, 0, 0, 0, 0, 0);                /* exit; write */
}
