/* Field tables. A table describes a struct, and plain functions walk it to read, check, copy, hash,
 * save and document the struct. */
#ifndef VARVE_TABLE_H
#define VARVE_TABLE_H

#include <varve/asset.h>
#include <varve/value.h>

typedef enum varve_type {
    VARVE_BOOL,   /* bool */
    VARVE_INT,    /* int32_t, varve_ivec2 or varve_ivec3; with `choices`, an enum in an int32_t */
    VARVE_LONG,   /* int64_t */
    VARVE_REAL,   /* double, varve_vec2 or varve_vec3; or float, float[2] or float[3] */
    VARVE_ID,     /* varve_id */
    VARVE_TEXT,   /* const char *, NULL when not given */
    VARVE_ASSET,  /* const varve_asset *, NULL when not given */
    VARVE_RECORD, /* a struct with a `table` of its own */
} varve_type;

typedef struct varve_table varve_table;

/* One member of a struct. Start a row with VARVE_FIELD or VARVE_LIST_FIELD, which work out the
 * type from the member's own. C++ needs what follows in the order of the members here. */
typedef struct varve_field {
    uint32_t size;
    const char *name;
    size_t offset;
    size_t item_size; /* of the member, or of one item of a list */
    varve_type type;
    uint32_t length; /* 2 or 3 for a vector, else 1 */
    bool list;       /* the member is a VARVE_LIST */

    const char *help; /* one line, with no full stop */
    const char *unit;

    /* The default of a scalar, and of a vector. One that the field would refuse (out of range, an
     * enum of -1, a zero direction) means that there is none: it tells that the key was left out.
     */
    double initial;
    varve_vec3 initial_vector;
    double min, max; /* inclusive, for every component; numbers that users give must have them */
    size_t min_count, max_count; /* of a list that is given */

    bool required;
    bool nonzero;      /* a direction */
    bool planar;       /* a varve_vec3 that is written [x, y] */
    bool may_be_empty; /* [] differs from no list, and only the latter leaves `items` NULL */

    const char *const *choices; /* an enum's names, ending in NULL */
    const varve_table *table;   /* a record's fields */
    varve_asset_kind asset;

    /* An id either names a new entity of a kind, such as "physics.body", or refers to one of some
     * kinds, separated by spaces. */
    const char *declares;
    const char *refers;
} varve_field;

/* What a table's check found wrong. */
typedef struct varve_complaint varve_complaint;

/* `member` points into the record, at the key to blame, or is NULL. Returns false. */
VARVE_API bool varve_complain(varve_complaint *complaint, const void *member, const char *format,
                              ...) VARVE_PRINTF(3, 4);

enum { VARVE_MAX_FIELDS = 64 };

struct varve_table {
    uint32_t size;
    size_t record_size;
    const varve_field *fields;
    size_t field_count;
    /* Optional: the rules that span fields, such as limits. It runs once each field has passed. */
    bool (*check)(const void *record, varve_complaint *complaint);
};

#define VARVE_TABLE(record, rows)                                                                  \
    .size = sizeof(varve_table), .record_size = sizeof(record), .fields = (rows),                  \
    .field_count = VARVE_COUNT(rows)

/* clang-format off */
#ifdef __cplusplus
/* Overloads in place of _Generic. Each gives an array whose sizes are the type and the length. */
extern "C++" {
template <typename record> char (&varve_sizes_of(const record &))[VARVE_RECORD + 1][1];
template <size_t length> char (&varve_sizes_of(const float (&)[length]))[VARVE_REAL + 1][length];
char (&varve_sizes_of(const bool &))[VARVE_BOOL + 1][1];
char (&varve_sizes_of(const int32_t &))[VARVE_INT + 1][1];
char (&varve_sizes_of(const varve_ivec2 &))[VARVE_INT + 1][2];
char (&varve_sizes_of(const varve_ivec3 &))[VARVE_INT + 1][3];
char (&varve_sizes_of(const int64_t &))[VARVE_LONG + 1][1];
char (&varve_sizes_of(const float &))[VARVE_REAL + 1][1];
char (&varve_sizes_of(const double &))[VARVE_REAL + 1][1];
char (&varve_sizes_of(const varve_vec2 &))[VARVE_REAL + 1][2];
char (&varve_sizes_of(const varve_vec3 &))[VARVE_REAL + 1][3];
char (&varve_sizes_of(const varve_id &))[VARVE_ID + 1][1];
char (&varve_sizes_of(const char *const &))[VARVE_TEXT + 1][1];
char (&varve_sizes_of(const varve_asset *const &))[VARVE_ASSET + 1][1];
}
#define VARVE_LENGTH_OF(item) sizeof(varve_sizes_of(item)[0])
#define VARVE_TYPE_OF(item)                                                                        \
    static_cast<varve_type>(sizeof(varve_sizes_of(item)) / sizeof(varve_sizes_of(item)[0]) - 1)
#else
#define VARVE_TYPE_OF(item)                                                                        \
    _Generic((item), bool: VARVE_BOOL, int32_t: VARVE_INT, varve_ivec2: VARVE_INT,                 \
             varve_ivec3: VARVE_INT, int64_t: VARVE_LONG, double: VARVE_REAL, float: VARVE_REAL,   \
             float *: VARVE_REAL, varve_vec2: VARVE_REAL, varve_vec3: VARVE_REAL,                  \
             varve_id: VARVE_ID, const char *: VARVE_TEXT, const varve_asset *: VARVE_ASSET,       \
             default: VARVE_RECORD)
#define VARVE_LENGTH_OF(item)                                                                      \
    _Generic((item), varve_vec2: 2, varve_ivec2: 2, varve_vec3: 3, varve_ivec3: 3,                 \
             float *: (uint32_t)sizeof(VARVE_TYPEOF(item)) / 4, default: 1)
#endif
/* clang-format on */

#define VARVE_ROW(key, at, item)                                                                   \
    .size = sizeof(varve_field), .name = (key), .offset = (at),                                    \
    .item_size = sizeof(VARVE_TYPEOF(item)), .type = VARVE_TYPE_OF(item),                          \
    .length = VARVE_LENGTH_OF(item)

/* The _AS forms are for a key that is not the member's name, or a member of a member. */
#define VARVE_FIELD_AS(key, record, member)                                                        \
    VARVE_ROW(key, offsetof(record, member), ((record *)0)->member)
#define VARVE_LIST_FIELD_AS(key, record, member)                                                   \
    VARVE_ROW(key, offsetof(record, member), *((record *)0)->member.items), .list = true
#define VARVE_FIELD(record, member) VARVE_FIELD_AS(#member, record, member)
#define VARVE_LIST_FIELD(record, member) VARVE_LIST_FIELD_AS(#member, record, member)

/* For a member that is a game's own vector: a struct of two or three floats. */
#define VARVE_FLOATS_FIELD(record, member)                                                         \
    .size = sizeof(varve_field), .name = #member, .offset = offsetof(record, member),              \
    .item_size = sizeof(((record *)0)->member), .type = VARVE_REAL,                                \
    .length = sizeof(((record *)0)->member) / 4

/* Ranges that many fields share. */
#define VARVE_WORLD_EXTENT 1e7
#define VARVE_POSITION .unit = "m", .min = -VARVE_WORLD_EXTENT, .max = VARVE_WORLD_EXTENT
#define VARVE_DIRECTION .min = -VARVE_WORLD_EXTENT, .max = VARVE_WORLD_EXTENT, .nonzero = true
/* The row of a text `node`, which narrows its record's mesh to that part of the file. */
#define VARVE_NODE                                                                                 \
    .help = "Takes only this node of a glTF file, or object of an OBJ, where the file puts it",    \
    .asset = VARVE_ASSET_MESH
#define VARVE_ANGLES .unit = "deg", .min = -1e4, .max = 1e4

/* What each number of a flag, a number or a vector is stored as. */
VARVE_API varve_element varve_field_element(const varve_field *field);

/* Whether a field's `initial` is a value that a user could have written. */
VARVE_API bool varve_field_has_default(const varve_field *field);

/* Whether `kind` is among `kinds`, which are separated by spaces. */
VARVE_API bool varve_kinds_include(const char *kinds, const char *kind);

/* A record owns its texts and lists. Members that its table does not name are zeroed by init and
 * read, copied as they are by copy, and otherwise left alone. */
VARVE_API void varve_record_init(const varve_table *table, void *record);
VARVE_API void varve_record_free(const varve_table *table, void *record);
VARVE_API varve_status varve_record_copy(varve_memory *memory, const varve_table *table,
                                         void *target, const void *source);

/* Reads and checks a record that holds no ids or assets; those need a world. */
VARVE_API varve_status varve_record_read(varve_memory *memory, const varve_table *table,
                                         const varve_value *value, void *record,
                                         varve_error *error);

/* The other way round: sets a key of `value` for every field that is given or has a default. */
VARVE_API void varve_record_write(const varve_table *table, const void *record, varve_value *value);

#endif
