/* icc.h: just enough of an ICC profile to tell whether ignoring it changes the picture. Profiles are untrusted. */
#pragma once

#include <snax/builder.h>

/* Judged by its primaries and curves, since sRGB goes by many names. Gamma 2.2 counts; a damaged profile does not. */
bool snax_icc_is_srgb(snax_bytes profile);
/* Its name as an image editor shows it, in printable ASCII; empty if it has none. size is at least 1. */
void snax_icc_name(char *out, size_t size, snax_bytes profile);
