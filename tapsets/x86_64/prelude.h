/* x86-64 */
#define __x86_64__ 1
#define PAGE_SHIFT 12
#define L1_CACHE_BYTES 64
#define THREAD_SIZE (PAGE_SIZE << (IS_ENABLED(CONFIG_KASAN) ? 3 : 2))
#define TASK_SIZE ((1UL << 47) - PAGE_SIZE)
#define __START_KERNEL_map 0xffffffff80000000UL
extern unsigned long page_offset_base;
extern unsigned long vmemmap_base;
extern unsigned long phys_base;
#define PAGE_OFFSET (page_offset_base)
#define vmemmap ((struct page *)vmemmap_base)
#define __va(address) ((void *)((unsigned long)(address) + PAGE_OFFSET))
static unsigned long __physical(unsigned long address)
{
	return address >= __START_KERNEL_map ? address - __START_KERNEL_map + phys_base : address - PAGE_OFFSET;
}
#define page_address(page) __va(page_to_phys(page))
#define virt_to_page(address) pfn_to_page(PFN_DOWN(__pa(address)))
static int preempt_count(void)
{
	return this_cpu_read(__either(pcpu_hot.preempt_count, __preempt_count)) & INT_MAX;
}
#define task_pt_regs(task) ((struct pt_regs *)(task_stack_page(task) + THREAD_SIZE - 16 * IS_ENABLED(CONFIG_X86_FRED)) - 1)
#define instruction_pointer(registers) ((registers)->ip)
#define kernel_stack_pointer(registers) ((registers)->sp)
#define user_stack_pointer(registers) ((registers)->sp)
#define frame_pointer(registers) ((registers)->bp)
#define regs_return_value(registers) ((registers)->ax)
#define user_mode(registers) (((registers)->cs & 3) != 0)
#define syscall_get_nr(task, registers) ((int)(registers)->orig_ax)
#define syscall_get_return_value(task, registers) ((long)(registers)->ax)

/* Page tables */
extern unsigned int pgdir_shift;
#define PGDIR_SHIFT (__either(CONFIG_PGTABLE_LEVELS, 5) == 5 ? pgdir_shift : 39)
#define PUD_SHIFT 30
#define PMD_SHIFT 21
#define PTE_PFN_MASK 0x000ffffffffff000UL
#define _PAGE_PRESENT 1UL
#define _PAGE_RW 2UL
#define _PAGE_USER 4UL
#define _PAGE_ACCESSED 0x20UL
#define _PAGE_DIRTY 0x40UL
#define _PAGE_PSE 0x80UL
#define _PAGE_PROTNONE 0x100UL
#define _PAGE_NX (1UL << 63)
static void *__next_level(const void *entry, unsigned long address, int shift)
{
	return (u64 *)__va(*(const u64 *)entry & PTE_PFN_MASK) + (address >> shift & 511);
}
#define pgd_offset(mm, address) ((mm)->pgd + ((unsigned long)(address) >> PGDIR_SHIFT & 511))
#define p4d_offset(entry, address) ((p4d_t *)(PGDIR_SHIFT == 39 ? (void *)(entry) : __next_level(entry, address, 39)))
#define pud_offset(entry, address) ((pud_t *)__next_level(entry, address, PUD_SHIFT))
#define pmd_offset(entry, address) ((pmd_t *)__next_level(entry, address, PMD_SHIFT))
#define pte_offset_kernel(entry, address) ((pte_t *)__next_level(entry, address, PAGE_SHIFT))
#define pud_val(entry) ((entry).pud)
#define pmd_val(entry) ((entry).pmd)
#define __is_empty(word) (!((word) & ~(_PAGE_ACCESSED | _PAGE_DIRTY)))
#define __is_no_table(word) (((word) & (_PAGE_PRESENT | _PAGE_RW | _PAGE_PSE)) != (_PAGE_PRESENT | _PAGE_RW))
#define pgd_none(entry) __is_empty(pgd_val(entry))
#define p4d_none(entry) __is_empty(p4d_val(entry))
#define pud_none(entry) __is_empty(pud_val(entry))
#define pmd_none(entry) __is_empty(pmd_val(entry))
#define pte_none(entry) __is_empty(pte_val(entry))
#define pgd_bad(entry) __is_no_table(pgd_val(entry))
#define p4d_bad(entry) __is_no_table(p4d_val(entry))
#define pud_bad(entry) __is_no_table(pud_val(entry))
#define pmd_bad(entry) __is_no_table(pmd_val(entry))
#define pgd_present(entry) (!!(pgd_val(entry) & _PAGE_PRESENT))
#define p4d_present(entry) (!!(p4d_val(entry) & _PAGE_PRESENT))
#define pud_present(entry) (!!(pud_val(entry) & _PAGE_PRESENT))
#define pmd_present(entry) (!!(pmd_val(entry) & (_PAGE_PRESENT | _PAGE_PROTNONE | _PAGE_PSE)))
#define pte_present(entry) (!!(pte_val(entry) & (_PAGE_PRESENT | _PAGE_PROTNONE)))
#define pud_leaf(entry) (!!(pud_val(entry) & _PAGE_PSE))
#define pmd_leaf(entry) (!!(pmd_val(entry) & _PAGE_PSE))
#define pud_large(entry) pud_leaf(entry)
#define pmd_large(entry) pmd_leaf(entry)
#define pte_write(entry) (!!(pte_val(entry) & _PAGE_RW))
#define pte_young(entry) (!!(pte_val(entry) & _PAGE_ACCESSED))
#define pte_dirty(entry) (!!(pte_val(entry) & _PAGE_DIRTY))
/* An entry that is not present holds its frame's number inverted. */
static unsigned long __frame_of(unsigned long word) { return PFN_DOWN((word && !(word & _PAGE_PRESENT) ? ~word : word) & PTE_PFN_MASK); }
#define pmd_pfn(entry) (__frame_of(pmd_val(entry)) & (pmd_leaf(entry) ? ~511UL : ~0UL))
