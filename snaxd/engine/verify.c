#include "engine/session.h"

int snax_command_verify(snax_session *session, snax_error *error)
{
    return snax_error_set(error, "usage", "`snax %s` is not finished", session->request->command);
}
