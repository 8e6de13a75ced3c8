/* The schema with its migrations, and statements whose values are always bound, never pasted. */
#include "api/rest/state/database.h"

#include "platform/daemon.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Entry N takes a database from version N to N + 1. Once released, an entry never changes. Large
 * values come last in a row, so that reading the others does not walk through them. */
static const char *const migrations[] = {
    "CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,"
    "  name TEXT NOT NULL, bytes INTEGER NOT NULL, summary TEXT NOT NULL, content BLOB NOT NULL,"
    "  UNIQUE (kind, name));"
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,"
    "  state TEXT NOT NULL, finished REAL, bytes INTEGER NOT NULL, summary TEXT NOT NULL,"
    "  details TEXT, task TEXT);"
    "CREATE INDEX runs_by_kind ON runs (kind);"
    "CREATE INDEX runs_by_age ON runs (kind, finished);"
    "CREATE TABLE outputs (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    "  name TEXT NOT NULL, layout TEXT NOT NULL, content BLOB NOT NULL, UNIQUE (run, name));"
    "CREATE TABLE disabled_plugins (path TEXT PRIMARY KEY, name TEXT NOT NULL);"
    "CREATE TABLE usage (bytes INTEGER NOT NULL);"
    "INSERT INTO usage VALUES (0);"
    "CREATE TRIGGER item_added AFTER INSERT ON items"
    "  BEGIN UPDATE usage SET bytes = bytes + NEW.bytes; END;"
    "CREATE TRIGGER item_deleted AFTER DELETE ON items"
    "  BEGIN UPDATE usage SET bytes = bytes - OLD.bytes; END;"
    "CREATE TRIGGER run_added AFTER INSERT ON runs"
    "  BEGIN UPDATE usage SET bytes = bytes + NEW.bytes; END;"
    "CREATE TRIGGER run_resized AFTER UPDATE OF bytes ON runs"
    "  BEGIN UPDATE usage SET bytes = bytes + NEW.bytes - OLD.bytes; END;"
    "CREATE TRIGGER run_deleted AFTER DELETE ON runs"
    "  BEGIN UPDATE usage SET bytes = bytes - OLD.bytes; END;",
};

enum {
    SCHEMA_VERSION = sizeof migrations / sizeof *migrations,
    APPLICATION_ID = 0x57656674, /* "Weft" */
    BUSY_MILLISECONDS = 5000
};

struct database {
    pthread_mutex_t mutex;
    sqlite3 *connection;
    sqlite3_stmt *statement;
    bool is_durable;
    bool has_failed;
    fault failure;
};

/* ---- Errors ---- */

static bool check(database *self, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE || self->has_failed)
        return !self->has_failed;
    bool is_full =
        result == SQLITE_FULL || result == SQLITE_TOOBIG ||
        (result == SQLITE_IOERR && platform_means_full(sqlite3_system_errno(self->connection)));
    self->has_failed = true;
    return FAIL(&self->failure, is_full ? CAUSE_STORAGE : CAUSE_INTERNAL, NULL, "%s",
                is_full ? "the disk is full" : sqlite3_errstr(result));
}

bool database_made(database *self, bool thing)
{
    return check(self, thing ? SQLITE_OK : SQLITE_NOMEM);
}

/* ---- Statements ---- */

static void end_statement(database *self)
{
    sqlite3_finalize(self->statement);
    self->statement = NULL;
}

static bool run_script(database *self, const char *sql)
{
    end_statement(self);
    return !self->has_failed && check(self, sqlite3_exec(self->connection, sql, NULL, NULL, NULL));
}

static int bind_json(sqlite3_stmt *statement, int place, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    return value && !text ? SQLITE_NOMEM : sqlite3_bind_text(statement, place, text, -1, free);
}

static int bind_value(sqlite3_stmt *statement, int place, char type, va_list *values)
{
    if (type == 'i')
        return sqlite3_bind_int64(statement, place, va_arg(*values, int64_t));
    if (type == 'r')
        return sqlite3_bind_double(statement, place, va_arg(*values, double));
    if (type == 't')
        return sqlite3_bind_text(statement, place, va_arg(*values, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'j')
        return bind_json(statement, place, va_arg(*values, const json_t *));
    const block *memory = va_arg(*values, const block *);
    return sqlite3_bind_blob64(statement, place, memory->data, memory->bytes, SQLITE_STATIC);
}

bool database_run(database *self, const char *sql, const char *types, ...)
{
    end_statement(self);
    TRY(!self->has_failed &&
        check(self, sqlite3_prepare_v2(self->connection, sql, -1, &self->statement, NULL)));
    va_list values;
    va_start(values, types);
    for (int index = 0; types[index]; index++)
        check(self, bind_value(self->statement, index + 1, types[index], &values));
    va_end(values);
    return database_next(self);
}

bool database_next(database *self)
{
    int result = self->has_failed ? SQLITE_DONE : sqlite3_step(self->statement);
    return check(self, result) && result == SQLITE_ROW;
}

int64_t database_integer(database *self, int column)
{
    return sqlite3_column_int64(self->statement, column);
}

const char *database_text(database *self, int column)
{
    const char *text = (const char *)sqlite3_column_text(self->statement, column);
    return text ? text : "";
}

json_t *database_json(database *self, int column)
{
    if (sqlite3_column_type(self->statement, column) == SQLITE_NULL)
        return NULL;
    json_t *value = json_loads(database_text(self, column), JSON_ALLOW_NUL, NULL);
    check(self, value ? SQLITE_OK : SQLITE_CORRUPT);
    return value;
}

block database_block(database *self, int column)
{
    block memory = {0};
    report outcome = {0};
    const void *data = sqlite3_column_blob(self->statement, column);
    size_t bytes = sqlite3_column_bytes(self->statement, column);
    if (database_made(self, data || sqlite3_errcode(self->connection) != SQLITE_NOMEM))
        database_made(self, block_copy(&memory, data ? data : "", bytes, &outcome));
    return memory;
}

/* ---- Transactions ---- */

void database_begin(database *self, transaction kind)
{
    pthread_mutex_lock(&self->mutex);
    self->has_failed = false;
    bool is_durable = kind == TRANSACTION_DURABLE;
    if (kind != TRANSACTION_READ && is_durable != self->is_durable &&
        run_script(self, is_durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"))
        self->is_durable = is_durable;
    run_script(self, kind == TRANSACTION_READ ? "BEGIN" : "BEGIN IMMEDIATE");
}

bool database_end(database *self, bool succeeded, fault *why)
{
    end_statement(self);
    succeeded = succeeded && run_script(self, "COMMIT");
    if (!succeeded)
        sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
    if (self->has_failed)
        fault_set(why, self->failure.cause, NULL, "the database: %s", self->failure.text);
    pthread_mutex_unlock(&self->mutex);
    return succeeded;
}

/* ---- Opening ---- */

static int64_t read_number(database *self, const char *sql)
{
    return database_run(self, sql, "") ? database_integer(self, 0) : 0;
}

static bool migrate(database *self, fault *why)
{
    int64_t version = read_number(self, "PRAGMA user_version");
    bool is_new = version == 0 && read_number(self, "SELECT count(*) FROM sqlite_master") == 0;
    if (!is_new && (read_number(self, "PRAGMA application_id") != APPLICATION_ID || version < 1))
        return FAIL(why, CAUSE_INTERNAL, NULL, "it is another program's database");
    if (version > SCHEMA_VERSION)
        return FAIL(why, CAUSE_INTERNAL, NULL,
                    "its schema has version %lld, which needs a newer weftd: this one knows "
                    "version %d",
                    (long long)version, SCHEMA_VERSION);
    for (; version < SCHEMA_VERSION; version++) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, (int)version + 1);
        TRY(run_script(self, migrations[version]) && run_script(self, stamp));
    }
    return true;
}

/* The journal's mode changes the file, so that waits until the file is known to be Weft's. */
static bool prepare(database *self, const char *path, fault *why)
{
    int result =
        sqlite3_open_v2(path, &self->connection,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    if (result != SQLITE_OK)
        return FAIL(why, CAUSE_INTERNAL, NULL, "%s", sqlite3_errstr(result));
    sqlite3_busy_timeout(self->connection, BUSY_MILLISECONDS);
    database_begin(self, TRANSACTION_DURABLE);
    TRY(database_end(self, migrate(self, why), why));
    return run_script(self, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8000000;"
                            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST") ||
           FAIL(why, CAUSE_INTERNAL, NULL, "%s", self->failure.text);
}

bool database_open(const char *path, database **made, fault *why)
{
    TRY(MADE(*made = calloc(1, sizeof **made), why));
    pthread_mutex_init(&(*made)->mutex, NULL);
    fault inner = {0};
    return prepare(*made, path, &inner) ||
           FAIL(why, inner.cause, NULL, "cannot use %s: %s", path, inner.text);
}

void database_close(database *self)
{
    if (!self)
        return;
    sqlite3_close(self->connection);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}
