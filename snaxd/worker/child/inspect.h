/* inspect.h: `snax inspect`, which runs in a worker because it parses an asset. */
#pragma once

/* Prints one result or error event (see base/protocol.h) on stdout, and returns the exit status. */
int snax_inspect(const char *path);
