/* Grey PNG pictures, with their samples as they are stored: no gamma and no scaling. A colour or
 * palette picture will do if all its pixels are grey, as editors often save them. */
#include "assets/assets.h"
#include "no_memory.h"

#include <png.h>
#include <string.h>

enum {
    MAX_SIDE = 65536,
    MAX_PIXELS = 1 << 28,
    BEST_DEFLATE = 1032, /* no stream inflates by more than this */
};

typedef struct decoding {
    varve_memory *memory;
    const uint8_t *at;
    size_t left;
    varve_error *error;
    uint8_t *rows;
} decoding;

static void read_bytes(png_structp png, png_bytep out, size_t size) {
    decoding *state = png_get_io_ptr(png);
    if (size > state->left) {
        png_error(png, "it is cut short");
    }
    memcpy(out, state->at, size);
    state->at += size;
    state->left -= size;
}

/* From the pool, which remembers a failure: libpng would only call it a fault like any other. */
static void *allocate(png_structp png, png_alloc_size_t size) {
    return varve_alloc(png_get_mem_ptr(png), size, 1);
}

static void release(png_structp png, void *block) {
    (void)png;
    varve_free(block);
}

static void give_up(png_structp png, png_const_charp cause) {
    decoding *state = png_get_error_ptr(png);
    varve_error_set(state->error, VARVE_BAD_INPUT, "the PNG file is damaged: %s", cause);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp warning) {
    (void)png;
    (void)warning;
}

static varve_status take_grey(const decoding *state, size_t channels, size_t width,
                              varve_asset *asset) {
    size_t count = (size_t)asset->width * asset->height;
    uint16_t *samples = varve_alloc(state->memory, count, sizeof *samples);
    if (samples == NULL) {
        return no_memory(state->error);
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = state->rows + i * channels * width;
        if (channels == 3 && memcmp(pixel, pixel + width, 2 * width) != 0) {
            varve_free(samples);
            return varve_error_set(state->error, VARVE_BAD_INPUT,
                                   "a heightmap must be grey, but pixel (%zu, %zu) has a colour",
                                   i % asset->width, i / asset->width);
        }
        samples[i] = (uint16_t)(width == 2 ? pixel[0] << 8 | pixel[1] : pixel[0]);
    }
    asset->samples = samples;
    return VARVE_OK;
}

/* libpng leaves this by longjmp when it finds a fault. */
static varve_status read_picture(decoding *state, png_structp png, png_infop info,
                                 varve_asset *asset) {
    png_set_read_fn(png, state, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    asset->width = png_get_image_width(png, info);
    asset->height = png_get_image_height(png, info);
    asset->depth = png_get_bit_depth(png, info);
    uint64_t pixels = (uint64_t)asset->width * asset->height;
    if (asset->width > MAX_SIDE || asset->height > MAX_SIDE || pixels > MAX_PIXELS) {
        return varve_error_set(state->error, VARVE_BAD_INPUT,
                               "the picture is %u by %u, and may have %d pixels a side, %d in all",
                               asset->width, asset->height, MAX_SIDE, MAX_PIXELS);
    }
    if (png_get_rowbytes(png, info) * asset->height / BEST_DEFLATE > state->left) {
        png_error(png, "it is cut short");
    }
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
        png_set_palette_to_rgb(png);
        asset->depth = 8;
    }
    png_set_packing(png);
    png_set_strip_alpha(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    state->rows = varve_alloc(state->memory, asset->height, row_bytes);
    if (state->rows == NULL) {
        return no_memory(state->error);
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < asset->height; row++) {
            png_read_row(png, state->rows + row * row_bytes, NULL);
        }
    }
    png_read_end(png, NULL);
    return take_grey(state, png_get_channels(png, info), asset->depth == 16 ? 2 : 1, asset);
}

static varve_status try_picture(decoding *state, png_structp png, png_infop info,
                                varve_asset *asset) {
    if (setjmp(png_jmpbuf(png)) != 0) {
        return VARVE_BAD_INPUT;
    }
    return read_picture(state, png, info, asset);
}

varve_status asset_decode_png(varve_memory *memory, const asset_file *file, varve_asset *asset,
                              varve_error *error) {
    const uint8_t *bytes = file->bytes;
    size_t size = file->size;
    if (size < 8 || png_sig_cmp(bytes, 0, 8) != 0) {
        return varve_error_set(error, VARVE_BAD_INPUT, "this is not a PNG file");
    }
    decoding state = {.memory = memory, .at = bytes, .left = size, .error = error};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &state, give_up, ignore,
                                               memory, allocate, release);
    png_infop info = png_create_info_struct(png);
    varve_status status = info != NULL ? try_picture(&state, png, info, asset) : VARVE_NO_MEMORY;
    png_destroy_read_struct(&png, &info, NULL);
    varve_free(state.rows);
    return status != VARVE_OK && varve_memory_failed(memory) ? no_memory(error) : status;
}
