/* failure.h: the first failure of a reader that has no job to tell, as under `snax inspect`. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    int error;          /* 0 while all is well; else a SNAX_E* */
    const char *code;   /* as for snax_job_fail */
    char message[1024]; /* the cause, then the fix */
} snax_read_failure;

/* Does nothing if there is one already. Returns the error that is kept. */
__attribute__((format(printf, 4, 0))) static inline int
snax_read_failure_keep(snax_read_failure *first, int error, const char *code, const char *format, va_list arguments)
{
    if (first->error)
        return first->error;
    vsnprintf(first->message, sizeof first->message, format, arguments);
    first->code = code;
    return first->error = error;
}
