/* odd_returns SCENE: return instructions of x86-64 in the cases where doing their work for them
 * could go wrong.  Each function starts with a push, which the kernel emulates, so only a return
 * can make it map its page for single steps. */
// build odd_returns on x86_64: -O2 -g -no-pie -mno-red-zone
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define FUNCTION(name, code)                                                                     \
	long name(long number);                                                                  \
	extern char name##_return[];                                                             \
	__asm__(".text; .type " #name ", @function; " #name ": .cfi_startproc; push %rdi; " code \
		"; .cfi_endproc; .size " #name ", . - " #name)

FUNCTION(plain, "pop %rax; inc %rax; plain_return: ret");
FUNCTION(again, "pop %rax; dec %rdi; js again_return; call again; again_return: ret");
FUNCTION(popping, "pop %rax; popping_return: ret $8");
FUNCTION(wild, "pop %rax; mov %rax, (%rsp); wild_return: ret");
FUNCTION(stepping, "pop %rax; pushf; orq $0x100, (%rsp); popf; nop; stepping_return: ret");

static volatile long traps_in_caller;
extern char after_stepping[];

static void on_fault(int number, siginfo_t *fault, void *context)
{
	(void)number, (void)fault;
	const greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
	dprintf(1, "the fault is at %llx\n", saved[REG_RIP]);
	_exit(0);
}

static void on_trap(int number, siginfo_t *trap, void *context)
{
	(void)number, (void)trap;
	greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
	if (saved[REG_RIP] >= (greg_t)stepping && saved[REG_RIP] <= (greg_t)stepping_return)
		return;
	traps_in_caller += saved[REG_RIP] == (greg_t)after_stepping;
	saved[REG_EFL] &= ~0x100;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
	sigaction(number, &(struct sigaction){ .sa_sigaction = handler, .sa_flags = SA_SIGINFO },
		  NULL);
}

static int has_been_stepped(void)
{
	char line[4096];
	int found = 0;
	FILE *maps = fopen("/proc/self/maps", "r");
	while (fgets(line, sizeof(line), maps))
		found |= strstr(line, "[uprobes]") != NULL;
	fclose(maps);
	return found;
}

int main(int count, char **arguments)
{
	const char *scene = count > 1 ? arguments[1] : "";
	long result = 0;
	if (strcmp(scene, "plain") == 0) {
		for (int call = 0; call < 1000; call++)
			result = plain(result);
		printf("%s ", has_been_stepped() ? "stepped" : "direct");
	} else if (strcmp(scene, "again") == 0) {
		result = again(5);
	} else if (strcmp(scene, "popping") == 0) {
		__asm__ volatile("mov %%rsp, %0; push $0; call popping; sub %%rsp, %0"
				 : "=&b"(result)
				 :
				 : "rax", "memory");
	} else if (strcmp(scene, "wild") == 0) {
		handle(SIGSEGV, on_fault);
		result = wild(0x4141414141414141);
	} else if (strcmp(scene, "stepping") == 0) {
		handle(SIGTRAP, on_trap);
		__asm__ volatile("call stepping; after_stepping: nop" ::: "rax", "memory");
		result = traps_in_caller;
	}
	printf("%ld\n", result);
	return 0;
}
