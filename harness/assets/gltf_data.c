/* glTF's layers of data: the container, buffers, their views, and accessors. */
#include "assets/gltf.h"

#include <string.h>
#include <varve/scenario.h>

#include "text/text.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

/* ---- Values ---------------------------------------------------------------------------------- */

static bool is_whole(const varve_value *value, double most) {
    double number = varve_value_number(value);
    return varve_value_kind(value) == VARVE_NUMBER && number >= 0 && number <= most &&
           number == floor(number);
}

/* A key that is not there leaves *number alone, unless it is required. */
static varve_status read_size(const gltf *g, const varve_value *object, const char *key,
                              bool required, size_t *number) {
    const varve_value *value = varve_value_find(object, key);
    if (value == NULL) {
        return required ? varve_value_refuse(object, g->error, "the key \"%s\" is missing", key)
                        : VARVE_OK;
    }
    if (!is_whole(value, INT32_MAX)) {
        return varve_value_refuse(value, g->error, "expected a whole number from 0 to 2^31");
    }
    *number = (size_t)varve_value_number(value);
    return VARVE_OK;
}

varve_status gltf_index(const gltf *g, const varve_value *value, const gltf_list *list,
                        size_t *index) {
    *index = GLTF_NONE;
    if (value && !is_whole(value, (double)list->count - 1)) {
        return varve_value_refuse(value, g->error, "expected the index of one of the file's %zu %s",
                                  list->count, list->name);
    }
    *index = value ? (size_t)varve_value_number(value) : GLTF_NONE;
    return VARVE_OK;
}

varve_status gltf_numbers(const gltf *g, const varve_value *object, const char *key,
                          double *numbers, size_t count) {
    const varve_value *list = varve_value_find(object, key), *item = varve_value_first(list);
    for (size_t i = 0; list && i < count; i++, item = varve_value_next(item)) {
        numbers[i] = varve_value_number(item);
        if (varve_value_count(list) != count || varve_value_kind(item) != VARVE_NUMBER ||
            !isfinite(numbers[i])) {
            return varve_value_refuse(list, g->error, "expected %zu numbers", count);
        }
    }
    return VARVE_OK;
}

/* The item of a list that a required key refers to. */
static varve_status follow(const gltf *g, const varve_value *object, const char *key,
                           const gltf_list *list, size_t *index) {
    VARVE_TRY(read_size(g, object, key, true, index));
    return gltf_index(g, varve_value_find(object, key), list, index);
}

/* ---- Buffers --------------------------------------------------------------------------------- */

static int digit_of(const char *digits, char c) {
    const char *at = c ? strchr(digits, c) : NULL;
    return at ? (int)(at - digits) : -1;
}

static int hex_digit(char c) {
    return digit_of("0123456789abcdef", c >= 'A' && c <= 'F' ? (char)(c | 0x20) : c);
}

/* Undoes percent-encoding in place. A % that starts no code stands for itself. */
static size_t unescape(char *text) {
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        bool coded = *at == '%' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
        text[length++] = coded ? (char)(16 * hex_digit(at[1]) + hex_digit(at[2])) : *at;
        at += coded ? 2 : 0;
    }
    text[length] = 0;
    return length;
}

/* In place (RFC 4648). False at a character that does not belong. */
static bool decode_base64(uint8_t *text, size_t *size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256] = {0}; /* + 1 */
    for (uint8_t i = 0; i < 64; i++) {
        values[(uint8_t)digits[i]] = i + 1;
    }
    size_t length = 0;
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < *size && text[i] != '='; i++) {
        if (values[text[i]] == 0) {
            if (text[i] > ' ') {
                return false;
            }
            continue;
        }
        bits = bits << 6 | (values[text[i]] - 1U);
        held += 6;
        if (held >= 8) {
            held -= 8;
            text[length++] = (uint8_t)(bits >> held);
        }
    }
    *size = length;
    return true;
}

static varve_status read_data_uri(gltf *g, const varve_value *uri, gltf_bytes *data) {
    const char *text = varve_value_text(uri), *comma = strchr(text, ',');
    if (comma == NULL) {
        return varve_value_refuse(uri, g->error, "the data URI has no comma before its data");
    }
    char *copy = varve_alloc_text(g->scratch, comma + 1);
    if (copy == NULL) {
        return VARVE_NO_MEMORY;
    }
    *data = (gltf_bytes){(uint8_t *)copy, unescape(copy)};
    bool base64 = comma - text >= 12 && text_starts_caseless(comma - 7, ";base64");
    return !base64 || decode_base64((uint8_t *)copy, &data->size)
               ? VARVE_OK
               : varve_value_refuse(uri, g->error, "the data is not base64");
}

/* The relative path that a URI names, or NULL if it holds its data. */
static varve_status path_of(gltf *g, const varve_value *uri, char **path) {
    const char *text = varve_value_text(uri) ? varve_value_text(uri) : "";
    *path = NULL;
    if (text_starts_caseless(text, "data:")) {
        return VARVE_OK;
    }
    *path = varve_alloc_text(g->scratch, text);
    if (*path == NULL) {
        return VARVE_NO_MEMORY;
    }
    size_t length = unescape(*path), first = strcspn(*path, ":/\\");
    if (length != strlen(*path) || first == 0 || (*path)[first] == ':') {
        return varve_value_refuse(uri, g->error,
                                  "\"%.80s\" is neither data nor a relative path, and nothing is "
                                  "fetched; put the buffer beside the file, or export a .glb",
                                  text);
    }
    return VARVE_OK;
}

static varve_status load_buffer(gltf *g, size_t index) {
    const varve_value *buffer = g->buffers.items[index], *uri = varve_value_find(buffer, "uri");
    gltf_bytes data = index == 0 ? g->binary : (gltf_bytes){0};
    size_t length = 0;
    VARVE_TRY(read_size(g, buffer, "byteLength", true, &length));
    if (uri) {
        char *path;
        VARVE_TRY(path_of(g, uri, &path));
        if (path && g->file->read_beside == NULL) {
            return varve_value_refuse(uri, g->error, "no other file can be read from here");
        }
        VARVE_TRY(path
                      ? g->file->read_beside(g->file->user, path, &data.bytes, &data.size, g->error)
                      : read_data_uri(g, uri, &data));
    }
    if (data.bytes == NULL || data.size < length) {
        return varve_value_refuse(buffer, g->error,
                                  "the buffer is missing or truncated: it has %zu of its %zu bytes",
                                  data.size, length);
    }
    g->loaded[index] = (gltf_bytes){data.bytes, length};
    return VARVE_OK;
}

/* ---- Accessors ------------------------------------------------------------------------------- */

/* Elements in a buffer. */
typedef struct layout {
    size_t type, width, count;
    bool normalized;
    const uint8_t *bytes;
    size_t stride;
} layout;

static size_t size_of(size_t type) {
    return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4;
}

static varve_status read_type(const gltf *g, const varve_value *object, size_t *type) {
    VARVE_TRY(read_size(g, object, "componentType", true, type));
    return *type >= BYTE && *type <= FLOAT && *type != UNSIGNED_INT - 1
               ? VARVE_OK
               : varve_value_refuse(object, g->error, "%zu is not a componentType", *type);
}

/* Finds the elements of an object that has a bufferView and a byteOffset. */
static varve_status locate(gltf *g, const varve_value *object, layout *data) {
    size_t view_index, buffer, offset = 0, view_offset = 0, length = 0;
    size_t element = data->width * size_of(data->type);
    VARVE_TRY(follow(g, object, "bufferView", &g->views, &view_index));
    const varve_value *view = g->views.items[view_index];
    VARVE_TRY(follow(g, view, "buffer", &g->buffers, &buffer));
    VARVE_TRY(read_size(g, object, "byteOffset", false, &offset));
    VARVE_TRY(read_size(g, view, "byteOffset", false, &view_offset));
    VARVE_TRY(read_size(g, view, "byteLength", true, &length));
    VARVE_TRY(read_size(g, view, "byteStride", false, &data->stride));
    data->stride = data->stride ? data->stride : element;
    if (g->loaded[buffer].bytes == NULL) {
        VARVE_TRY(load_buffer(g, buffer));
    }
    if ((uint64_t)view_offset + length > g->loaded[buffer].size) {
        return varve_value_refuse(view, g->error, "the view runs past the end of its buffer");
    }
    if (data->stride < element) {
        return varve_value_refuse(view, g->error, "its byteStride is less than an element");
    }
    if (data->count > 0 && offset + (uint64_t)data->stride * (data->count - 1) + element > length) {
        return varve_value_refuse(object, g->error, "its elements run past the end of their view");
    }
    data->bytes = g->loaded[buffer].bytes + view_offset + (data->count ? offset : 0);
    return VARVE_OK;
}

static float component_at(const layout *data, const uint8_t *at) {
    switch (data->type) {
    case BYTE:
        return data->normalized ? (float)varve_max((int8_t)*at / 127.0, -1) : (float)(int8_t)*at;
    case UNSIGNED_BYTE:
        return data->normalized ? (float)(*at / 255.0) : (float)*at;
    case SHORT:
        return data->normalized ? (float)varve_max((int16_t)asset_u16_at(at) / 32767.0, -1)
                                : (float)(int16_t)asset_u16_at(at);
    case UNSIGNED_SHORT:
        return data->normalized ? (float)(asset_u16_at(at) / 65535.0) : (float)asset_u16_at(at);
    case UNSIGNED_INT:
        return (float)asset_u32_at(at);
    default:
        return asset_float_at(at);
    }
}

static void read_element(const layout *data, size_t index, float *out) {
    const uint8_t *at = data->bytes + index * data->stride;
    for (size_t k = 0; k < data->width; k++, at += size_of(data->type)) {
        out[k] = component_at(data, at);
    }
}

static varve_status apply_sparse(gltf *g, const varve_value *sparse, layout whole, float *out) {
    layout indices = {.width = 1}, values = {whole.type, whole.width, 0, whole.normalized, NULL, 0};
    const varve_value *of_indices = varve_value_find(sparse, "indices");
    const varve_value *of_values = varve_value_find(sparse, "values");
    if (of_indices == NULL || of_values == NULL) {
        return varve_value_refuse(sparse, g->error, "it needs indices and values");
    }
    VARVE_TRY(read_size(g, sparse, "count", true, &values.count));
    indices.count = values.count;
    VARVE_TRY(read_type(g, of_indices, &indices.type));
    VARVE_TRY(locate(g, of_indices, &indices));
    VARVE_TRY(locate(g, of_values, &values));
    for (size_t i = 0; i < values.count; i++) {
        float index;
        read_element(&indices, i, &index);
        if (!(index >= 0 && index < (double)whole.count)) {
            return varve_value_refuse(sparse, g->error, "it names element %.0f of only %zu", index,
                                      whole.count);
        }
        read_element(&values, i, out + (size_t)index * whole.width);
    }
    return VARVE_OK;
}

varve_status gltf_count(const gltf *g, const varve_value *value, size_t *count) {
    size_t index;
    VARVE_TRY(gltf_index(g, value, &g->accessors, &index));
    VARVE_TRY(read_size(g, g->accessors.items[index], "count", true, count));
    return *count <= 3 * (size_t)MESH_MOST
               ? VARVE_OK
               : varve_value_refuse(value, g->error, "the limit is %d triangles", MESH_MOST);
}

varve_status gltf_read(gltf *g, const varve_value *value, size_t width, gltf_floats *floats) {
    static const char *const types[] = {"", "SCALAR", "VEC2", "VEC3", "VEC4"};
    layout data = {.width = width};
    VARVE_TRY(gltf_count(g, value, &data.count));
    const varve_value *accessor = g->accessors.items[(size_t)varve_value_number(value)];
    if (strcmp(text_at(accessor, "type"), types[width]) != 0) {
        return varve_value_refuse(value, g->error, "expected an accessor of %s", types[width]);
    }
    VARVE_TRY(read_type(g, accessor, &data.type));
    data.normalized = varve_value_flag(varve_value_find(accessor, "normalized"));
    if (varve_value_find(accessor, "bufferView")) {
        VARVE_TRY(locate(g, accessor, &data));
    }
    floats->count = 0;
    if (!VARVE_RESIZE(g->scratch, floats, data.count * width)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; data.bytes && i < data.count; i++) {
        read_element(&data, i, floats->items + i * width);
    }
    const varve_value *sparse = varve_value_find(accessor, "sparse");
    return sparse ? apply_sparse(g, sparse, data, floats->items) : VARVE_OK;
}

/* ---- The file -------------------------------------------------------------------------------- */

/* A GLB is a header, a chunk of JSON, and perhaps a binary one. Others are passed over. */
static varve_status split_glb(gltf *g, gltf_bytes *json) {
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    const uint8_t *bytes = g->file->bytes;
    if (g->file->size >= HEADER && asset_u32_at(bytes + 4) != 2) {
        return varve_error_set(g->error, VARVE_BAD_INPUT, "this is GLB version %u; only 2 is read",
                               (unsigned)asset_u32_at(bytes + 4));
    }
    size_t size = g->file->size < HEADER ? HEADER : asset_u32_at(bytes + 8);
    if (size > g->file->size) {
        return varve_error_set(g->error, VARVE_BAD_INPUT,
                               "the file is truncated: it has %zu of its %zu bytes", g->file->size,
                               size);
    }
    *json = (gltf_bytes){0};
    for (size_t at = HEADER; at + CHUNK_HEADER <= size;) {
        gltf_bytes chunk = {bytes + at + CHUNK_HEADER, asset_u32_at(bytes + at)};
        if (chunk.size > size - at - CHUNK_HEADER) {
            return varve_error_set(g->error, VARVE_BAD_INPUT,
                                   "the file is truncated: a chunk runs past its end");
        }
        if (at == HEADER && memcmp(bytes + at + 4, "JSON", 4) == 0) {
            *json = chunk;
        } else if (g->binary.bytes == NULL && memcmp(bytes + at + 4, "BIN", 4) == 0) {
            g->binary = chunk;
        }
        at += CHUNK_HEADER + chunk.size;
    }
    while (json->size > 0 && json->bytes[json->size - 1] == 0) {
        json->size--; /* it should have been padded with spaces */
    }
    return json->bytes ? VARVE_OK
                       : varve_error_set(g->error, VARVE_BAD_INPUT, "its first chunk is not JSON");
}

/* Those that change only how a surface looks cannot change its triangles. */
static bool is_known(const char *extension) {
    static const char *const known[] = {"khr_mesh_quantization", "ext_mesh_gpu_instancing",
                                        "khr_materials_",        "khr_texture_",
                                        "ext_texture_",          "khr_lights_punctual"};
    bool found = false;
    for (size_t i = 0; i < VARVE_COUNT(known); i++) {
        found |= text_starts_caseless(extension, known[i]);
    }
    return found;
}

static varve_status check_header(const gltf *g) {
    const char *version = text_at(g->root, "asset.version");
    const char *least = text_at(g->root, "asset.minVersion");
    if (strncmp(version, "2.", 2) != 0 || (*least && strcmp(least, "2.0") != 0)) {
        return varve_error_set(g->error, VARVE_BAD_INPUT,
                               "expected glTF 2.0, but asset.version is \"%.20s\"",
                               *least ? least : version);
    }
    for (const varve_value *item =
             varve_value_first(varve_value_find(g->root, "extensionsRequired"));
         item; item = varve_value_next(item)) {
        if (!is_known(text_at(item, ""))) {
            return varve_value_refuse(item, g->error,
                                      "the file requires the extension %.60s, which Varve lacks; "
                                      "export it again without",
                                      text_at(item, ""));
        }
    }
    return VARVE_OK;
}

static varve_status list_items(gltf *g, const char *name, gltf_list *list) {
    const varve_value *array = varve_value_find(g->root, name);
    if (array && varve_value_kind(array) != VARVE_SEQUENCE) {
        return varve_value_refuse(array, g->error, "expected a list");
    }
    *list = (gltf_list){name, varve_alloc(g->scratch, varve_value_count(array), sizeof(void *)), 0};
    if (list->items == NULL) {
        return VARVE_NO_MEMORY;
    }
    for (const varve_value *item = varve_value_first(array); item; item = varve_value_next(item)) {
        if (varve_value_kind(item) != VARVE_OBJECT) {
            return varve_value_refuse(item, g->error, "expected an object");
        }
        list->items[list->count++] = item;
    }
    return VARVE_OK;
}

varve_status gltf_open(gltf *g) {
    gltf_bytes json = {g->file->bytes, g->file->size};
    if (json.size >= 4 && memcmp(json.bytes, "glTF", 4) == 0) {
        VARVE_TRY(split_glb(g, &json));
    }
    VARVE_TRY(varve_json_parse(json.bytes, json.size, NULL, &g->root, g->error));
    VARVE_TRY(check_header(g));
    VARVE_TRY(list_items(g, "scenes", &g->scenes));
    VARVE_TRY(list_items(g, "nodes", &g->nodes));
    VARVE_TRY(list_items(g, "meshes", &g->meshes));
    VARVE_TRY(list_items(g, "materials", &g->materials));
    VARVE_TRY(list_items(g, "accessors", &g->accessors));
    VARVE_TRY(list_items(g, "bufferViews", &g->views));
    VARVE_TRY(list_items(g, "buffers", &g->buffers));
    for (size_t i = 0; i < g->buffers.count; i++) {
        const varve_value *uri = varve_value_find(g->buffers.items[i], "uri");
        char *path;
        VARVE_TRY(uri ? path_of(g, uri, &path) : VARVE_OK);
    }
    g->loaded = varve_alloc(g->scratch, g->buffers.count, sizeof *g->loaded);
    return g->loaded ? VARVE_OK : VARVE_NO_MEMORY;
}
