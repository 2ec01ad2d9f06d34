/* Heightmaps in every form that libpng can write. */
#include "support.h"

#include "assets/assets.h"

#include <png.h>
#include <string.h>

enum { WIDTH = 9, HEIGHT = 5 };

typedef struct form {
    int type, depth, channels;
    bool interlaced, tinted;
} form;

typedef struct file {
    uint8_t bytes[2048];
    size_t size;
} file;

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    file *out = png_get_io_ptr(png);
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static unsigned sample_at(form how, size_t pixel) {
    return (unsigned)(pixel * 7919) & ((1U << how.depth) - 1);
}

static file encode(form how) {
    uint8_t pixels[HEIGHT][WIDTH * 8], *rows[HEIGHT];
    for (size_t y = 0; y < HEIGHT; y++) {
        uint8_t *at = rows[y] = pixels[y];
        for (size_t i = 0; i < WIDTH * (size_t)how.channels; i++) {
            size_t pixel = y * WIDTH + i / (size_t)how.channels, channel = i % (size_t)how.channels;
            bool alpha = how.channels % 2 == 0 && channel + 1 == (size_t)how.channels;
            unsigned value = alpha ? 1 : sample_at(how, pixel);
            value ^= how.tinted && pixel == WIDTH + 3 && channel == 2;
            if (how.depth == 16) {
                *at++ = (uint8_t)(value >> 8);
            }
            *at++ = (uint8_t)value;
        }
    }
    file out = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &out, write_bytes, NULL);
    png_set_IHDR(png, info, WIDTH, HEIGHT, how.depth, how.type, how.interlaced, 0, 0);
    png_set_gAMA(png, info, 0.3);
    png_color greys[16];
    for (uint8_t i = 0; i < 16; i++) {
        greys[i] = (png_color){(uint8_t)(255 - i), (uint8_t)(255 - i), (uint8_t)(255 - i)};
    }
    if (how.type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, greys, 16);
        png_set_tRNS(png, info, (uint8_t[]){0}, 1, NULL);
    }
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_PACKING, NULL);
    png_destroy_write_struct(&png, &info);
    return out;
}

static void samples_come_back_as_stored_from_every_form(void **state) {
    (void)state;
    const form forms[] = {
        {PNG_COLOR_TYPE_GRAY, 1, 1, false, false},
        {PNG_COLOR_TYPE_GRAY, 4, 1, true, false},
        {PNG_COLOR_TYPE_GRAY, 8, 1, false, false},
        {PNG_COLOR_TYPE_GRAY, 16, 1, true, false},
        {PNG_COLOR_TYPE_GRAY_ALPHA, 16, 2, false, false},
        {PNG_COLOR_TYPE_RGB, 16, 3, false, false},
        {PNG_COLOR_TYPE_RGB_ALPHA, 8, 4, true, false},
        {PNG_COLOR_TYPE_PALETTE, 4, 1, false, false},
    };
    varve_memory *memory = varve_memory_create(NULL);
    for (size_t i = 0; i < VARVE_COUNT(forms); i++) {
        file made = encode(forms[i]);
        varve_asset asset = {0};
        assert_ok(asset_decode_png(memory, &(asset_file){made.bytes, .size = made.size}, &asset,
                                   &test_error));
        bool palette = forms[i].type == PNG_COLOR_TYPE_PALETTE;
        assert_int_equal(asset.width, WIDTH);
        assert_int_equal(asset.height, HEIGHT);
        assert_int_equal(asset.depth, palette ? 8 : forms[i].depth);
        for (size_t pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
            unsigned stored = sample_at(forms[i], pixel);
            assert_int_equal(asset.samples[pixel], palette ? 255 - stored : stored);
        }
    }
    varve_memory_destroy(memory);
}

static void colour_and_damage_are_refused(void **state) {
    (void)state;
    varve_memory *memory = varve_memory_create(NULL);
    varve_asset asset = {0};
    file made = encode((form){PNG_COLOR_TYPE_RGB, 8, 3, false, true});
    assert_refused(
        asset_decode_png(memory, &(asset_file){made.bytes, .size = made.size}, &asset, &test_error),
        "pixel (3, 1) has a colour");
    made = encode((form){PNG_COLOR_TYPE_GRAY, 16, 1, false, false});
    for (size_t size = 0; size < made.size; size++) {
        assert_refused(
            asset_decode_png(memory, &(asset_file){made.bytes, .size = size}, &asset, &test_error),
            size < 8 ? "not a PNG" : "cut short");
    }
    made.bytes[made.size - 30] ^= 1;
    assert_refused(
        asset_decode_png(memory, &(asset_file){made.bytes, .size = made.size}, &asset, &test_error),
        "damaged");
    varve_memory_destroy(memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_back_as_stored_from_every_form),
        cmocka_unit_test(colour_and_damage_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
