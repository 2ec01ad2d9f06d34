/* Gathers the page's bulk data, and writes it deflated in base 64. */
#include "report/page.h"

#include <varve/scenario.h>

#include <libdeflate.h>
#include <string.h>

enum { SEGMENT_BYTES = 4 << 20 };

static size_t lower_bound(const page_index *index, uint64_t key) {
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->items[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

size_t page_index_find(const page_index *index, uint64_t key) {
    size_t at = lower_bound(index, key);
    return at < index->count && index->items[at].key == key ? index->items[at].value : SIZE_MAX;
}

void page_index_add(varve_memory *memory, page_index *index, uint64_t key, size_t value) {
    size_t at = lower_bound(index, key);
    if (VARVE_RESERVE(memory, index, index->count + 1)) {
        memmove(index->items + at + 1, index->items + at,
                (index->count++ - at) * sizeof(page_entry));
        index->items[at] = (page_entry){key, value};
    }
}

void page_pack_bytes(page_pack *pack, varve_value *parent, const char *key, const void *bytes,
                     size_t size) {
    uint64_t hash = size > 0 ? varve_hash(bytes, size, 0) : 0;
    size_t offset = size > 0 ? page_index_find(&pack->offsets, hash) : 0;
    /* Each starts at a multiple of eight, so that the script can view it as numbers in place. */
    size_t start = pack->waiting.count, padded = (size + 7) / 8 * 8;
    if (offset == SIZE_MAX && VARVE_RESERVE(pack->memory, &pack->waiting, start + padded)) {
        memcpy(pack->waiting.items + start, bytes, size);
        memset(pack->waiting.items + start + size, 0, padded - size);
        pack->waiting.count += padded;
        offset = pack->size;
        pack->size += padded;
        page_index_add(pack->memory, &pack->offsets, hash, offset);
    }
    varve_set_numbers(parent, key, (const double[]){(double)offset, (double)size}, 2);
    if (pack->waiting.count >= SEGMENT_BYTES) {
        page_pack_flush(pack);
    }
}

void page_pack_json(page_pack *pack, varve_value *parent, const char *key,
                    const varve_value *json) {
    char *text = varve_json_text(pack->memory, json, false);
    if (text == NULL) {
        pack->failed = true;
        return;
    }
    page_pack_bytes(pack, parent, key, text, strlen(text));
    varve_free(text);
}

void page_pack_flush(page_pack *pack) {
    if (pack->waiting.count == 0) {
        return;
    }
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    size_t room = deflater ? libdeflate_zlib_compress_bound(deflater, pack->waiting.count) : 0;
    uint8_t *bytes = varve_alloc(pack->memory, room, 1);
    if (deflater != NULL && bytes != NULL) {
        size_t size = libdeflate_zlib_compress(deflater, pack->waiting.items, pack->waiting.count,
                                               bytes, room);
        fputs("<script type=\"application/zlib\">", pack->html);
        page_write_base64(pack->html, bytes, size);
        fputs("</script>\n", pack->html);
        pack->written += size / 3 * 4;
    } else {
        pack->failed = true;
    }
    pack->waiting.count = 0;
    varve_free(bytes);
    libdeflate_free_compressor(deflater);
}
