/* Files */
#define S_IFMT 0170000
#define S_IFSOCK 0140000
#define S_IFLNK 0120000
#define S_IFREG 0100000
#define S_IFBLK 060000
#define S_IFDIR 040000
#define S_IFCHR 020000
#define S_IFIFO 010000
#define S_ISUID 04000
#define S_ISGID 02000
#define S_ISVTX 01000
#define S_IRWXU 0700
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IXUSR 0100
#define S_IRWXG 070
#define S_IRGRP 040
#define S_IWGRP 020
#define S_IXGRP 010
#define S_IRWXO 07
#define S_IROTH 04
#define S_IWOTH 02
#define S_IXOTH 01
#define S_IRWXUGO 0777
#define S_IALLUGO 07777
#define S_IRUGO 0444
#define S_IWUGO 0222
#define S_IXUGO 0111
#define S_ISSOCK(mode) (((mode) & S_IFMT) == S_IFSOCK)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
#define S_ISBLK(mode) (((mode) & S_IFMT) == S_IFBLK)
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISCHR(mode) (((mode) & S_IFMT) == S_IFCHR)
#define S_ISFIFO(mode) (((mode) & S_IFMT) == S_IFIFO)
#define S_SYNC 1
#define S_NOATIME 2
#define S_APPEND 4
#define S_IMMUTABLE 8
#define S_DEAD 0x10
#define S_SWAPFILE 0x100
#define FMODE_READ 1
#define FMODE_WRITE 2
#define FMODE_LSEEK 4
#define FMODE_PREAD 8
#define FMODE_PWRITE 0x10
#define FMODE_EXEC 0x20
#define MAY_EXEC 1
#define MAY_WRITE 2
#define MAY_READ 4
#define MAY_APPEND 8
#define MAY_ACCESS 0x10
#define MAY_OPEN 0x20
#define MAY_CHDIR 0x40
#define ATTR_MODE 1
#define ATTR_UID 2
#define ATTR_GID 4
#define ATTR_SIZE 8
#define ATTR_ATIME 0x10
#define ATTR_MTIME 0x20
#define ATTR_CTIME 0x40
#define SB_RDONLY 1
#define READ 0
#define WRITE 1
#define __member_f_dentry f_path.dentry
#define __member_f_vfsmnt f_path.mnt
#define __member_d_lock d_lockref.lock
#define __member_d_iname d_shortname.string
#define files_fdtable(files) ((files)->fdt)
static struct file *files_lookup_fd_raw(const struct files_struct *files, unsigned int descriptor)
{
	const struct fdtable *table = files->fdt;
	return descriptor < table->max_fds ? table->fd[descriptor] : NULL;
}
#define files_lookup_fd_rcu(files, descriptor) files_lookup_fd_raw(files, descriptor)
#define files_lookup_fd_locked(files, descriptor) files_lookup_fd_raw(files, descriptor)
#define fcheck_files(files, descriptor) files_lookup_fd_raw(files, descriptor)
#define fcheck(descriptor) files_lookup_fd_raw(current->files, descriptor)
#define lookup_fd_rcu(descriptor) fcheck(descriptor)
#define file_inode(file) ((file)->f_inode)
#define file_dentry(file) ((file)->f_path.dentry)
#define file_count(file) __either((file)->f_count.counter, (file)->f_ref.refcnt.counter + 1)
#define d_inode(dentry) ((dentry)->d_inode)
#define d_backing_inode(dentry) d_inode(dentry)
#define d_count(dentry) ((dentry)->d_lockref.count)
#define d_unhashed(dentry) (!(dentry)->d_hash.pprev)
#define IS_ROOT(dentry) ((dentry) == (dentry)->d_parent)
#define d_unlinked(dentry) (d_unhashed(dentry) && !IS_ROOT(dentry))
#define i_size_read(inode) ((inode)->i_size)
#define i_uid_read(inode) ((inode)->i_uid.val)
#define i_gid_read(inode) ((inode)->i_gid.val)
#define real_mount(mount_point) container_of(mount_point, struct mount, mnt)
#define iov_iter_count(iterator) ((iterator)->count)
/* As in the kernel, the text ends where the buffer does. */
static char *__put_at_end(char *buffer, int size, __text text)
{
	long length = __text_length(text);
	if (length >= size)
		return ERR_PTR(-ENAMETOOLONG);
	__put_text(buffer + size - length - 1, length + 1, text);
	return buffer + size - length - 1;
}
static __text __path_text(const struct path *path)
{
	const struct dentry *dentry = path->dentry;
	if (dentry->d_op && dentry->d_op->d_dname && (!IS_ROOT(dentry) || dentry != path->mnt->mnt_root)) {
		unsigned long kind = dentry->d_sb->s_magic, number = dentry->d_inode->i_ino;
		if (kind == SOCKFS_MAGIC || kind == PIPEFS_MAGIC)
			return __format("%s:[%lu]", kind == SOCKFS_MAGIC ? "socket" : "pipe", number);
		if (kind == NSFS_MAGIC)
			return __format("%s:[%lu]", ((struct ns_common *)dentry->d_inode->i_private)->ops->name, number);
		if (kind == 0x50494446) /* pidfs */
			return "anon_inode:[pidfd]";
		if (kind == ANON_INODE_FS_MAGIC)
			return __format("anon_inode:%s", dentry->d_name.name);
		return __format("/%s (deleted)", dentry->d_name.name);
	}
	return __script(__text, "task_dentry_path", current, dentry, path->mnt);
}
static char *d_path(const struct path *path, char *buffer, int size) { return __put_at_end(buffer, size, __path_text(path)); }
#define file_path(file, buffer, size) d_path(&(file)->f_path, buffer, size)
static char *dentry_path_raw(const struct dentry *dentry, char *buffer, int size)
{
	char *start = buffer + size - 1;
	*start = 0;
	do {
		int length = IS_ROOT(dentry) ? 0 : dentry->d_name.len;
		if (start - buffer <= length)
			return ERR_PTR(-ENAMETOOLONG);
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, dentry->d_name.name, length);
		dentry = dentry->d_parent;
	} while (!IS_ROOT(dentry));
	return start;
}

/* Devices */
#define MINORBITS 20
#define MINORMASK ((1U << MINORBITS) - 1)
#define MAJOR(device) ((unsigned int)((device) >> MINORBITS))
#define MINOR(device) ((unsigned int)((device) & MINORMASK))
#define MKDEV(major, minor) ((major) << MINORBITS | (minor))
#define imajor(inode) MAJOR((inode)->i_rdev)
#define iminor(inode) MINOR((inode)->i_rdev)
static u32 new_encode_dev(dev_t device) { return (MINOR(device) & 0xff) | MAJOR(device) << 8 | (MINOR(device) & ~0xff) << 12; }
static dev_t new_decode_dev(u32 device) { return MKDEV(device >> 8 & 0xfff, (device & 0xff) | (device >> 12 & 0xfff00)); }
#define kobject_name(object) ((object)->name)
static const char *dev_name(const struct device *device) { return device->init_name ?: device->kobj.name; }
#define dev_get_drvdata(device) ((device)->driver_data)
#define to_pci_dev(device) container_of(device, struct pci_dev, dev)
#define pci_name(device) dev_name(&(device)->dev)
#define _IOC(direction, type, number, size) ((direction) << 30 | (size) << 16 | (type) << 8 | (number))
#define _IO(type, number) _IOC(0U, type, number, 0)
#define _IOW(type, number, argument) _IOC(1U, type, number, sizeof(argument))
#define _IOR(type, number, argument) _IOC(2U, type, number, sizeof(argument))
#define _IOWR(type, number, argument) _IOC(3U, type, number, sizeof(argument))
#define _IOC_DIR(request) ((request) >> 30 & 3)
#define _IOC_SIZE(request) ((request) >> 16 & 0x3fff)
#define _IOC_TYPE(request) ((request) >> 8 & 0xff)
#define _IOC_NR(request) ((request) & 0xff)

/* Block devices */
#define SECTOR_SHIFT 9
#define SECTOR_SIZE 512
#define BDEVNAME_SIZE 32
#define DISK_NAME_LEN 32
#define REQ_OP_BITS 8
#define REQ_OP_MASK 0xff
#define REQ_FAILFAST_DEV (1U << __REQ_FAILFAST_DEV)
#define REQ_SYNC (1U << __REQ_SYNC)
#define REQ_META (1U << __REQ_META)
#define REQ_PRIO (1U << __REQ_PRIO)
#define REQ_NOMERGE (1U << __REQ_NOMERGE)
#define REQ_IDLE (1U << __REQ_IDLE)
#define REQ_FUA (1U << __REQ_FUA)
#define REQ_PREFLUSH (1U << __REQ_PREFLUSH)
#define REQ_RAHEAD (1U << __REQ_RAHEAD)
#define REQ_BACKGROUND (1U << __REQ_BACKGROUND)
#define REQ_NOWAIT (1U << __REQ_NOWAIT)
#define op_is_write(operation) ((operation) & 1)
#define bio_op(bio) ((bio)->bi_opf & REQ_OP_MASK)
#define bio_data_dir(bio) op_is_write(bio_op(bio))
#define bio_sectors(bio) ((bio)->bi_iter.bi_size >> SECTOR_SHIFT)
#define bio_end_sector(bio) ((bio)->bi_iter.bi_sector + bio_sectors(bio))
#define bio_flagged(bio, flag) ((bio)->bi_flags >> (flag) & 1)
#define bio_dev(bio) disk_devt((bio)->bi_bdev->bd_disk)
#define disk_devt(disk) MKDEV((disk)->major, (disk)->first_minor)
#define bdev_get_queue(device) ((device)->bd_queue)
#define req_op(request) ((request)->cmd_flags & REQ_OP_MASK)
#define rq_data_dir(request) op_is_write(req_op(request))
#define blk_rq_pos(request) ((request)->__sector)
#define blk_rq_bytes(request) ((request)->__data_len)
#define blk_rq_sectors(request) (blk_rq_bytes(request) >> SECTOR_SHIFT)
#define blk_mq_rq_to_pdu(request) ((void *)((request) + 1))
#define blk_mq_rq_from_pdu(data) ((struct request *)(data) - 1)
#define scsi_cmd_to_rq(command) blk_mq_rq_from_pdu(command)
static __text __format_pg(const struct block_device *device) { return __script(__text, "bdevname", device); }
static const char *bdevname(const struct block_device *device, char *to)
{
	snprintf(to, BDEVNAME_SIZE, "%pg", device);
	return to;
}

/* Page tables; the rest is each architecture's. */
#define PUD_SIZE (1UL << PUD_SHIFT)
#define PMD_SIZE (1UL << PMD_SHIFT)
#define PUD_MASK (~(PUD_SIZE - 1))
#define PMD_MASK (~(PMD_SIZE - 1))
#define pte_offset_map(entry, address) pte_offset_kernel(entry, address)
#define pte_unmap(entry) ((void)(entry))
#define pgd_val(entry) ((entry).pgd)
#define p4d_val(entry) __either((entry).p4d, (entry).pgd.pgd)
#define pte_val(entry) ((entry).pte)
#define pmd_trans_huge(entry) pmd_leaf(entry)
#define pte_pfn(entry) __frame_of(pte_val(entry))
#define pte_page(entry) pfn_to_page(pte_pfn(entry))

/* Pages */
#define PAGE_SIZE (1UL << PAGE_SHIFT)
#define PAGE_MASK (~(PAGE_SIZE - 1))
#define PAGE_ALIGN(address) ALIGN(address, PAGE_SIZE)
#define offset_in_page(address) ((unsigned long)(address) & ~PAGE_MASK)
#define PFN_DOWN(address) ((address) >> PAGE_SHIFT)
#define PFN_UP(address) PFN_DOWN((address) + PAGE_SIZE - 1)
#define PFN_PHYS(frame) ((phys_addr_t)(frame) << PAGE_SHIFT)
#define virt_to_phys(address) __pa(address)
#define phys_to_virt(address) __va(address)
#define page_to_pfn(page) ((unsigned long)((page) - vmemmap))
#define __pa(address) __physical((unsigned long)(address))
#define pfn_to_page(frame) (vmemmap + (frame))
#define page_to_phys(page) PFN_PHYS(page_to_pfn(page))
static struct page *compound_head(const struct page *page)
{
	unsigned long link = __either(page->compound_head, page->compound_info);
	if (!(link & 1))
		return (struct page *)page;
	/* Newer kernels may keep a mask there, instead of an address. */
	return (struct page *)(link >> 32 == U32_MAX ? (unsigned long)page & link : link - 1);
}
#define page_ref_count(page) ((page)->_refcount.counter)
#define page_count(page) page_ref_count(compound_head(page))
#define __has_flag(page, flag) test_bit(flag, &compound_head(page)->flags)
#define PageLocked(page) __has_flag(page, PG_locked)
#define PageDirty(page) __has_flag(page, PG_dirty)
#define PageUptodate(page) __has_flag(page, PG_uptodate)
#define PageWriteback(page) __has_flag(page, PG_writeback)
#define PageReferenced(page) __has_flag(page, PG_referenced)
#define PageActive(page) __has_flag(page, PG_active)
#define PageLRU(page) __has_flag(page, PG_lru)
#define PageSwapBacked(page) __has_flag(page, PG_swapbacked)
#define PageAnon(page) ((unsigned long)compound_head(page)->mapping & 1)
static int page_to_nid(const struct page *page) { return __script(int, "addr_to_node", page_address(page)); }
#define VM_READ 1
#define VM_WRITE 2
#define VM_EXEC 4
#define VM_SHARED 8
#define VM_MAYREAD 0x10
#define VM_MAYWRITE 0x20
#define VM_MAYEXEC 0x40
#define VM_MAYSHARE 0x80
#define VM_GROWSDOWN 0x100
#define VM_PFNMAP 0x400
#define VM_LOCKED 0x2000
#define VM_IO 0x4000
#define VM_HUGETLB 0x400000
#define vma_pages(area) (((area)->vm_end - (area)->vm_start) >> PAGE_SHIFT)
static struct vm_area_struct *find_vma(const struct mm_struct *mm, unsigned long address) { return __maple_find(&mm->mm_mt, address); }
static struct vm_area_struct *vma_lookup(const struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *area = find_vma(mm, address);
	return area && area->vm_start <= address ? area : NULL;
}
struct __area_iterator {
	const struct mm_struct *mm;
	unsigned long address;
};
#define VMA_ITERATOR(name, mm, address) struct __area_iterator name = { mm, address }
static struct vm_area_struct *vma_next(struct __area_iterator *iterator)
{
	struct vm_area_struct *area = find_vma(iterator->mm, iterator->address);
	if (area)
		iterator->address = area->vm_end;
	return area;
}
#define for_each_vma(iterator, area) while (((area) = vma_next(&(iterator))) != NULL)
/* The buffer is a variable of the function's, which must also give it back. */
static char *__page_buffer(void)
{
	char page[PAGE_SIZE];
	return page;
}
static void __give_back(const void *buffer) {}
#define __get_free_page(flags) (__release(__get_free_page, __give_back), (unsigned long)__page_buffer())
#define get_zeroed_page(flags) (__release(get_zeroed_page, __give_back), (unsigned long)memset(__page_buffer(), 0, PAGE_SIZE))
#define __getname() (__release(__getname, __give_back), __page_buffer())
#define free_page(address) (__release(free_page, __page_buffer), __give_back((void *)(address)))
#define __putname(name) (__release(__putname, __page_buffer), __give_back(name))
static unsigned long get_mm_counter(const struct mm_struct *mm, int kind)
{
	return max(__either(mm->rss_stat[kind].count, mm->rss_stat.count[kind].counter), 0L);
}
static unsigned long get_mm_rss(const struct mm_struct *mm)
{
	return get_mm_counter(mm, MM_FILEPAGES) + get_mm_counter(mm, MM_ANONPAGES) + get_mm_counter(mm, MM_SHMEMPAGES);
}
#define get_mm_hiwater_rss(mm) max((mm)->hiwater_rss, get_mm_rss(mm))
extern long _totalram_pages;
extern long vm_zone_stat[];
extern long vm_node_stat[];
#define totalram_pages() ((unsigned long)_totalram_pages)
#define global_zone_page_state(item) ((unsigned long)max(vm_zone_stat[item], 0L))
#define global_node_page_state(item) ((unsigned long)max(vm_node_stat[item], 0L))
#define nr_free_pages() global_zone_page_state(NR_FREE_PAGES)
#define zone_page_state(zone, item) ((unsigned long)max((zone)->vm_stat[item].counter, 0L))
static void si_meminfo(struct sysinfo *summary)
{
	extern struct super_block *blockdev_superblock;
	const struct inode *inode;
	summary->totalram = totalram_pages();
	summary->sharedram = global_node_page_state(NR_SHMEM);
	summary->freeram = nr_free_pages();
	summary->bufferram = summary->totalhigh = summary->freehigh = 0;
	summary->mem_unit = PAGE_SIZE;
	list_for_each_entry(inode, &blockdev_superblock->s_inodes, i_sb_list)
		summary->bufferram += inode->i_mapping->nrpages;
}
#define NODE_DATA(node) (node_data[node])
#define __GFP_DMA 1U
#define __GFP_HIGHMEM 2U
#define __GFP_DMA32 4U
#define __GFP_MOVABLE 8U
#define __GFP_RECLAIMABLE 0x10U
#define __GFP_HIGH 0x20U
#define __GFP_IO 0x40U
#define __GFP_FS 0x80U
#define __GFP_ZERO 0x100U
#define __GFP_DIRECT_RECLAIM 0x400U
#define __GFP_KSWAPD_RECLAIM 0x800U
#define __GFP_NOWARN 0x2000U
#define __GFP_NOFAIL 0x8000U
#define __GFP_NORETRY 0x10000U
#define __GFP_COMP 0x40000U
#define __GFP_HARDWALL 0x100000U
#define __GFP_RECLAIM (__GFP_DIRECT_RECLAIM | __GFP_KSWAPD_RECLAIM)
#define GFP_DMA (__GFP_DMA)
#define GFP_NOIO (__GFP_RECLAIM)
#define GFP_NOFS (GFP_NOIO | __GFP_IO)
#define GFP_KERNEL (GFP_NOFS | __GFP_FS)
#define GFP_USER (GFP_KERNEL | __GFP_HARDWALL)
#define GFP_ATOMIC (__GFP_HIGH | __GFP_KSWAPD_RECLAIM | (LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0) ? 0x200 : 0))
