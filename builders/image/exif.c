#include "exif.h"

#include "byte_order.h"

enum { HEADER_SIZE = 8, ENTRY_SIZE = 12, ENTRY_VALUE = 8, TAG_ORIENTATION = 0x0112, UPRIGHT = 1, LAST_TURN = 8 };

bool snax_exif_is_turned(snax_bytes exif)
{
    if (exif.len < HEADER_SIZE)
        return false;
    bool big_endian = exif.data[0] == 'M';
    uint32_t (*load16)(const unsigned char *) = big_endian ? load_be16 : load_le16;
    size_t at = big_endian ? load_be32(exif.data + 4) : load_le32(exif.data + 4);
    if (at > exif.len - 2)
        return false;

    uint32_t entries = load16(exif.data + at);
    for (at += 2; entries > 0 && exif.len - at >= ENTRY_SIZE; entries--, at += ENTRY_SIZE) {
        uint32_t value = load16(exif.data + at + ENTRY_VALUE);
        if (load16(exif.data + at) == TAG_ORIENTATION)
            return value > UPRIGHT && value <= LAST_TURN;
    }
    return false;
}
