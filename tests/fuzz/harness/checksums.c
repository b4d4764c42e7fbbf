/* zlib without its checksums, so that a change to a stream's content reaches the parser behind it. */
#include <zlib.h>

int __real_inflateInit2_(z_stream *stream, int window_bits, const char *version, int size);
int __wrap_inflateInit2_(z_stream *stream, int window_bits, const char *version, int size);
int __wrap_inflateInit_(z_stream *stream, const char *version, int size);

int __wrap_inflateInit2_(z_stream *stream, int window_bits, const char *version, int size)
{
    int rc = __real_inflateInit2_(stream, window_bits, version, size);
    return rc == Z_OK ? inflateValidate(stream, 0) : rc;
}

int __wrap_inflateInit_(z_stream *stream, const char *version, int size)
{
    return __wrap_inflateInit2_(stream, MAX_WBITS, version, size);
}
