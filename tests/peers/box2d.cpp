/* A whole step of blood, for each of a million moving drops among 200 obstacles, against one
 * b2World::RayCast along the same drop's move. */
#include <varve/varve.h>

#include <box2d/box2d.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int COLUMNS = 20, ROWS = 10; /* of obstacles, one in each plot */
constexpr double PLOT = 4;
constexpr int DROPS = 1000000, BURSTS = 2000;
constexpr int WARM_FRAMES = 120, ROUNDS = 9, FRAMES_PER_ROUND = 5;
constexpr double DT = 1.0 / 60, GRAVITY = -9.81;

using loop = std::vector<b2Vec2>;

struct move {
    b2Vec2 from, to;
};

void must(varve_status status, const varve_error &error) {
    if (status != VARVE_OK) {
        std::fprintf(stderr, "%s\n", error.message);
        std::exit(2);
    }
}

/* Convex, with three to six corners, anticlockwise. */
std::vector<loop> make_obstacles() {
    std::vector<loop> obstacles;
    for (int n = 0; n < COLUMNS * ROWS; n++) {
        uint64_t stream = varve_mix(1, static_cast<uint64_t>(n));
        int row = n / COLUMNS;
        double x = PLOT * (n % COLUMNS + varve_random_between(stream, 0, 0.35, 0.65));
        double y = PLOT * (row + varve_random_between(stream, 1, 0.35, 0.65));
        double radius = varve_random_between(stream, 2, 0.5, 1.2);
        double turn = varve_random_between(stream, 3, 0, 360);
        int corners = 3 + n % 4;
        obstacles.emplace_back();
        for (int corner = 0; corner < corners; corner++) {
            double angle = turn + 360.0 * corner / corners;
            obstacles.back().emplace_back(x + radius * varve_cos_degrees(angle),
                                          y + radius * varve_sin_degrees(angle));
        }
    }
    return obstacles;
}

loop make_walls() {
    return {{0, 0}, {0, PLOT * ROWS}, {PLOT * COLUMNS, PLOT * ROWS}, {PLOT * COLUMNS, 0}};
}

void add_surface(varve_value *description, const loop &corners) {
    varve_value *surface = varve_set_kind(description, "blood.surfaces[]", VARVE_OBJECT);
    for (size_t i = 0; i <= corners.size(); i++) {
        double point[] = {corners[i % corners.size()].x, corners[i % corners.size()].y};
        varve_set_numbers(surface, "points[]", point, 2);
    }
}

void step(varve_world *world, int frames) {
    varve_error error;
    for (int frame = 0; frame < frames; frame++) {
        must(varve_world_step(world, &error), error);
    }
}

/* Bursts go off along the lanes between the plots. Nothing takes energy, so no drop settles. */
varve_world *make_world(const std::vector<loop> &obstacles, uint32_t threads, varve_kernel kernel) {
    varve_value *description = varve_value_create(nullptr);
    varve_set_number(description, "blood.capacity", DROPS);
    varve_set_number(description, "blood.bounce", 1);
    varve_set_number(description, "blood.stickiness", 0);
    varve_set_number(description, "blood.damping", 0);
    for (const loop &obstacle : obstacles) {
        add_surface(description, obstacle);
    }
    add_surface(description, make_walls());
    varve_options options = {};
    options.size = sizeof options;
    options.threads = threads;
    options.kernel = kernel;
    varve_world *world;
    varve_error error;
    must(varve_world_create(description, &options, &world, &error), error);
    varve_value_destroy(description);

    for (uint64_t n = 0; n < BURSTS; n++) {
        double position[] = {varve_random_between(2, n, 0.1, PLOT * COLUMNS - 0.1),
                             PLOT * static_cast<double>(1 + n % (ROWS - 1))};
        varve_value *burst = varve_value_create(nullptr);
        varve_set_numbers(burst, "position", position, 2);
        varve_set_number(burst, "count", double{DROPS} / BURSTS);
        varve_set_number(burst, "spread", 8);
        must(varve_world_command(world, "blood.burst", burst, &error), error);
        varve_value_destroy(burst);
    }
    must(varve_world_start(world, &error), error);
    step(world, WARM_FRAMES);
    return world;
}

void add_fixtures(b2World &world, const std::vector<loop> &obstacles) {
    b2BodyDef fixed;
    for (const loop &obstacle : obstacles) {
        b2PolygonShape polygon;
        polygon.Set(obstacle.data(), static_cast<int32>(obstacle.size()));
        world.CreateBody(&fixed)->CreateFixture(&polygon, 0);
    }
    loop walls = make_walls();
    b2ChainShape chain;
    chain.CreateLoop(walls.data(), static_cast<int32>(walls.size()));
    world.CreateBody(&fixed)->CreateFixture(&chain, 0);
}

std::vector<varve_vec2> read(const varve_world *world, const char *array) {
    varve_view view = {};
    view.size = sizeof view;
    varve_error error;
    must(varve_world_view(world, "blood", array, &view, &error), error);
    std::vector<varve_vec2> rows(view.shape[0]);
    varve_view_read(&view, nullptr, nullptr, rows.data());
    return rows;
}

/* Where each drop will go in the next frame, if it hits nothing. */
std::vector<move> next_moves(const varve_world *world) {
    std::vector<varve_vec2> at = read(world, "position"), velocity = read(world, "velocity");
    std::vector<move> moves(at.size());
    for (size_t i = 0; i < at.size(); i++) {
        moves[i].from.Set(static_cast<float>(at[i].x), static_cast<float>(at[i].y));
        moves[i].to.Set(static_cast<float>(at[i].x + velocity[i].x * DT),
                        static_cast<float>(at[i].y + (velocity[i].y + GRAVITY * DT / 2) * DT));
    }
    return moves;
}

struct nearest_hit : b2RayCastCallback {
    bool hit = false;
    float ReportFixture(b2Fixture *, const b2Vec2 &, const b2Vec2 &, float fraction) override {
        hit = true;
        return fraction;
    }
};

bool hits(const b2World &world, const move &ray) {
    nearest_hit callback;
    if (ray.from != ray.to) {
        world.RayCast(&callback, ray.from, ray.to);
    }
    return callback.hit;
}

/* The drops that Box2D says will hit are the ones that leave their parabola, but for the few that
 * single precision cannot tell from the surface. */
bool agree(varve_world *world, const b2World &peer) {
    std::vector<move> moves = next_moves(world);
    std::vector<varve_vec2> before = read(world, "velocity");
    step(world, 1);
    std::vector<varve_vec2> after = read(world, "velocity");
    size_t turned = 0, differ = 0, still = 0;
    for (size_t i = 0; i < moves.size(); i++) {
        bool hit =
            fabs(after[i].x - before[i].x) + fabs(after[i].y - before[i].y - GRAVITY * DT) > 1e-9;
        turned += hit;
        differ += hit != hits(peer, moves[i]);
        still += after[i].x == 0 && after[i].y == 0;
    }
    std::printf("%zu drops, %zu of them still; %zu hit in a frame, and Box2D differs on %zu\n",
                moves.size(), still, turned, differ);
    return moves.size() == DROPS && turned > 0 && differ <= turned / 100 && still <= DROPS / 1000;
}

template <typename work> double nanoseconds_each(double count, work run) {
    auto start = std::chrono::steady_clock::now();
    run();
    std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / count;
}

double median(std::vector<double> &values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

} // namespace

int main() {
    std::vector<loop> obstacles = make_obstacles();
    b2World peer({0, static_cast<float>(GRAVITY)});
    add_fixtures(peer, obstacles);
    /* What consoles have, and then the widest that this processor does. */
    varve_kernel kernel =
        varve_kernel_available(VARVE_KERNEL_AVX2) ? VARVE_KERNEL_AVX2 : VARVE_KERNEL_AUTO;
    varve_world *worlds[] = {make_world(obstacles, 1, kernel), make_world(obstacles, 2, kernel),
                             make_world(obstacles, 1, VARVE_KERNEL_AUTO)};

    /* They take turns, so that a busy spell on the machine slows them alike. */
    std::vector<double> casts, steps[VARVE_COUNT(worlds)];
    for (int round = 0; round < ROUNDS; round++) {
        std::vector<move> moves = next_moves(worlds[0]);
        casts.push_back(nanoseconds_each(DROPS, [&] {
            for (const move &ray : moves) {
                hits(peer, ray);
            }
        }));
        for (size_t i = 0; i < VARVE_COUNT(worlds); i++) {
            steps[i].push_back(nanoseconds_each(double{DROPS} * FRAMES_PER_ROUND,
                                                [&] { step(worlds[i], FRAMES_PER_ROUND); }));
        }
    }
    double cast = median(casts);
    std::printf("b2World::RayCast          %7.2f ns a ray\n", cast);
    for (size_t i = 0; i < VARVE_COUNT(worlds); i++) {
        const varve_context *context = varve_world_context(worlds[i]);
        std::printf("blood, %-6s threads: %u  %7.2f ns a drop, %.1f times as fast\n",
                    varve_kernel_name(context->kernel), context->workers, median(steps[i]),
                    cast / median(steps[i]));
    }
    bool agreed = agree(worlds[0], peer);
    for (varve_world *world : worlds) {
        varve_world_destroy(world);
    }
    return agreed ? 0 : 1;
}
