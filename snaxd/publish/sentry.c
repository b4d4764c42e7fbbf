#include "publish/sentry.h"

#include "publish/folder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SENTRIES = 16 }; /* each takes one of the user's 128 inotify instances */

struct snax_sentry {
    snax_sentry *next;
    char *folder;
    const char *skipped;
    snax_notifier_options options;
    snax_notifier *notifier;
    struct stat watched;
    snax_changes_seen seen;
    bool vouched; /* every file has been looked at since the watch began */
    bool complained;
};

static void free_from(snax_sentry *sentry)
{
    for (snax_sentry *next; sentry; sentry = next) {
        next = sentry->next;
        snax_notifier_close(sentry->notifier);
        snax_changes_seen_free(&sentry->seen);
        free(sentry->folder);
        free(sentry);
    }
}

snax_sentry *snax_sentries_get(snax_sentries *sentries, const char *folder)
{
    snax_sentry **link = &sentries->first;
    for (int kept = 1; *link && strcmp((*link)->folder, folder) != 0; kept++) {
        if (kept < MAX_SENTRIES) {
            link = &(*link)->next;
        } else {
            free_from(*link);
            *link = NULL;
        }
    }
    snax_sentry *sentry = *link;
    if (sentry) {
        *link = sentry->next;
    } else {
        sentry = snax_alloc(sizeof *sentry);
        sentry->folder = snax_strdup(folder);
        sentry->skipped = "/" SNAX_STAGING_FOLDER;
        sentry->options = (snax_notifier_options){.root = sentry->folder, .skipped = {&sentry->skipped, 1, 1}};
    }
    sentry->next = sentries->first;
    sentries->first = sentry;
    return sentry;
}

void snax_sentries_free(snax_sentries *sentries)
{
    free_from(sentries->first);
    sentries->first = NULL;
}

static void tell(const snax_sentry *sentry, const snax_monitor *monitor, const char *why)
{
    char *message = snax_format("checking every file in %s, as %s", sentry->folder, why);
    monitor->notice(monitor->context, message);
    free(message);
}

const snax_map *snax_sentry_suspects(snax_sentry *sentry, const snax_monitor *monitor)
{
    snax_error error;
    struct stat now = {0};
    bool exists = stat(sentry->folder, &now) == 0;
    if (sentry->notifier && (now.st_ino != sentry->watched.st_ino || now.st_dev != sentry->watched.st_dev ||
                             snax_notifier_drain(&sentry->seen, sentry->notifier, &error) < 0)) {
        snax_notifier_close(sentry->notifier);
        sentry->notifier = NULL;
    }
    if (!sentry->notifier) {
        sentry->vouched = false;
        sentry->watched = now;
        snax_changes_seen_free(&sentry->seen);
        if (exists && snax_notifier_open(&sentry->notifier, &sentry->options, &error) < 0 && !sentry->complained) {
            tell(sentry, monitor, error.message);
            sentry->complained = true;
        }
    } else if (sentry->seen.overflowed) {
        tell(sentry, monitor, "more changed there than file notifications could list");
    }
    return sentry->vouched && !sentry->seen.overflowed ? &sentry->seen.paths : NULL;
}

void snax_sentry_vouch(snax_sentry *sentry)
{
    sentry->vouched = sentry->notifier != NULL;
    snax_changes_seen_free(&sentry->seen);
}
