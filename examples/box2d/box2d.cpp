/* A plugin that puts an engine which already exists, Box2D 2.4, under the harness. docs/wrapping.md
 * goes through it.
 *
 *     c++ -std=c++20 -shared -fPIC -O2 $(pkg-config --cflags varve) box2d.cpp -o box2d.so -lbox2d
 *     varve run tower.json --plugin box2d.so
 */
#include <varve/subsystem.h>

#include <box2d/box2d.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <new>
#include <unordered_map>
#include <vector>

namespace {

constexpr float DEGREE = b2_pi / 180;

/* ---- What scenarios write: the engine's own types, with a row for each member ---------------- */

struct box_def {
    varve_id id;
    b2Vec2 position, size;
    float angle, density, friction;
    bool fixed;
};

struct scene_params {
    int32_t iterations;
    VARVE_LIST(box_def) boxes;
};

struct kick_args {
    varve_id id;
    b2Vec2 impulse;
};

struct touch_row {
    varve_id other;
};

const varve_field box_fields[] = {
    {VARVE_FIELD(box_def, id), .help = "The box's name", .required = true,
     .declares = "my-box2d.box"},
    {VARVE_FLOATS_FIELD(box_def, position), .help = "Its centre", .unit = "m", .min = -1000,
     .max = 1000},
    {VARVE_FLOATS_FIELD(box_def, size), .help = "Its width and height", .unit = "m", .initial = 1,
     .min = 0.05, .max = 100},
    {VARVE_FIELD(box_def, angle), .help = "Its turn, anticlockwise", VARVE_ANGLES},
    {VARVE_FIELD(box_def, density), .help = "Its mass by area", .unit = "kg/m2", .initial = 1,
     .min = 0.01, .max = 1e4},
    {VARVE_FIELD(box_def, friction), .help = "Its coefficient of friction", .initial = 0.5,
     .min = 0, .max = 10},
    {VARVE_FIELD(box_def, fixed), .help = "Whether it never moves"},
};
const varve_table box_table = {VARVE_TABLE(box_def, box_fields)};

const varve_field param_fields[] = {
    {VARVE_FIELD(scene_params, iterations), .help = "Passes of the velocity solver", .initial = 8,
     .min = 1, .max = 1000},
    {VARVE_LIST_FIELD(scene_params, boxes), .help = "The bodies", .max_count = 100000,
     .table = &box_table},
};
const varve_table param_table = {VARVE_TABLE(scene_params, param_fields)};

const varve_field kick_fields[] = {
    {VARVE_FIELD(kick_args, id), .help = "The box", .required = true, .refers = "my-box2d.box"},
    {VARVE_FLOATS_FIELD(kick_args, impulse), .help = "What its centre is given", .unit = "N s",
     .min = -1e4, .max = 1e4, .required = true},
};
const varve_table kick_table = {VARVE_TABLE(kick_args, kick_fields)};

/* ---- What comes out -------------------------------------------------------------------------- */

const varve_field touch_fields[] = {
    {VARVE_FIELD(touch_row, other), .help = "The box that it met", .refers = "my-box2d.box"},
};
const varve_table touch_table = {VARVE_TABLE(touch_row, touch_fields)};

enum { EVENT_TOUCHED };
const varve_event_type events[] = {
    {VARVE_EVENT("touched"), .help = "Two boxes began to touch", .table = &touch_table},
};

enum { METRIC_X, METRIC_Y, METRIC_ANGLE };
const varve_quantity metrics[] = {
    {VARVE_QUANTITY("x"), .help = "Its centre's x", .unit = "m", .of = "my-box2d.box"},
    {VARVE_QUANTITY("y"), .help = "Its centre's y", .unit = "m", .of = "my-box2d.box"},
    {VARVE_QUANTITY("angle"), .help = "Its turn", .unit = "deg", .of = "my-box2d.box"},
};

enum { COUNTER_CONTACTS };
const varve_quantity counters[] = {
    {VARVE_QUANTITY("contacts"), .help = "Pairs of boxes whose bounds overlap"},
};

const varve_array arrays[] = {
    {VARVE_ARRAY("corners", VARVE_F32, VARVE_POLYGONS), .unit = "m", .help = "Each box's corners",
     .derived = true, .colour = 0xd98e32},
};

/* ---- The engine ------------------------------------------------------------------------------ */

/* All that Box2D lets out of a body and takes back in. */
struct motion {
    b2Vec2 position, velocity;
    float angle, spin;
    bool awake;
};

const varve_field motion_fields[] = {
    {VARVE_FLOATS_FIELD(motion, position), .help = "Its centre"},
    {VARVE_FLOATS_FIELD(motion, velocity), .help = "How fast that moves"},
    {VARVE_FIELD(motion, angle), .help = "Its turn, in radians"},
    {VARVE_FIELD(motion, spin), .help = "How fast it turns"},
    {VARVE_FIELD(motion, awake), .help = "Whether it is simulated"},
};
const varve_table motion_table = {VARVE_TABLE(motion, motion_fields)};

/* Far beyond any run, and still safe to square as a float. NaN fails every comparison. */
bool is_sound(const motion &now) {
    const float numbers[] = {now.position.x, now.position.y, now.velocity.x,
                             now.velocity.y, now.angle,      now.spin};
    return std::ranges::all_of(numbers, [](float number) { return std::abs(number) < 1e12F; });
}

struct scene final : b2ContactListener {
    varve_context *context = nullptr;
    const scene_params *params = nullptr;
    std::unique_ptr<b2World> world;
    std::vector<b2Body *> bodies;                 /* in the order of the boxes */
    std::unordered_map<varve_id, size_t> indices; /* only ever looked up: its order is no result */
    std::vector<motion> motions;                  /* as of the last frame, or the last load */
    std::vector<std::array<b2Vec2, 4>> corners;
    bool loaded = false;

    varve_id id_of(b2Fixture *fixture) const {
        return params->boxes.items[fixture->GetBody()->GetUserData().pointer].id;
    }

    void BeginContact(b2Contact *contact) override {
        touch_row row = {id_of(contact->GetFixtureB())};
        varve_emit(context, EVENT_TOUCHED, id_of(contact->GetFixtureA()), &row);
    }
};

/* No exception may pass through the C that calls a plugin. */
template <typename work> varve_status guarded(work run) {
    try {
        run();
    } catch (const std::bad_alloc &) {
        return VARVE_NO_MEMORY;
    }
    return VARVE_OK;
}

/* A new world from `motions`, so that nothing is left of the one before. */
void build_world(scene &self) {
    varve_vec3 gravity = self.context->gravity;
    self.world = std::make_unique<b2World>(
        b2Vec2(static_cast<float>(gravity.x), static_cast<float>(gravity.y)));
    self.world->SetContactListener(&self);
    self.bodies.clear();
    for (size_t i = 0; i < self.motions.size(); i++) {
        const box_def &box = self.params->boxes.items[i];
        const motion &now = self.motions[i];
        b2BodyDef def;
        def.type = box.fixed ? b2_staticBody : b2_dynamicBody;
        def.position = now.position;
        def.linearVelocity = now.velocity;
        def.angle = now.angle;
        def.angularVelocity = now.spin;
        def.awake = now.awake;
        def.userData.pointer = i;
        b2PolygonShape shape;
        shape.SetAsBox(box.size.x / 2, box.size.y / 2);
        self.bodies.push_back(self.world->CreateBody(&def));
        self.bodies.back()->CreateFixture(&shape, box.density)->SetFriction(box.friction);
    }
}

/* Copies the engine's state out, so that `visit` and `publish` only have to point at it. */
void read_world(scene &self) {
    for (size_t i = 0; i < self.bodies.size(); i++) {
        const b2Body &body = *self.bodies[i];
        self.motions[i] = {body.GetPosition(), body.GetLinearVelocity(), body.GetAngle(),
                           body.GetAngularVelocity(), body.IsAwake()};
        const auto *shape = static_cast<const b2PolygonShape *>(body.GetFixtureList()->GetShape());
        for (size_t corner = 0; corner < 4; corner++) {
            self.corners[i][corner] = body.GetWorldPoint(shape->m_vertices[corner]);
        }
        varve_id id = self.params->boxes.items[i].id;
        varve_set_metric(self.context, id, METRIC_X, body.GetPosition().x);
        varve_set_metric(self.context, id, METRIC_Y, body.GetPosition().y);
        varve_set_metric(self.context, id, METRIC_ANGLE, body.GetAngle() / DEGREE);
    }
}

/* ---- The callbacks --------------------------------------------------------------------------- */

varve_status create(varve_context *context, const void *params, void **state) {
    return guarded([&] {
        auto *self = new scene;
        *state = self;
        self->context = context;
        self->params = static_cast<const scene_params *>(params);
        for (size_t i = 0; i < self->params->boxes.count; i++) {
            const box_def &box = self->params->boxes.items[i];
            self->indices[box.id] = i;
            self->motions.push_back({box.position, {0, 0}, box.angle * DEGREE, 0, true});
        }
        self->corners.resize(self->motions.size());
        build_world(*self);
    });
}

varve_status start(void *state) {
    read_world(*static_cast<scene *>(state));
    return VARVE_OK;
}

varve_status kick(void *state, const varve_call *call) {
    scene &self = *static_cast<scene *>(state);
    const auto &args = *static_cast<const kick_args *>(call->args);
    auto found = self.indices.find(args.id);
    if (found == self.indices.end()) {
        return varve_refuse(self.context, nullptr, "there is no such box");
    }
    self.bodies[found->second]->ApplyLinearImpulseToCenter(args.impulse, true);
    return VARVE_OK;
}

varve_status step(void *state) {
    scene &self = *static_cast<scene *>(state);
    self.world->Step(static_cast<float>(self.context->dt), self.params->iterations, 3);
    varve_count(self.context, COUNTER_CONTACTS,
                static_cast<uint64_t>(self.world->GetContactCount()));
    read_world(self);
    return VARVE_OK;
}

void visit(void *state, varve_visitor *visitor) {
    scene &self = *static_cast<scene *>(state);
    for (size_t i = 0; i < self.motions.size(); i++) {
        varve_visit_scope(visitor, self.params->boxes.items[i].id);
        varve_visit_record(visitor, "motion", &motion_table, &self.motions[i]);
    }
    if (varve_visiting(visitor) == VARVE_LOADING) {
        self.loaded = true;
    }
}

varve_status check(const void *state) {
    const scene &self = *static_cast<const scene *>(state);
    for (size_t i = 0; i < self.motions.size(); i++) {
        if (!is_sound(self.motions[i])) {
            return varve_fail(self.context, VARVE_BROKEN, "the motion of %s is out of range",
                              varve_name(self.context, self.params->boxes.items[i].id));
        }
    }
    return VARVE_OK;
}

varve_status rebuild(void *state) {
    scene &self = *static_cast<scene *>(state);
    /* A snapshot may hold any numbers, and Box2D takes them on trust. */
    VARVE_TRY(check(state));
    return guarded([&] {
        if (self.loaded) {
            build_world(self);
            self.loaded = false;
        }
        read_world(self);
    });
}

void publish(const void *state, varve_publisher *publisher) {
    const scene &self = *static_cast<const scene *>(state);
    const varve_view view = {.size = sizeof(varve_view),
                             .array = &arrays[0],
                             .rank = 3,
                             .shape = {self.corners.size(), 4, 2},
                             .data = self.corners.data()};
    varve_publish(publisher, &view);
}

void destroy(void *state) {
    delete static_cast<scene *>(state);
}

const varve_command_type commands[] = {
    {VARVE_COMMAND("kick"), .help = "Gives a box an impulse", .table = &kick_table, .apply = kick},
};

const varve_subsystem box2d_subsystem = {
    VARVE_SUBSYSTEM("my-box2d"),
    .help = "Boxes in a plane, simulated by Box2D",
    .stage = VARVE_MOVE,
    .behaviour = 1,
    .params = &param_table,
    VARVE_COMMANDS(commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(arrays),
    VARVE_COUNTERS(counters),
    .create = create,
    .start = start,
    .step = step,
    .visit = visit,
    .rebuild = rebuild,
    .publish = publish,
    .check = check,
    .destroy = destroy,
    .cannot = VARVE_CANNOT_RESTORE, /* Box2D keeps its contacts' impulses to itself */
};

} // namespace

VARVE_PLUGIN(box2d_subsystem)
