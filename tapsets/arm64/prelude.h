/* arm64 */
#define __aarch64__ 1
#define PAGE_SHIFT (IS_ENABLED(CONFIG_ARM64_64K_PAGES) ? 16 : IS_ENABLED(CONFIG_ARM64_16K_PAGES) ? 14 : 12)
#define L1_CACHE_BYTES 64
#define THREAD_SIZE (PAGE_SHIFT == 16 ? PAGE_SIZE : 16384UL << IS_ENABLED(CONFIG_KASAN))
#define TASK_SIZE (1UL << CONFIG_ARM64_VA_BITS)
extern long memstart_addr;
extern unsigned long kimage_voffset;
#define PAGE_OFFSET (-(1UL << CONFIG_ARM64_VA_BITS))
#define vmemmap (__first_mapped_page - (memstart_addr >> PAGE_SHIFT))
#define __va(address) ((void *)(((unsigned long)(address) - memstart_addr) | PAGE_OFFSET))
static unsigned long __physical(unsigned long address)
{
	return address - PAGE_OFFSET < -PAGE_OFFSET / 2 ? address - PAGE_OFFSET + memstart_addr : address - kimage_voffset;
}
/* The page that PAGE_OFFSET maps.  This needs none of the kernel's variables, which Debian's does not list. */
#define __first_mapped_page ((struct page *)(LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0) ? 0 - (-PAGE_OFFSET >> PAGE_SHIFT) * sizeof(struct page) : -(1UL << 30) - (-PAGE_OFFSET - (1UL << (CONFIG_ARM64_VA_BITS > 48 ? 47 : CONFIG_ARM64_VA_BITS - 1)) >> PAGE_SHIFT) * sizeof(struct page)))
#define page_address(page) ((void *)(PAGE_OFFSET + ((unsigned long)((page) - __first_mapped_page) << PAGE_SHIFT)))
#define virt_to_page(address) (__first_mapped_page + ((unsigned long)(address) - PAGE_OFFSET >> PAGE_SHIFT))
static int preempt_count(void) { return current->thread_info.preempt.count; }
#define task_pt_regs(task) ((struct pt_regs *)(task_stack_page(task) + THREAD_SIZE) - 1)
#define instruction_pointer(registers) ((registers)->pc)
#define kernel_stack_pointer(registers) ((registers)->sp)
#define user_stack_pointer(registers) ((registers)->sp)
#define frame_pointer(registers) ((registers)->regs[29])
#define regs_return_value(registers) ((registers)->regs[0])
#define user_mode(registers) (((registers)->pstate & 15) == 0)
#define syscall_get_nr(task, registers) ((int)(registers)->syscallno)
#define syscall_get_return_value(task, registers) ((long)(registers)->regs[0])

/* Page tables.  Level 0 has the pages; on a processor without 52-bit addresses, the top one is left out. */
#define __LEVELS (CONFIG_PGTABLE_LEVELS - (IS_ENABLED(CONFIG_ARM64_LPA2) && (long)current >> 48 == -1))
#define __shift_of(level) (PAGE_SHIFT + (level) * (PAGE_SHIFT - 3))
#define __index_of(address, level) ((unsigned long)(address) >> __shift_of(level) & (PAGE_SIZE / 8 - 1))
#define PGDIR_SHIFT __shift_of(__LEVELS - 1)
#define PUD_SHIFT __shift_of(2)
#define PMD_SHIFT __shift_of(1)
#define PTE_VALID 1UL
#define PTE_TABLE_BIT 2UL
#define PTE_USER 0x40UL
#define PTE_RDONLY 0x80UL
#define PTE_AF 0x400UL
#define PTE_WRITE (1UL << 51)
#define PTE_DIRTY (1UL << 55)
#define __frame_of(word) PFN_DOWN((word) & (1UL << 48) - 1)
static void *__next_level(const void *entry, unsigned long address, int level)
{
	return level >= __LEVELS - 1 ? (void *)entry : (u64 *)__va(__frame_of(*(const u64 *)entry) << PAGE_SHIFT) + __index_of(address, level);
}
#define pgd_offset(mm, address) ((mm)->pgd + __index_of(address, __LEVELS - 1))
#define p4d_offset(entry, address) ((p4d_t *)__next_level(entry, address, 3))
#define pud_offset(entry, address) ((pud_t *)__next_level(entry, address, 2))
#define pmd_offset(entry, address) ((pmd_t *)__next_level(entry, address, 1))
#define pte_offset_kernel(entry, address) ((pte_t *)__next_level(entry, address, 0))
#define pud_val(entry) __either((entry).pud, (entry).p4d.pgd.pgd)
#define pmd_val(entry) __either((entry).pmd, (entry).pud.p4d.pgd.pgd)
/* An entry that may not be used is still present; its mark moved in Linux 6.10. */
#define __is_present(word) (!!((word) & (PTE_VALID | 1UL << (LINUX_VERSION_CODE < KERNEL_VERSION(6, 10, 0) ? 58 : 11))))
#define pgd_none(entry) (!pgd_val(entry))
#define p4d_none(entry) (!p4d_val(entry))
#define pud_none(entry) (!pud_val(entry))
#define pmd_none(entry) (!pmd_val(entry))
#define pte_none(entry) (!pte_val(entry))
#define pgd_bad(entry) (!(pgd_val(entry) & PTE_TABLE_BIT))
#define p4d_bad(entry) (!(p4d_val(entry) & PTE_TABLE_BIT))
#define pud_bad(entry) (!(pud_val(entry) & PTE_TABLE_BIT))
#define pmd_bad(entry) (!(pmd_val(entry) & PTE_TABLE_BIT))
#define pgd_present(entry) (!pgd_none(entry))
#define p4d_present(entry) (!p4d_none(entry))
#define pud_present(entry) __is_present(pud_val(entry))
#define pmd_present(entry) __is_present(pmd_val(entry))
#define pte_present(entry) __is_present(pte_val(entry))
#define pud_leaf(entry) (pud_present(entry) && pud_bad(entry))
#define pmd_leaf(entry) (pmd_present(entry) && pmd_bad(entry))
#define pte_write(entry) (!!(pte_val(entry) & PTE_WRITE))
#define pte_young(entry) (!!(pte_val(entry) & PTE_AF))
#define pte_dirty(entry) (pte_val(entry) & PTE_DIRTY || (pte_val(entry) & (PTE_WRITE | PTE_RDONLY)) == PTE_WRITE)
#define pmd_pfn(entry) __frame_of(pmd_val(entry))
