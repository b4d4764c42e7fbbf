/* help.h: the table of commands, for people and for programs. A NULL command means all of them. */
#pragma once

#include "cli/ask/commands.h"
#include "cli/text/terminal.h"

void cli_print_help(const cli_terminal *terminal, const cli_command *command);
json_t *cli_help_json(snax_arena *arena, const cli_command *command);
