/* private.h: a daemon that serves the one client that started it. */
#pragma once

/* Serves one request on the socket, and returns the exit status. SIGINT, SIGTERM and SIGHUP cancel it. */
int snax_serve_private(int socket);
