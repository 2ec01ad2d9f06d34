/* The ways into the page: markup, links, and data for its script. page.d.ts describes that data. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include <varve/memory.h>
#include <varve/value.h>

#include <stdio.h>

#include "each_value.h"

/* ---- page.c ---------------------------------------------------------------------------------- */

void page_begin(FILE *html, const char *verdict, const char *title);
void page_end(FILE *html);

/* The only way that text gets into the markup. `markup` is written as it is, but for $, which takes
 * a text and escapes it; ^, a double, in six digits; and ~, a double that counts something. */
void page_write(FILE *html, const char *markup, ...);
void page_write_base64(FILE *html, const uint8_t *bytes, size_t size);

/* A number in a cell of a table, with the heading that a narrow page shows beside it. */
void page_write_cell(FILE *html, const char *heading, double number, const char *unit);

/* A ratio as a percentage of change. One that is not finite is a rise from 0. */
void page_write_change(FILE *html, double ratio);

/* A link that moves a part's cursor: only its opening tag, or all of it as "frame N". `plot` and
 * `look` may be NULL. */
void page_open_link(FILE *html, size_t part, double frame, const char *plot, const char *look);
void page_write_link(FILE *html, size_t part, double frame, const char *plot, const char *look);

/* Hands the script the description of a part, and destroys it. */
varve_status page_write_part(FILE *html, varve_memory *memory, varve_value *part,
                             varve_error *error);

/* ---- pack.c ---------------------------------------------------------------------------------- */

/* A map from hashes, as a sorted list. */
typedef struct page_entry {
    uint64_t key;
    size_t value;
} page_entry;
typedef VARVE_LIST(page_entry) page_index;

/* SIZE_MAX if the key is not there. */
size_t page_index_find(const page_index *index, uint64_t key);
void page_index_add(varve_memory *memory, page_index *index, uint64_t key, size_t value);

/* The page's bulk data: one run of bytes, written in deflated segments. Set `html` and `memory`. A
 * failed allocation shows in the pool. */
typedef struct page_pack {
    FILE *html;
    varve_memory *memory;
    VARVE_LIST(uint8_t) waiting;
    page_index offsets;   /* by the hash of the bytes, so that each is stored once */
    size_t size, written; /* before deflating, and in the page */
    bool failed;          /* memory has run out, and not in the pool */
} page_pack;

/* Sets a key of `parent` to where the bytes are: [offset, size]. */
void page_pack_bytes(page_pack *pack, varve_value *parent, const char *key, const void *bytes,
                     size_t size);
void page_pack_json(page_pack *pack, varve_value *parent, const char *key, const varve_value *json);
void page_pack_flush(page_pack *pack);

/* ---- series.c -------------------------------------------------------------------------------- */

typedef struct page_sample {
    double frame, value;
} page_sample;

typedef struct page_span {
    page_sample least, most;
    bool used;
} page_span;

/* A value by frame, as the frames where it changes. If those are more than `most`, each span of
 * frames keeps its two extremes in their own frames (min-max decimation), so no spike is lost. */
typedef struct page_series {
    varve_memory *memory;
    size_t most, changes;
    double frames;
    page_sample last;

    VARVE_LIST(page_sample) exact;
    VARVE_LIST(page_span) spans;
} page_series;

void page_series_start(page_series *series, varve_memory *memory, double last_frame, size_t most);

/* Frames ascend, and a value holds until the next. */
void page_series_add(page_series *series, double frame, double value);

/* Sets a Series' `gaps` and `values`. */
void page_pack_samples(page_pack *pack, varve_value *out, const page_sample *samples, size_t count);

/* Fills in a Series, and frees the lists. Returns how many samples it took. */
size_t page_series_finish(page_series *series, page_pack *pack, varve_value *out);

#endif
