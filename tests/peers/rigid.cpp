/* The rigid solver beside Jolt and Bullet, at their default settings, on a pyramid of boxes and on
 * a mix of shapes that fall into a pit. The engines take turns, ten steps at a time. */
#include "rigid.h"

#include <varve/varve.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>

std::vector<varve_vec3> icosahedron_corners() {
    std::vector<varve_vec3> corners;
    double golden = (1 + sqrt(5.0)) / 2, scale = 0.6 / sqrt(1 + golden * golden);
    for (double a : {-scale, scale}) {
        for (double b : {-golden * scale, golden * scale}) {
            corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
        }
    }
    return corners;
}

namespace {

constexpr int STEPS = 300, STEPS_PER_TURN = 10;

void must(varve_status status, const varve_error &error) {
    if (status != VARVE_OK) {
        std::fprintf(stderr, "%s\n", error.message);
        std::exit(2);
    }
}

void set_vector(varve_value *value, const char *key, varve_vec3 v) {
    const double numbers[] = {v.x, v.y, v.z};
    varve_set_numbers(value, key, numbers, 3);
}

void describe_body(varve_value *body, const placed_body &placed) {
    set_vector(body, "position", placed.position);
    varve_set_number(body, "friction", FRICTION);
    varve_set_number(body, "bounce", 0);
    if (placed.kind == form::box) {
        set_vector(body, "size", {1, 1, 1});
    } else if (placed.kind == form::sphere) {
        varve_set_text(body, "shape", "sphere");
        varve_set_number(body, "radius", SPHERE_RADIUS);
    } else if (placed.kind == form::capsule) {
        varve_set_text(body, "shape", "capsule");
        varve_set_number(body, "radius", CAPSULE_RADIUS);
        varve_set_number(body, "height", CAPSULE_HEIGHT);
    } else {
        for (varve_vec3 corner : icosahedron_corners()) {
            set_vector(body, "points[]", corner);
        }
    }
}

struct varve_engine : engine {
    varve_world *world = nullptr;
    varve_error error = {};

    varve_engine(const scene &given, uint32_t threads) {
        varve_value *description = varve_value_create(nullptr);
        varve_set_text(description, "physics.solver", "rigid");
        varve_set_flag(description, "physics.sleep", false);
        int count = 0;
        for (const fixed_box &box : given.solids) {
            varve_value *solid = varve_set_kind(description, "physics.solids[]", VARVE_OBJECT);
            varve_set_text(solid, "id", ("n" + std::to_string(count++)).c_str());
            set_vector(solid, "size", box.size);
            set_vector(solid, "position", box.position);
        }
        for (const placed_body &placed : given.bodies) {
            varve_value *body = varve_set_kind(description, "physics.bodies[]", VARVE_OBJECT);
            varve_set_text(body, "id", ("n" + std::to_string(count++)).c_str());
            describe_body(body, placed);
        }
        varve_options options = {};
        options.size = sizeof options;
        options.threads = threads;
        options.kernel =
            varve_kernel_available(VARVE_KERNEL_AVX2) ? VARVE_KERNEL_AVX2 : VARVE_KERNEL_AUTO;
        must(varve_world_create(description, &options, &world, &error), error);
        varve_value_destroy(description);
        must(varve_world_start(world, &error), error);
    }

    ~varve_engine() override {
        varve_world_destroy(world);
    }

    void step() override {
        must(varve_world_step(world, &error), error);
    }

    varve_vec3 position(size_t body) override {
        return varve_mover_at(varve_world_context(world), body)->shape.centre;
    }
};

/* Square layers of boxes, 1.0625 m apart. The top one is the last. */
scene pyramid(int layers) {
    scene made = {{{{400, 1, 400}, {0, -0.5, 0}}}, {}};
    for (int side = layers; side > 0; side--) {
        for (int row = 0; row < side; row++) {
            for (int column = 0; column < side; column++) {
                made.bodies.push_back({form::box,
                                       {(column - (side - 1) / 2.0) * 1.0625, layers - side + 0.5,
                                        (row - (side - 1) / 2.0) * 1.0625}});
            }
        }
    }
    return made;
}

/* Ten layers of side x side bodies, each shifted at random, over a pit 1.5 m wide for each. */
scene mix(int side) {
    double wall = 0.75 * side + 0.5, length = 2 * wall + 1;
    scene made = {{{{400, 1, 400}, {0, -0.5, 0}},
                   {{1, 40, length}, {-wall, 20, 0}},
                   {{1, 40, length}, {wall, 20, 0}},
                   {{length, 40, 1}, {0, 20, -wall}},
                   {{length, 40, 1}, {0, 20, wall}}},
                  {}};
    for (int i = 0; i < 10 * side * side; i++) {
        uint64_t stream = varve_mix(1, static_cast<uint64_t>(i));
        varve_ivec3 cell = {i % side, i / side / side, i / side % side};
        made.bodies.push_back(
            {static_cast<form>(varve_random(stream, 2) % 4),
             {1.45 * (cell.x - (side - 1) / 2.0) + varve_random_between(stream, 0, -0.12, 0.12),
              1 + 1.45 * cell.y,
              1.45 * (cell.z - (side - 1) / 2.0) + varve_random_between(stream, 1, -0.12, 0.12)}});
    }
    return made;
}

struct entrant {
    const char *name;
    const scene *given;
    std::unique_ptr<engine> made;
    std::vector<double> turns = {}; /* milliseconds a step in each */

    double mean() const {
        return std::accumulate(turns.begin(), turns.end(), 0.0) / static_cast<double>(turns.size());
    }

    /* The median over the turns, which a few that the machine has disturbed do not move. */
    double median_ratio(const entrant &other) const {
        std::vector<double> ratios;
        for (size_t i = 0; i < turns.size(); i++) {
            ratios.push_back(turns[i] / other.turns[i]);
        }
        std::sort(ratios.begin(), ratios.end());
        return (ratios[(ratios.size() - 1) / 2] + ratios[ratios.size() / 2]) / 2;
    }
};

void race(std::vector<entrant> &entrants) {
    for (int turn = 0; turn < STEPS / STEPS_PER_TURN; turn++) {
        for (entrant &each : entrants) {
            auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < STEPS_PER_TURN; i++) {
                each.made->step();
            }
            each.turns.push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
                    .count() /
                STEPS_PER_TURN);
        }
    }
}

/* Prints where an engine has left things. False if a body has gone through the floor. */
bool report(entrant &each, const entrant &ours, bool has_top) {
    size_t count = each.given->bodies.size();
    double lowest = INFINITY, mean = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = std::min(lowest, each.made->position(i).y);
        mean += each.made->position(i).y / static_cast<double>(count);
    }
    std::printf(
        "  %-18s %6zu bodies %8.3f ms %6.2f x Varve's (median turn %5.2f)   mean height %.3f m",
        each.name, count, each.mean(), each.mean() / ours.mean(), each.median_ratio(ours), mean);
    if (has_top) {
        varve_vec3 drift =
            varve_sub(each.made->position(count - 1), each.given->bodies.back().position);
        std::printf("   top box %.1f mm aside, %.1f down",
                    1000 * sqrt(drift.x * drift.x + drift.z * drift.z), -1000 * drift.y);
    }
    std::printf("\n");
    return lowest > 0.2;
}

bool compare(const char *title, const scene &given, const scene *larger, bool has_top) {
    std::vector<entrant> entrants;
    entrants.push_back({"Varve", &given, std::make_unique<varve_engine>(given, 1)});
    entrants.push_back({"Varve, two threads", &given, std::make_unique<varve_engine>(given, 2)});
#ifdef HAS_JOLT
    entrants.push_back({"Jolt", &given, make_jolt(given)});
#endif
    entrants.push_back({"Bullet", &given, make_bullet(given)});
    if (larger != nullptr) {
        entrants.push_back({"Varve, larger", larger, std::make_unique<varve_engine>(*larger, 1)});
    }
    race(entrants);
    std::printf("%s, mean of %d steps\n", title, STEPS);
    bool sound = true;
    for (entrant &each : entrants) {
        sound &= report(each, entrants[0], has_top);
    }
    for (size_t i = 0; i < given.bodies.size(); i++) {
        sound &= varve_length(
                     varve_sub(entrants[0].made->position(i), entrants[1].made->position(i))) == 0;
    }
    return sound;
}

} // namespace

/* With any argument, it leaves out the scenes of ten times the bodies. */
int main(int argc, char ** /*argv*/) {
    scene large_pyramid = pyramid(31), large_mix = mix(32);
    bool sound = compare("Pyramid", pyramid(14), argc > 1 ? nullptr : &large_pyramid, true);
    sound &= compare("Mix", mix(10), argc > 1 ? nullptr : &large_mix, false);
    if (!sound) {
        std::fprintf(stderr, "a body fell through the floor, or two threads changed a result\n");
    }
    return sound ? 0 : 1;
}
