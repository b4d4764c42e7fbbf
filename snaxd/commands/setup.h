/* setup.h: the commands for setting a project up, which need no state. */
#pragma once

#include "session/session.h"

snax_command snax_command_init;
snax_command snax_command_check;
snax_command snax_command_builders;
