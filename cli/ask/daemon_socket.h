/* daemon_socket.h: finds a project's running daemon. */
#pragma once

/* A socket connected to the daemon of this state folder, or -1 if none answers or it is another user's. */
int cli_daemon_connect(const char *state);
