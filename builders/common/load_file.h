/* load_file.h: reads a file that is no source, such as what a tool has written. */
#pragma once

#include "common/allocator.h"

/* The bytes are followed by a NUL. Returns 0, SNAX_ENOMEM, or with errno set SNAX_ENOTFOUND if the file cannot be
 * opened and SNAX_EIO if it cannot be read. */
int snax_load_file(snax_bytes *out, snax_allocator allocator, const char *path);
/* No data if that fails, or if the file is empty. */
snax_bytes snax_map_file(const char *path);
void snax_unmap_file(snax_bytes mapped);
