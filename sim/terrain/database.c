/* Opening, locking and querying world files and temporary stores. */
#include "terrain/database.h"

#include "platform/file.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>

enum { APPLICATION_ID = 0x56525645 /* "VRVE" */, FORMAT_VERSION = 2, MAX_ROW_BYTES = 16 << 20 };

typedef enum query { GET, NEXT, PUT, DROP } query;

static const char *const table_names[] = {"world", "regions", "page_groups", "loose_pages"};

static const char *const queries[TERRAIN_QUERIES] = {
    [GET] = "SELECT bytes FROM %s WHERE key = ?1",
    [NEXT] = "SELECT key FROM %s WHERE key >= ?1 ORDER BY key LIMIT 1",
    [PUT] = "INSERT OR REPLACE INTO %s VALUES (?1, ?2)",
    [DROP] = "DELETE FROM %s WHERE key BETWEEN ?1 AND ?2",
};

static varve_status no_world(const terrain_database *database) {
    return varve_fail(database->context, VARVE_BAD_INPUT, "%s is not a Varve world file",
                      database->path);
}

/* The errno behind a failure, or 0. After a failed commit only the file still knows it. */
static int system_error(const terrain_database *database) {
    int cause = sqlite3_system_errno(database->connection);
    if (cause == 0 && database->connection != NULL) {
        sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    }
    return cause;
}

static varve_status outcome(const terrain_database *database, int code) {
    if (code == SQLITE_OK || code == SQLITE_DONE || code == SQLITE_ROW) {
        return VARVE_OK;
    }
    varve_context *context = database->context;
    const char *kind = database->path ? "world file " : "temporary terrain store";
    const char *path = database->path ? database->path : "";
    int cause = system_error(database);
    switch (code & 255) {
    case SQLITE_NOMEM:
        return VARVE_NO_MEMORY;
    case SQLITE_NOTADB:
        return no_world(database);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return varve_fail(context, VARVE_SYSTEM,
                          "the %s%s is locked: it is in use by another process", kind, path);
    case SQLITE_FULL:
        return varve_fail(context, VARVE_SYSTEM, "cannot write the %s%s: the disk is full", kind,
                          path);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
    case SQLITE_TOOBIG:
        return varve_fail(context, VARVE_SYSTEM, "the %s%s is damaged: %s", kind, path,
                          sqlite3_errmsg(database->connection));
    default:
        return varve_fail(context, VARVE_SYSTEM, "cannot use the %s%s: %s%s%s", kind, path,
                          sqlite3_errstr(code), cause ? ": " : "", cause ? strerror(cause) : "");
    }
}

static int execute(const terrain_database *database, const char *sql) {
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL);
}

static varve_status create_table(const terrain_database *database, terrain_table table) {
    char sql[96];
    snprintf(sql, sizeof sql, "CREATE TABLE %s (key INTEGER PRIMARY KEY, bytes BLOB)",
             table_names[table]);
    return outcome(database, execute(database, sql));
}

/* ---- Opening -------------------------------------------------------------------------------- */

static int connect_to(terrain_database *database, const char *name, int flags) {
    terrain_database_close(database);
    int code = sqlite3_open_v2(name, &database->connection, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK) {
        /* A world may come from anyone, so nothing in it is allowed to run. */
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
        sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, MAX_ROW_BYTES);
        sqlite3_extended_result_codes(database->connection, 1);
        code = execute(database, "PRAGMA cell_size_check = ON");
    }
    return code;
}

/* In this locking mode a lock, once taken, is kept. */
static int lock_to_write(terrain_database *database, const char *name) {
    int code = connect_to(database, name, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    return code != SQLITE_OK
               ? code
               : execute(database, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 512; "
                                   "PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; ROLLBACK");
}

/* The lock lasts as long as the transaction, which is never ended. */
static int lock_to_read(terrain_database *database, const char *name, int flags) {
    int code = connect_to(database, name, flags);
    return code != SQLITE_OK ? code
                             : execute(database, "BEGIN; SELECT count(*) FROM sqlite_master");
}

static varve_status ask(const terrain_database *database, const char *sql, int64_t *answer) {
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL);
    code = code == SQLITE_OK ? sqlite3_step(statement) : code;
    *answer = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    varve_status status = outcome(database, code);
    sqlite3_finalize(statement);
    return status;
}

static varve_status identify(terrain_database *database) {
    /* The size is taken only now, when a first save that was cut short has been undone. */
    file_facts facts;
    if (file_inspect(database->path, &facts) == 0 && facts.size == 0) {
        database->blank = true;
        return VARVE_OK;
    }
    int64_t application, version;
    VARVE_TRY(ask(database, "PRAGMA application_id", &application));
    VARVE_TRY(ask(database, "PRAGMA user_version", &version));
    if (application != APPLICATION_ID) {
        return no_world(database);
    }
    if (version < 1 || version > FORMAT_VERSION) {
        return varve_fail(database->context, VARVE_BAD_INPUT,
                          "the world file %s has format %lld, and this Varve reads formats 1 to %d",
                          database->path, (long long)version, FORMAT_VERSION);
    }
    return VARVE_OK;
}

/* A write that is undone shows now, and not after the last frame, whether a save can be made: it
 * needs the file, and a journal in its folder. Another program may have left it in WAL mode. */
static varve_status open_to_write(terrain_database *database, const char *name) {
    int code = lock_to_write(database, name);
    if (code == SQLITE_OK) {
        VARVE_TRY(identify(database));
        code = execute(
            database,
            "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; PRAGMA user_version = 0; ROLLBACK");
    }
    bool kept_out =
        database->connection != NULL && sqlite3_db_readonly(database->connection, "main") == 1;
    if (code != SQLITE_OK &&
        (kept_out || (code & 255) == SQLITE_READONLY || (code & 255) == SQLITE_CANTOPEN)) {
        return varve_fail(database->context, VARVE_BAD_INPUT, "cannot write the world file %s: %s",
                          database->path,
                          kept_out ? "it is read-only"
                                   : "its folder is missing or cannot be written");
    }
    return outcome(database, code);
}

static varve_status open_to_read(terrain_database *database, const char *name) {
    int code = lock_to_read(database, name, SQLITE_OPEN_READONLY);
    if (code == SQLITE_READONLY_ROLLBACK) {
        /* A save was cut short, and nobody can read the last whole one until that is undone. */
        code = lock_to_read(database, name, SQLITE_OPEN_READWRITE);
        code = code == SQLITE_OK ? lock_to_read(database, name, SQLITE_OPEN_READONLY) : code;
    }
    VARVE_TRY(outcome(database, code));
    VARVE_TRY(identify(database));
    int64_t logged;
    VARVE_TRY(ask(database, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", &logged));
    if (!logged) {
        return VARVE_OK;
    }
    /* Only a connection that may write folds the log into the file, and removes it on closing. */
    VARVE_TRY(outcome(database, connect_to(database, name, SQLITE_OPEN_READWRITE)));
    execute(database, "PRAGMA wal_checkpoint(TRUNCATE)");
    return outcome(database, lock_to_read(database, name, SQLITE_OPEN_READWRITE));
}

varve_status terrain_database_open(terrain_database *database, varve_context *context) {
    *database = (terrain_database){.context = context, .path = context->store};
    file_facts facts;
    int cause = file_inspect(database->path, &facts);
    bool exists = cause == 0;
    if (!exists && (cause != ENOENT || !context->store_writable || database->path[0] == '\0')) {
        return varve_fail(context, VARVE_BAD_INPUT, "cannot open the world file %s: %s",
                          database->path, strerror(cause));
    }
    /* SQLite would take a file of one byte for an empty one, and write over it. */
    if (exists && (!facts.regular || facts.size == 1)) {
        return no_world(database);
    }
    /* A leading folder keeps SQLite from giving names such as ":memory:" a meaning. */
    size_t size = strlen(database->path) + sizeof "./";
    char *name = varve_alloc(context->memory, size, 1);
    if (name == NULL) {
        return VARVE_NO_MEMORY;
    }
    snprintf(name, size, "%s%s", file_path_is_absolute(database->path) ? "" : "./", database->path);
    varve_status status =
        context->store_writable ? open_to_write(database, name) : open_to_read(database, name);
    varve_free(name);
    return status;
}

varve_status terrain_database_open_temporary(terrain_database *database, varve_context *context) {
    *database = (terrain_database){.context = context};
    VARVE_TRY(outcome(database, connect_to(database, "", SQLITE_OPEN_READWRITE)));
    /* It ends with the process, so one endless transaction with no journal will do. */
    VARVE_TRY(outcome(database, execute(database, "PRAGMA journal_mode = OFF; BEGIN")));
    VARVE_TRY(create_table(database, TERRAIN_TABLE_GROUPS));
    return create_table(database, TERRAIN_TABLE_LOOSE);
}

void terrain_database_close(terrain_database *database) {
    for (size_t table = 0; table < TERRAIN_TABLES; table++) {
        for (size_t i = 0; i < TERRAIN_QUERIES; i++) {
            sqlite3_finalize(database->statements[table][i]);
            database->statements[table][i] = NULL;
        }
    }
    sqlite3_close(database->connection);
    database->connection = NULL;
}

/* ---- Saves ---------------------------------------------------------------------------------- */

varve_status terrain_database_begin(terrain_database *database) {
    VARVE_TRY(outcome(database, execute(database, "BEGIN EXCLUSIVE")));
    for (terrain_table table = 0; table < TERRAIN_TABLE_LOOSE && database->blank; table++) {
        VARVE_TRY(create_table(database, table));
    }
    /* Every row of format 1 is one of format 2, so this is all that an upgrade takes. */
    char sql[96];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, FORMAT_VERSION);
    return outcome(database, execute(database, sql));
}

varve_status terrain_database_commit(terrain_database *database) {
    VARVE_TRY(outcome(database, execute(database, "COMMIT")));
    database->blank = false;
    return VARVE_OK;
}

varve_status terrain_database_vacuum(terrain_database *database) {
    return outcome(database, execute(database, "PRAGMA page_size = 512; VACUUM"));
}

/* ---- Rows ----------------------------------------------------------------------------------- */

static varve_status prepare(terrain_database *database, terrain_table table, query which,
                            int64_t key, sqlite3_stmt **statement) {
    sqlite3_stmt **kept = &database->statements[table][which];
    if (*kept == NULL) {
        char sql[96];
        snprintf(sql, sizeof sql, queries[which], table_names[table]);
        VARVE_TRY(outcome(database, sqlite3_prepare_v2(database->connection, sql, -1, kept, NULL)));
    }
    *statement = *kept;
    return outcome(database, sqlite3_bind_int64(*kept, 1, key));
}

static varve_status finish(const terrain_database *database, sqlite3_stmt *statement, int code) {
    varve_status status = outcome(database, code);
    sqlite3_reset(statement);
    return status;
}

varve_status terrain_database_get(terrain_database *database, terrain_table table, uint32_t key,
                                  terrain_bytes *bytes) {
    sqlite3_stmt *statement;
    VARVE_TRY(prepare(database, table, GET, key, &statement));
    bytes->count = 0;
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW) {
        const void *blob = sqlite3_column_blob(statement, 0);
        size_t size = (size_t)sqlite3_column_bytes(statement, 0);
        if (blob ? terrain_bytes_add(database->context->memory, bytes, blob, size) != VARVE_OK
                 : sqlite3_errcode(database->connection) == SQLITE_NOMEM) {
            code = SQLITE_NOMEM;
        }
    }
    return finish(database, statement, code);
}

varve_status terrain_database_next(terrain_database *database, terrain_table table, int64_t from,
                                   int64_t *key) {
    sqlite3_stmt *statement;
    VARVE_TRY(prepare(database, table, NEXT, from, &statement));
    int code = sqlite3_step(statement);
    *key = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : -1;
    return finish(database, statement, code);
}

varve_status terrain_database_put(terrain_database *database, terrain_table table, uint32_t key,
                                  const void *bytes, size_t size) {
    sqlite3_stmt *statement;
    VARVE_TRY(prepare(database, table, PUT, key, &statement));
    VARVE_TRY(outcome(database, sqlite3_bind_blob64(statement, 2, bytes, size, SQLITE_STATIC)));
    return finish(database, statement, sqlite3_step(statement));
}

varve_status terrain_database_drop(terrain_database *database, terrain_table table, uint32_t first,
                                   uint32_t last) {
    sqlite3_stmt *statement;
    VARVE_TRY(prepare(database, table, DROP, first, &statement));
    VARVE_TRY(outcome(database, sqlite3_bind_int64(statement, 2, last)));
    return finish(database, statement, sqlite3_step(statement));
}
