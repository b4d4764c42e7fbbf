#include "upkeep.h"

void cli_print_verification(const cli_options *options, const json_t *result)
{
    (void)options;
    (void)result;
}

void cli_print_collection(const cli_options *options, const json_t *result)
{
    (void)options;
    (void)result;
}
