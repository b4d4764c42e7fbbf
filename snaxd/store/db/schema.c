#include "store/db/schema.h"

#include "store/db/database_files.h"
#include "store/db/redaction.h"

#define MENTIONS                                                                                                       \
    "CREATE TABLE mentions (folder INT, stem TEXT, unit INT, file TEXT, mention TEXT, unjudged INT);"                  \
    "CREATE INDEX mentions_by_stem ON mentions (folder, stem);"                                                        \
    "CREATE INDEX mentions_by_unit ON mentions (unit);"                                                                \
    "CREATE INDEX unjudged_mentions ON mentions (folder) WHERE unjudged;"
#define USES                                                                                                           \
    "CREATE TABLE uses (folder INT, source TEXT, word TEXT, unit INT, PRIMARY KEY (folder, source, word, unit))"       \
    " WITHOUT ROWID;"                                                                                                  \
    "CREATE INDEX uses_by_unit ON uses (unit);"
#define SNAPSHOT_MARKS "CREATE TABLE snapshot_marks (folder INT, path TEXT, PRIMARY KEY (folder, path)) WITHOUT ROWID;"
/* See history/failed_starts.h. */
#define FAILED_STARTS                                                                                                  \
    "CREATE TABLE failed_starts (folder INTEGER PRIMARY KEY, branch TEXT, target TEXT, out TEXT, missed INT);"
/* With row ids, or each search that passed a group's record of megabytes would load it all to compare its key. */
#define JOBS                                                                                                           \
    "CREATE TABLE jobs (unit INT, ordinal INT, builder TEXT, input TEXT, code BLOB, params TEXT, inputs BLOB,"         \
    " record BLOB, node INT, milliseconds INT, failed INT, run INT, answer INT, reason TEXT, differences TEXT,"        \
    " peak INT, taken BLOB, PRIMARY KEY (unit, ordinal));"
#define OPEN_UNITS "CREATE INDEX open_units ON units (folder) WHERE state <> 0 OR cycles <> 0;"

/* See state/budgets.h. */
#define BUDGET_TABLES                                                                                                  \
    "CREATE TABLE budgets (folder INT, budget INT, wording TEXT NOT NULL, total INT NOT NULL,"                         \
    " PRIMARY KEY (folder, budget)) WITHOUT ROWID;"                                                                    \
    "CREATE TABLE budget_marks (folder INT, path TEXT, PRIMARY KEY (folder, path)) WITHOUT ROWID;"                     \
    "CREATE TABLE budget_sizes (folder INT, budget INT, path TEXT, size INT NOT NULL,"                                 \
    " PRIMARY KEY (folder, budget, path)) WITHOUT ROWID;"                                                              \
    "CREATE INDEX largest_sizes ON budget_sizes (folder, budget, size DESC, path) WHERE budget <> 0;"                  \
    "CREATE TABLE budget_references (folder INT, path TEXT, target TEXT, PRIMARY KEY (folder, path, target))"          \
    " WITHOUT ROWID;"                                                                                                  \
    "CREATE INDEX references_by_target ON budget_references (folder, target);"                                         \
    "CREATE TABLE budget_growth (folder INT, subject TEXT, budget INT, path TEXT, bytes INT NOT NULL,"                 \
    " refers INT NOT NULL, PRIMARY KEY (folder, subject, budget, path)) WITHOUT ROWID;"                                \
    "CREATE INDEX largest_growth ON budget_growth (folder, subject, budget, bytes DESC, path);"

/* The next run lists every folder, to learn the modes, and checks every unit. Version 3 kept credentials as they were
 * printed. */
// clang-format off
static const char FROM_VERSION_3[] =
    "ALTER TABLE sources ADD COLUMN executable INT NOT NULL DEFAULT 0;"
    "ALTER TABLE outputs ADD COLUMN borrowed INT NOT NULL DEFAULT 0;"
    "ALTER TABLE folders ADD COLUMN grouped_nodes TEXT;"
    "ALTER TABLE folders ADD COLUMN snapshot BLOB;"
    "ALTER TABLE folders ADD COLUMN facets BLOB;"
    "ALTER TABLE runs ADD COLUMN budgets TEXT;"
    "ALTER TABLE runs ADD COLUMN checked_out TEXT;"
    "ALTER TABLE claims RENAME wanted TO desired;"
    "ALTER TABLE claims RENAME held TO published;"
    "ALTER TABLE edges RENAME wanted TO desired;"
    "ALTER TABLE edges RENAME held TO published;"
    "ALTER TABLE edges RENAME heeded TO marked;"
    "DROP INDEX owed_units;"
    "ALTER TABLE units RENAME state TO result;"
    "ALTER TABLE units RENAME owed TO state;"
    "ALTER TABLE units RENAME due TO selected;"
    "ALTER TABLE units ADD COLUMN kind INT NOT NULL DEFAULT 0;"
    "ALTER TABLE units ADD COLUMN trust INT NOT NULL DEFAULT 0;"
    "ALTER TABLE units ADD COLUMN cycles INT NOT NULL DEFAULT 0;"
    /* Its flags were dirty (1), trust only cached files (2), trust nothing (4), transient (8), pending (16), cycles. */
    "UPDATE units SET kind = iif(node GLOB '<Output>*', 2, node <> ''), trust = min(state >> 1 & 3, 2),"
    " cycles = state >> 5 & 1, result = iif(state & 8 AND result = 1, 4, result), state = (state & 1) | (state >> 3 & 2)"
    " WHERE node <> '' OR state <> 0;"
    OPEN_UNITS
    MENTIONS
    USES
    SNAPSHOT_MARKS
    BUDGET_TABLES
    /* All failed starts shared the folder "". Those that an output folder had a copy of keep to that. */
    FAILED_STARTS
    "INSERT INTO folders (path) SELECT '//' || id FROM runs r WHERE status = 'failed' AND branch NOT NULL"
    " AND folder = (SELECT id FROM folders WHERE path = '')"
    " AND NOT EXISTS (SELECT 1 FROM runs WHERE id > r.id AND target IS r.target AND coalesce(branch, r.branch) = r.branch)"
    " AND NOT EXISTS (SELECT 1 FROM problems WHERE since = r.id AND folder <> r.folder)"
    " AND NOT EXISTS (SELECT 1 FROM problems p WHERE until IS NULL AND folder <> r.folder AND unit = 0"
    "  AND (SELECT folder, branch, target FROM runs WHERE id = p.since) IS (r.folder, r.branch, r.target));"
    "INSERT INTO failed_starts SELECT f.id, branch, target, NULL, NULL FROM runs r JOIN folders f ON path = '//' || r.id;"
    "UPDATE runs SET folder = f.id FROM folders f WHERE path = '//' || runs.id;"
    "UPDATE problems SET folder = f.id, until = NULL FROM folders f WHERE path = '//' || since;"
    "UPDATE sources SET stamp = NULL WHERE kind = 2;"
    "UPDATE folders SET graph = randomblob(32) WHERE graph NOT NULL;"
    SNAX_REDACT("problems", "message")
    SNAX_REDACT("problems", "log")
    SNAX_REDACT_JSON("problems", "blame", "NULL")
    SNAX_REDACT("runs", "subject")
    SNAX_REDACT("runs", "revision")
    SNAX_REDACT("run_jobs", "log")
    SNAX_REDACT("jobs", "record")
    SNAX_REDACT_JSON("jobs", "differences", "NULL")
    SNAX_REDACT_JSON("recipes", "recipe", "'{}'")
    "ALTER TABLE jobs RENAME TO old_jobs;"
    JOBS
    "INSERT INTO jobs SELECT * FROM old_jobs;"
    "DROP TABLE old_jobs;";
// clang-format on

static const char *const UPGRADES[] = {[3] = FROM_VERSION_3};

static const char TABLES[] =
    "CREATE TABLE folders (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, source TEXT, outline TEXT, graph BLOB,"
    " scope BLOB, manifest_id BLOB, manifest_size INT, manifest_lines INT, manifest_dead_lines INT, adopted INT,"
    " boot TEXT, grouped_nodes TEXT, snapshot BLOB, facets BLOB);" SNAPSHOT_MARKS

    /* What each output folder last got. A folder's stamp covers its entries, so a scan can skip them. */
    "CREATE TABLE sources (folder INT, dir TEXT, name TEXT, kind INT NOT NULL, stamp BLOB, unmatched TEXT,"
    " executable INT NOT NULL DEFAULT 0, PRIMARY KEY (folder, dir, name)) WITHOUT ROWID;"
    /* Empty without roots. */
    MENTIONS
    /* Empty until a job looks for namesakes. */
    "CREATE TABLE stems (folder INT, stem TEXT, path TEXT, PRIMARY KEY (folder, stem, path)) WITHOUT ROWID;"
    "CREATE TABLE links (folder INT, path TEXT, target TEXT, PRIMARY KEY (folder, path)) WITHOUT ROWID;"
    "CREATE INDEX links_by_target ON links (folder, target);"
    "CREATE TABLE unmatched (folder INT, kind TEXT, count INT NOT NULL, PRIMARY KEY (folder, kind)) WITHOUT ROWID;"
    /* Reads of things that no scan sees, with their last value; and the sources that each listed glob matches. */
    "CREATE TABLE facts (folder INT, kind INT, name TEXT, seen BLOB, PRIMARY KEY (folder, kind, name)) WITHOUT ROWID;"
    "CREATE TABLE matches (folder INT, glob TEXT, path TEXT, PRIMARY KEY (folder, glob, path)) WITHOUT ROWID;"

    "CREATE TABLE units (id INTEGER PRIMARY KEY, folder INT NOT NULL, node TEXT NOT NULL, name TEXT NOT NULL,"
    " state INT NOT NULL, selected INT NOT NULL, result INT NOT NULL DEFAULT 0, cost INT NOT NULL DEFAULT 0, digest "
    "BLOB,"
    " kind INT NOT NULL DEFAULT 0, trust INT NOT NULL DEFAULT 0, cycles INT NOT NULL DEFAULT 0,"
    " UNIQUE (folder, node, name));" OPEN_UNITS "CREATE INDEX troubled_units ON units (folder) WHERE result <> 0;" JOBS
    "CREATE TABLE recipes (code BLOB PRIMARY KEY, recipe TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE reads (folder INT, name TEXT, kind INT, unit INT, PRIMARY KEY (folder, name, kind, unit))"
    " WITHOUT ROWID;"
    "CREATE INDEX reads_by_unit ON reads (unit);"
    "CREATE TABLE members (grouped INT, path TEXT, unit INT, ordinal INT, source TEXT, hash BLOB, size INT, via TEXT,"
    " blocked INT, PRIMARY KEY (grouped, path, unit, ordinal)) WITHOUT ROWID;"
    "CREATE INDEX members_by_unit ON members (unit);"
    "CREATE TABLE edges (unit INT, path TEXT, source TEXT, target TEXT, holder TEXT, folder INT NOT NULL,"
    " desired INT NOT NULL, published INT NOT NULL, marked INT NOT NULL,"
    " PRIMARY KEY (unit, path, source, target, holder)) WITHOUT ROWID;"
    "CREATE INDEX edges_by_source ON edges (folder, source, holder, unit) WHERE source <> '';" USES

    /* Ordered so that a path's rivals are its neighbours. */
    "CREATE TABLE claims (folder INT, fold TEXT, path TEXT, hash BLOB, unit INT, size INT, via TEXT, builder TEXT,"
    " desired INT NOT NULL, published INT NOT NULL, PRIMARY KEY (folder, fold, path, hash, unit)) WITHOUT ROWID;"
    "CREATE INDEX claims_by_unit ON claims (unit);"
    "CREATE INDEX leftover_claims ON claims (folder) WHERE desired = 0;"
    "CREATE TABLE outputs (folder INT, path TEXT, hash BLOB, size INT, stamp BLOB, unsynced INT NOT NULL DEFAULT 1,"
    " borrowed INT NOT NULL DEFAULT 0, PRIMARY KEY (folder, path)) WITHOUT ROWID;"
    "CREATE TABLE unpublished (folder INT, path TEXT, PRIMARY KEY (folder, path)) WITHOUT ROWID;" BUDGET_TABLES

    /* History holds differences only: a problem is one row for all the runs that it lasted. A run's id gives the
     * order in which they ran; its number, which people see, was given when it was asked for. */
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, number INT UNIQUE, folder INT NOT NULL,"
    " status TEXT NOT NULL, target TEXT, named_out INT, full INT, commit_id TEXT, author TEXT, subject TEXT,"
    " started INT, seconds REAL, ran INT, cached INT, failed INT, blocked INT, added INT, changed INT, removed INT,"
    " size_change INT, origin TEXT, branch TEXT, revision TEXT, pending INT, unmatched TEXT, head TEXT, limited INT,"
    " phases TEXT, budgets TEXT, checked_out TEXT);" FAILED_STARTS
    "CREATE INDEX running ON runs (id) WHERE status = 'running';"
    "CREATE TABLE run_jobs (run INT, ordinal INT, source TEXT, input TEXT, builder TEXT, outcome TEXT, reason TEXT,"
    " seconds REAL, reads TEXT, log TEXT, start REAL, lane INT, peak INT, PRIMARY KEY (run, ordinal)) WITHOUT ROWID;"
    "CREATE TABLE run_changes (run INT, path TEXT, old_hash BLOB, old_size INT, new_hash BLOB, new_size INT,"
    " PRIMARY KEY (run, path)) WITHOUT ROWID;"
    "CREATE TABLE problems (id INTEGER PRIMARY KEY, folder INT NOT NULL, unit INT NOT NULL, origin INT NOT NULL,"
    " kind INT NOT NULL, source TEXT, builder TEXT, code TEXT, message TEXT, log TEXT, since INT NOT NULL, until INT,"
    " causes TEXT, last_good TEXT, blame TEXT);"
    "CREATE INDEX open_problems ON problems (folder, unit, origin) WHERE until IS NULL;"
    "CREATE INDEX closed_problems ON problems (folder, until) WHERE until IS NOT NULL;";

const snax_schema snax_state_schema = {.name = "database",
                                       .file = SNAX_STORE_FILE,
                                       .version = 4,
                                       .tables = TABLES,
                                       .upgrades = UPGRADES,
                                       .cache_kib = 64 << 10};
