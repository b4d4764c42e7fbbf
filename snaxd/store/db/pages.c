/* A checksum at the end of each page of a database.
 *
 * SQLite notices damage to its own structures, but takes a flipped bit in a row for true, and a wrong name among a
 * job's reads or outputs would leave a wrong file in the game. Its log has checksums already. */
#include "store/db/connection.h"

#include <libdeflate.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SUM_BYTES = 4, HEADER_BYTES = 100, RESERVE_AT = 20, MIN_PAGE = 512, MAX_PAGE = 65536 };

/* Lies behind the system VFS's own file, which thus needs only two of its methods replaced. */
typedef struct {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *plain;
} extension;

static sqlite3_vfs *system_vfs;
static sqlite3_vfs vfs;

static extension *extension_of(sqlite3_file *file)
{
    return (extension *)((char *)file + system_vfs->szOsFile);
}

/* CRC-32, begun from the page's number. The header's version and change counters are left out, so that a database whose
 * user_version another program has raised is still seen to be newer. */
static void sum_page(unsigned char out[SUM_BYTES], const unsigned char *page, int size, sqlite3_int64 offset)
{
    uint32_t sum = (uint32_t)(offset / size + 1);
    int start = offset == 0 ? HEADER_BYTES : 0;
    if (offset == 0) {
        unsigned char header[HEADER_BYTES];
        memcpy(header, page, sizeof header);
        memset(header + 24, 0, 4);
        memset(header + 60, 0, 4);
        memset(header + 92, 0, 8);
        sum = libdeflate_crc32(sum, header, sizeof header);
    }
    sum = libdeflate_crc32(sum, page + start, (size_t)(size - start - SUM_BYTES));
    for (int i = 0; i < SUM_BYTES; i++)
        out[i] = (unsigned char)(sum >> (8 * (SUM_BYTES - 1 - i)));
}

static bool is_page(int size, sqlite3_int64 offset)
{
    return size >= MIN_PAGE && size <= MAX_PAGE && (size & (size - 1)) == 0 && offset % size == 0;
}

/* SQLite takes one I/O error for lasting damage, which costs the history. */
static int read_or_retry(sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
    const sqlite3_io_methods *plain = extension_of(file)->plain;
    int code = plain->xRead(file, out, size, offset);
    return code == SQLITE_IOERR_CORRUPTFS ? plain->xRead(file, out, size, offset) : code;
}

static int read_page(sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
    const unsigned char *page = out;
    unsigned char sum[SUM_BYTES];
    int code = read_or_retry(file, out, size, offset);
    if (code == SQLITE_IOERR_SHORT_READ && offset > 0 && size >= MIN_PAGE)
        return SQLITE_CORRUPT;
    if (code == SQLITE_OK && offset == 0 && size >= HEADER_BYTES && page[RESERVE_AT] != SUM_BYTES)
        return SQLITE_CORRUPT; /* writing a checksum would overwrite its rows */
    if (code != SQLITE_OK || !is_page(size, offset))
        return code;
    sum_page(sum, page, size, offset);
    return memcmp(sum, page + size - SUM_BYTES, SUM_BYTES) == 0 ? SQLITE_OK : SQLITE_CORRUPT;
}

static int write_page(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
    extension *self = extension_of(file);
    unsigned char page[MAX_PAGE];
    if (!is_page(size, offset))
        return self->plain->xWrite(file, data, size, offset);
    memcpy(page, data, (size_t)size);
    sum_page(page + size - SUM_BYTES, page, size, offset);
    return self->plain->xWrite(file, page, size, offset);
}

static int open_file(sqlite3_vfs *unused, const char *name, sqlite3_file *file, int flags, int *flags_out)
{
    (void)unused;
    int code = system_vfs->xOpen(system_vfs, name, file, flags, flags_out);
    if (code != SQLITE_OK)
        return code;
    extension *self = extension_of(file);
    *self = (extension){.methods = *file->pMethods, .plain = file->pMethods};
    self->methods.xRead = read_or_retry;
    if (flags & SQLITE_OPEN_MAIN_DB) {
        self->methods.iVersion = 2; /* no mapped pages, which would go unchecked */
        self->methods.xRead = read_page;
        self->methods.xWrite = write_page;
    }
    file->pMethods = &self->methods;
    return SQLITE_OK;
}

/* As root, SQLite sets a log's owner whenever it opens one. That would change its stamp, and so each reader would cost
 * the next build its kept connection. */
static int change_owner(int fd, uid_t user, gid_t group)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_uid == user && status.st_gid == group ? 0 : fchown(fd, user, group);
}

static void register_vfs(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* counting takes a lock in every allocation */
    system_vfs = sqlite3_vfs_find(NULL);
    system_vfs->xSetSystemCall(system_vfs, "fchown", (sqlite3_syscall_ptr)change_owner);
    vfs = *system_vfs;
    vfs.zName = "snax";
    vfs.szOsFile += (int)sizeof(extension);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, false);
}

const char *snax_pages_vfs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_vfs);
    return vfs.zName;
}

void snax_pages_reserve(sqlite3 *db)
{
    sqlite3_file_control(db, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){SUM_BYTES});
}
