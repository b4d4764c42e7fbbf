/* exif.h: the one camera tag that changes how a picture looks. */
#pragma once

#include <snax/builder.h>

/* Whether an Exif block, from its "II" or "MM" on, asks for rotation or mirroring. A damaged one does not. */
bool snax_exif_is_turned(snax_bytes exif);
