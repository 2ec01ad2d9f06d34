/* Reads the tables of events, commands and verdicts. Columns are found by name, and those of a kind
 * that is not known are left out. */
#include "trace/source.h"

#include <string.h>

enum { WIDEST_TEXT = 65536 };

/* ---- Describing ----------------------------------------------------------------------------- */

typedef VARVE_LIST(trace_column) column_list;

/* False if the member is of no kind that a cell can hold. */
static bool describe_member(varve_memory *memory, hid_t type, int member, const trace_names *units,
                            trace_column *column) {
    if (member < 0) {
        return false;
    }
    H5T_class_t kind = H5Tget_member_class(type, (unsigned)member);
    char *name = H5Tget_member_name(type, (unsigned)member);
    *column = (trace_column){
        .name = name != NULL ? varve_alloc_text(memory, name) : NULL,
        .unit = (size_t)member < units->count ? units->items[member] : "",
        .text = kind == H5T_STRING,
    };
    H5free_memory(name);
    return column->name != NULL && (column->text || kind == H5T_INTEGER || kind == H5T_FLOAT);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names != NULL && strcmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

bool trace_source_table(varve_memory *memory, hid_t dataset, const char *name, trace_table *table) {
    static const char *const of_events[] = {"frame", "id", NULL};
    static const char *const of_commands[] = {"frame", "command", "id", "arguments", NULL};
    static const char *const of_verdicts[] = {"frame", "subject", "test", "verdict", "found",
                                              "min",   "max",     "line", NULL};
    const char *const *leading = strcmp(name, "commands") == 0   ? of_commands
                                 : strcmp(name, "verdicts") == 0 ? of_verdicts
                                                                 : of_events;
    int64_t rows = trace_source_length(dataset);
    hid_t type = H5Dget_type(dataset);
    bool read = rows >= 0 && H5Tget_class(type) == H5T_COMPOUND;
    trace_names units = trace_source_texts(memory, dataset, "units");
    column_list columns = {0};
    trace_column column;
    for (size_t i = 0; read && leading[i] != NULL; i++) {
        read =
            describe_member(memory, type, H5Tget_member_index(type, leading[i]), &units, &column) &&
            column.text == (i > 0 && i < TRACE_VERDICT_FOUND) &&
            VARVE_PUSH(memory, &columns, column);
    }
    for (int member = 0; read && member < H5Tget_nmembers(type); member++) {
        if (describe_member(memory, type, member, &units, &column) &&
            !is_among(column.name, leading)) {
            read = VARVE_PUSH(memory, &columns, column);
        }
    }
    trace_format_close(type);
    *table = (trace_table){.name = name,
                           .help = trace_source_text(memory, dataset, "description"),
                           .columns = columns.items,
                           .column_count = columns.count,
                           .rows = read ? (size_t)rows : 0};
    return read;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* Rows as HDF5 hands them over: doubles, texts of a fixed width, and pointers to other texts. */
typedef struct raw_rows {
    const trace_table *table;
    hid_t type;
    size_t row_size;
    size_t *offsets;
    bool *pointers;
    uint8_t *bytes;
} raw_rows;

static bool lay_out(raw_rows *raw, hid_t dataset) {
    hid_t stored = H5Dget_type(dataset);
    raw->type = H5Tcreate(H5T_COMPOUND, 1);
    bool laid = true;
    for (size_t i = 0; i < raw->table->column_count && laid; i++) {
        const trace_column *column = &raw->table->columns[i];
        int member = H5Tget_member_index(stored, column->name);
        hid_t type = column->text ? H5Tget_member_type(stored, (unsigned)member)
                                  : H5Tcopy(H5T_NATIVE_DOUBLE);
        raw->pointers[i] = H5Tis_variable_str(type) > 0;
        size_t size = raw->pointers[i] ? sizeof(char *) : H5Tget_size(type);
        raw->offsets[i] = raw->row_size;
        /* The rest of the last eight bytes stays zero, which ends a text that fills its width. */
        raw->row_size += column->text && !raw->pointers[i] ? (size / 8 + 1) * 8 : size;
        laid = size <= WIDEST_TEXT && H5Tset_size(raw->type, raw->row_size) >= 0 &&
               H5Tinsert(raw->type, column->name, raw->offsets[i], type) >= 0;
        trace_format_close(type);
    }
    trace_format_close(stored);
    return laid;
}

static void *raw_cell(const raw_rows *raw, size_t cell) {
    size_t columns = raw->table->column_count;
    return raw->bytes + cell / columns * raw->row_size + raw->offsets[cell % columns];
}

static const char *raw_text(const raw_rows *raw, size_t cell) {
    size_t column = cell % raw->table->column_count;
    if (!raw->table->columns[column].text) {
        return NULL;
    }
    const char *text = raw->pointers[column] ? *(char **)raw_cell(raw, cell) : raw_cell(raw, cell);
    return text != NULL ? text : "";
}

static trace_cell *make_cells(const raw_rows *raw, size_t count, varve_memory *memory) {
    size_t size = count * sizeof(trace_cell);
    for (size_t i = 0; i < count; i++) {
        const char *text = raw_text(raw, i);
        size += text != NULL ? strlen(text) + 1 : 0;
    }
    trace_cell *cells = varve_alloc(memory, size, 1);
    if (cells == NULL) {
        return NULL;
    }
    char *end = (char *)(cells + count);
    for (size_t i = 0; i < count; i++) {
        const char *text = raw_text(raw, i);
        if (text != NULL) {
            size_t text_size = strlen(text) + 1;
            cells[i].text = memcpy(end, text, text_size);
            end += text_size;
        } else {
            cells[i].number = *(const double *)raw_cell(raw, i);
        }
    }
    return cells;
}

varve_status trace_reader_rows(trace_reader *reader, const trace_table *table, size_t first,
                               size_t count, varve_memory *memory, trace_cell **cells,
                               varve_error *error) {
    *cells = NULL;
    bool at_root = table == &reader->summary.commands || table == &reader->summary.verdicts;
    hid_t dataset = trace_source_dataset(reader, at_root ? "/" : "events", table->name);
    raw_rows raw = {.table = table,
                    .offsets = varve_alloc(reader->memory, table->column_count, sizeof(size_t)),
                    .pointers = varve_alloc(reader->memory, table->column_count, sizeof(bool))};
    if (raw.offsets != NULL && raw.pointers != NULL && lay_out(&raw, dataset)) {
        raw.bytes = varve_alloc(reader->memory, count, raw.row_size);
    }
    bool read = raw.bytes != NULL && trace_source_slice(dataset, raw.type, first, count, raw.bytes);
    if (read) {
        size_t cell_count = count * table->column_count;
        *cells = make_cells(&raw, cell_count, memory);
        for (size_t i = 0; i < cell_count; i++) {
            if (raw.pointers[i % table->column_count]) {
                H5free_memory(*(char **)raw_cell(&raw, i));
            }
        }
    }
    varve_free(raw.bytes);
    varve_free(raw.pointers);
    varve_free(raw.offsets);
    trace_format_close(raw.type);
    trace_format_close(dataset);
    if (!read) {
        return trace_source_damaged(reader, table->name, error);
    }
    return *cells != NULL
               ? VARVE_OK
               : varve_error_set(error, VARVE_NO_MEMORY, "out of memory while reading a trace");
}

varve_status trace_reader_each_row(trace_reader *reader, const trace_table *table,
                                   trace_row_sink *sink, void *user, varve_error *error) {
    enum { BATCH_ROWS = 4096 };
    bool more = true;
    for (size_t first = 0; first < table->rows && more; first += BATCH_ROWS) {
        size_t count = table->rows - first < BATCH_ROWS ? table->rows - first : BATCH_ROWS;
        trace_cell *cells = NULL;
        VARVE_TRY(trace_reader_rows(reader, table, first, count, reader->memory, &cells, error));
        for (size_t row = 0; row < count && more; row++) {
            more = sink(user, cells + row * table->column_count);
        }
        varve_free(cells);
    }
    return VARVE_OK;
}
