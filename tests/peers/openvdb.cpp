/* Block reads and writes against OpenVDB's accessor, on one landscape:
 *
 *     peer_openvdb [HEIGHTMAP.png]
 *
 * OpenVDB gets its usual tree with 16-bit values, pruned, and its fastest axis is made the upright
 * one, as Varve's is. Both sides start with the landscape in memory. */
#include "landscape.h"

#include <openvdb/tree/Tree.h>
#include <openvdb/tree/ValueAccessor.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <exception>
#include <malloc.h>
#include <vector>

namespace {

using tree = openvdb::tree::Tree4<uint16_t, 5, 4, 3>::Type;
using places = std::vector<varve_ivec3>;

constexpr size_t COUNT = 1 << 22;
constexpr size_t VOLUME = size_t{LANDSCAPE_WIDTH} * LANDSCAPE_WIDTH * LANDSCAPE_HEIGHT;
constexpr int ROUNDS = 3;

openvdb::Coord coord(varve_ivec3 at) {
    return {at.z, at.x, at.y};
}

template <typename Visit> inline void each_block(Visit visit) {
    for (int32_t z = 0; z < LANDSCAPE_WIDTH; z++) {
        for (int32_t x = 0; x < LANDSCAPE_WIDTH; x++) {
            for (int32_t y = 0; y < LANDSCAPE_HEIGHT; y++) {
                visit(varve_ivec3{x, y, z});
            }
        }
    }
}

places scattered() {
    places made(COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t bits = varve_mix(1, i);
        made[i] = {static_cast<int32_t>(bits % LANDSCAPE_WIDTH),
                   static_cast<int32_t>((bits >> 20) % LANDSCAPE_HEIGHT),
                   static_cast<int32_t>((bits >> 40) % LANDSCAPE_WIDTH)};
    }
    return made;
}

/* Each place is next to the last, or is the same. */
places walked() {
    places made(COUNT);
    varve_ivec3 at = {LANDSCAPE_WIDTH / 2, LANDSCAPE_HEIGHT / 2, LANDSCAPE_WIDTH / 2};
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t way = varve_mix(2, i) % 6;
        int32_t &moved = way < 2 ? at.x : way < 4 ? at.y : at.z;
        int32_t end = &moved == &at.y ? LANDSCAPE_HEIGHT : LANDSCAPE_WIDTH;
        moved = std::clamp(moved + (way % 2 ? 1 : -1), 0, end - 1);
        made[i] = at;
    }
    return made;
}

/* An empty list of places stands for a scan of every block. */
__attribute__((noinline)) uint64_t read(const tree &grid, const places &blocks) {
    openvdb::tree::ValueAccessor<const tree> accessor(grid);
    uint64_t sum = 0;
    if (blocks.empty()) {
        each_block([&](varve_ivec3 at) { sum += accessor.getValue(coord(at)); });
    }
    for (varve_ivec3 at : blocks) {
        sum += accessor.getValue(coord(at));
    }
    return sum;
}

__attribute__((noinline)) void write(tree &grid, const places &blocks) {
    openvdb::tree::ValueAccessor<tree> accessor(grid);
    size_t i = 0;
    if (blocks.empty()) {
        each_block([&](varve_ivec3 at) {
            accessor.setValueOnly(coord(at), static_cast<uint16_t>(i++ % 4));
        });
    }
    for (varve_ivec3 at : blocks) {
        accessor.setValueOnly(coord(at), static_cast<uint16_t>(i++ % 4));
    }
}

uint64_t read(landscape *land, const places &blocks) {
    return blocks.empty() ? landscape_scan(land) : landscape_read(land, blocks.data(), COUNT);
}

void write(landscape *land, const places &blocks) {
    blocks.empty() ? landscape_overwrite(land) : landscape_write(land, blocks.data(), COUNT);
}

template <typename Work> double seconds(Work work) {
    std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/* Prints the best of a few rounds. False if the two sides disagree. */
bool compare(const char *name, const char *heightmap, const tree &original, const places &blocks,
             bool writes) {
    double ours = 1e9, theirs = 1e9;
    bool agree = true;
    for (int round = 0; round < ROUNDS; round++) {
        landscape *land = landscape_open(heightmap);
        tree grid(original);
        uint64_t our_sum = landscape_scan(land), their_sum = read(grid, {});
        if (writes) {
            ours = std::min(ours, seconds([&] { write(land, blocks); }));
            theirs = std::min(theirs, seconds([&] { write(grid, blocks); }));
            our_sum = landscape_scan(land);
            their_sum = read(grid, {});
        } else {
            ours = std::min(ours, seconds([&] { our_sum = read(land, blocks); }));
            theirs = std::min(theirs, seconds([&] { their_sum = read(grid, blocks); }));
        }
        agree = agree && our_sum == their_sum;
        landscape_close(land);
    }
    double scale = 1e9 / static_cast<double>(blocks.empty() ? VOLUME : COUNT);
    std::printf("%-16s %8.2f %8.2f %7.2fx%s\n", name, ours * scale, theirs * scale, theirs / ours,
                agree ? "" : "  THE BLOCKS DIFFER");
    return agree;
}

bool compare_all(const char *heightmap) {
    /* Freed memory is kept, so that after the first round neither side waits for the kernel. */
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    tree original(0);
    landscape *land = landscape_open(heightmap);
    {
        openvdb::tree::ValueAccessor<tree> accessor(original);
        each_block([&](varve_ivec3 at) {
            accessor.setValueOnly(coord(at), static_cast<uint16_t>(landscape_read(land, &at, 1)));
        });
    }
    landscape_close(land);
    original.prune();

    places random = scattered(), walk = walked();
    std::printf("%-16s %8s %8s %8s\n", "ns a block", "Varve", "OpenVDB", "ratio");
    bool agree = true;
    for (bool writes : {false, true}) {
        agree &=
            compare(writes ? "random writes" : "random reads", heightmap, original, random, writes);
        agree &=
            compare(writes ? "walking writes" : "walking reads", heightmap, original, walk, writes);
        agree &=
            compare(writes ? "scanning writes" : "scanning reads", heightmap, original, {}, writes);
    }
    return agree;
}

} // namespace

int main(int argc, char **argv) {
    try {
        return compare_all(argc > 1 ? argv[1] : nullptr) ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 3;
    }
}
