/* The routes that show a file of a snapshot. A reader finds the files, and answers if that was done before. Only what
 * is new goes back to the loop, and from there into the queue for a worker. */
#include "server/http/routes.h"

#include "lib/files.h"
#include "lib/look.h"
#include "lib/path.h"
#include "server/http/delivery/which.h"
#include "server/http/look/subject.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_QUEUED = 256 };

typedef struct {
    const char *route, *ask, *type;
    bool compares;
    bool is_kept; /* pixels are large, and made about as soon as read */
} look_kind;

static const look_kind KINDS[] = {
    {"thumbnail", "picture", "image/png", false, true},
    {"facts", "facts", "application/json", false, true},
    {"pixels", "pixels", "application/octet-stream", false, false},
    {"difference", "difference", "application/json", true, true},
    {"compared", "compared", "application/json", true, true},
    {"unpacked", "unpacked", "application/octet-stream", false, false},
};

/* The parameters that go to the worker as they are. */
static const struct {
    const char *name;
    int64_t least, most;
} NUMBERS[] = {
    {"size", 1, SNAX_LOOK_LARGEST_PICTURE},
    {"mip", 0, 31},
    {"mips", 1, 32},
    {"within", 1, 1 << 16},
    {"face", 0, 5},
    {"image", 0, INT32_MAX},
};

typedef struct snax_looking {
    const look_kind *kind;
    snax_subject after, before;
    snax_hash key;
    int client; /* its socket */
} snax_looking;

static int read_numbers(json_t *request, const snax_exchange *exchange, snax_error *error)
{
    for (size_t i = 0; i < SNAX_COUNT(NUMBERS); i++) {
        int64_t number = -1;
        if (snax_exchange_number(&number, exchange, NUMBERS[i].name, NUMBERS[i].least, NUMBERS[i].most, error) < 0)
            return -1;
        if (number >= 0)
            json_object_set_new(request, NUMBERS[i].name, json_integer(number));
    }
    return 0;
}

static void hash_text(snax_hasher *hasher, const char *text)
{
    snax_hash_add(hasher, text, strlen(text) + 1);
}

static snax_hash key_of(snax_exchange *exchange, const snax_looking *looking)
{
    snax_hasher *hasher = snax_hash_begin();
    hash_text(hasher, exchange->http->lookers.identity);
    hash_text(hasher, snax_json_dump(&exchange->arena, json_incref(exchange->found)));
    const snax_subject *subjects[] = {&looking->after, &looking->before};
    for (size_t i = 0; i < SNAX_COUNT(subjects); i++) {
        SNAX_EACH (file, subjects[i]->files) {
            hash_text(hasher, file->path);
            snax_hash_add(hasher, &file->content.hash, sizeof(snax_hash));
        }
        hash_text(hasher, "");
    }
    return snax_hash_finish(hasher);
}

static const char *tag_of(snax_exchange *exchange)
{
    return snax_arena_format(&exchange->arena, "\"%s\"", snax_hash_hex(&exchange->looking->key).text);
}

/* Takes the descriptor over; -1 is for a client that has it already. */
static int reply(snax_exchange *exchange, int fd)
{
    const snax_looking *looking = exchange->looking;
    struct MHD_Response *response = fd < 0 ? MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT)
                                           : MHD_create_response_from_fd64((uint64_t)lseek(fd, 0, SEEK_END), fd);
    if (!response)
        snax_close(fd);
    snax_reply(exchange, fd < 0 ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, looking->kind->type, response);
    const char *hash = snax_exchange_parameter(exchange, "sha256");
    bool is_fixed = hash && !looking->after.refers && !looking->kind->compares &&
                    strcmp(hash, snax_hash_hex(&looking->after.files.items[0].content.hash).text) == 0;
    snax_reply_may_be_kept(exchange, is_fixed);
    snax_reply_header(exchange, "ETag", tag_of(exchange));
    snax_reply_header(exchange, "Snax-Run", snax_arena_format(&exchange->arena, "%lld", (long long)looking->after.run));
    return 0;
}

static bool reply_if_kept(snax_exchange *exchange)
{
    int fd = snax_pictures_open(&exchange->http->lookers.pictures, &exchange->looking->key);
    return fd >= 0 && reply(exchange, fd) == 0;
}

/* ---- On a thread that has a worker ---- */

static int hand_over(snax_exchange *exchange, snax_snapshots *snapshots, const snax_subject *subject,
                     const char *scratch, const char *file, const char *root, snax_error *error)
{
    if (!subject->files.count)
        return 0;
    const char *folder = snax_path_join(&exchange->arena, scratch, root);
    json_object_set_new(exchange->found, root, snax_json_path(folder));
    json_object_set_new(exchange->found, file,
                        snax_json_path(snax_path_join(&exchange->arena, folder, subject->files.items[0].path)));
    return snax_subject_lay_out(subject, snapshots, folder, error);
}

static int make_in(snax_exchange *exchange, snax_snapshots *snapshots, const char *scratch, snax_error *error)
{
    const snax_looking *looking = exchange->looking;
    snax_lookers *lookers = &exchange->http->lookers;
    const char *out = snax_path_join(&exchange->arena, scratch, "out");
    json_object_set_new(exchange->found, "out", snax_json_path(out));
    if (hand_over(exchange, snapshots, &looking->after, scratch, "file", "root", error) < 0 ||
        hand_over(exchange, snapshots, &looking->before, scratch, "before", "before_root", error) < 0)
        return -1;
    if (snax_lookers_ask(lookers, exchange->found, looking->client, error) < 0)
        return snax_error_set(error, error->code, "%s: %s", looking->after.files.items[0].path, error->message);
    int fd = open(out, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return snax_error_from_errno(error, "cannot read %s", out);
    if (looking->kind->is_kept)
        snax_pictures_keep(&lookers->pictures, &looking->key, out);
    return reply(exchange, fd);
}

static int make(snax_exchange *exchange, snax_snapshots *snapshots, snax_error *error)
{
    snax_lookers *lookers = &exchange->http->lookers;
    if (snax_lookers_check_wanted(lookers, exchange->looking->client, error) < 0)
        return -1;
    if (reply_if_kept(exchange)) /* for a request that was ahead in the queue */
        return 0;
    char *scratch = snax_path_join(&exchange->arena, lookers->pictures.scratch, "XXXXXX");
    if (snax_make_folders(lookers->pictures.scratch) < 0 || !mkdtemp(scratch))
        return snax_error_from_errno(error, "cannot make a folder in %s", lookers->pictures.scratch);
    int rc = make_in(exchange, snapshots, scratch, error);
    snax_remove_tree(scratch);
    return rc;
}

/* ---- Before that ---- */

/* The files that both sides have, with other content. */
static json_t *differing(const snax_looking *looking)
{
    snax_map earlier = {0};
    json_t *paths = json_array();
    SNAX_EACH (file, looking->before.files)
        snax_map_put(&earlier, file->path, (void *)&file->content);
    SNAX_EACH (file, looking->after.files) {
        const snax_content *content = snax_map_get(&earlier, file->path);
        if (content && !snax_content_equal(content, &file->content))
            json_array_append_new(paths, snax_json_text(file->path));
    }
    snax_map_free(&earlier);
    return paths;
}

static int find(snax_exchange *exchange, snax_snapshots *snapshots, snax_error *error)
{
    snax_looking *looking = exchange->looking;
    bool compares = looking->kind->compares;
    const char *from = snax_exchange_parameter(exchange, "from");
    if (compares && !(from && *from))
        return snax_error_set(error, "usage", "name the snapshot to compare with, with ?from=");
    if (snax_subject_find(&looking->after, exchange, snapshots,
                          snax_exchange_parameter(exchange, compares ? "to" : "at"), error) < 0 ||
        (compares && snax_subject_find(&looking->before, exchange, snapshots, from, error) < 0))
        return -1;
    if (compares)
        json_object_set_new(exchange->found, "differing", differing(looking));
    looking->key = key_of(exchange, looking);
    const char *known = snax_exchange_header(exchange, "if-none-match");
    if (known && strstr(known, tag_of(exchange)))
        return reply(exchange, -1);
    reply_if_kept(exchange);
    return 0;
}

int snax_api_find_look(snax_exchange *exchange, snax_store *store, snax_error *error)
{
    (void)store;
    return snax_exchange_with_snapshots(exchange, find, error);
}

int snax_api_look(snax_exchange *exchange, snax_error *error)
{
    if (exchange->looking) {
        if (snax_readers_count(&exchange->http->looks) >= MOST_QUEUED)
            return snax_error_set(error, "busy", "too many pictures are waiting to be made; try again shortly");
        exchange->in_snapshots = make;
        return 0;
    }
    if (!snax_exchange_parameter(exchange, "path"))
        return snax_error_set(error, "usage", "name the output with ?path=");
    const look_kind *kind = KINDS;
    while (strcmp(kind->route, snax_path_name(exchange->path)) != 0)
        kind++;
    exchange->looking = snax_arena_alloc(&exchange->arena, sizeof *exchange->looking);
    exchange->looking->kind = kind;
    exchange->looking->client =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    exchange->found = json_pack("{ss}", "ask", kind->ask);
    return read_numbers(exchange->found, exchange, error);
}
