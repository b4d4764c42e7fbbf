#include "common/load_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int snax_load_file(snax_bytes *out, snax_allocator allocator, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return SNAX_ENOTFOUND;
    struct stat status;
    size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    unsigned char *data = allocator.alloc(allocator.context, size + 1, 1);
    int rc = !data ? SNAX_ENOMEM : fread(data, 1, size, file) == size ? 0 : SNAX_EIO;
    fclose(file);
    *out = (snax_bytes){data, size};
    return rc;
}

snax_bytes snax_map_file(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (snax_bytes){0};
    void *data =
        fstat(fd, &status) < 0 ? MAP_FAILED : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return data == MAP_FAILED ? (snax_bytes){0} : (snax_bytes){data, (size_t)status.st_size};
}

void snax_unmap_file(snax_bytes mapped)
{
    if (mapped.data)
        munmap((void *)mapped.data, mapped.len);
}
