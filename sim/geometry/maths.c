/* Elementary functions from the operations that IEEE 754 rounds alike everywhere. Each reduces its
 * argument to a short range and sums a Taylor series there, to within a few units in the last
 * place. Changing any of them changes every subsystem's bits. */
#include <varve/maths.h>

/* Each constant is split so that its head times a small integer is exact. */
static const double half_pi_head = 0x1.921fb544p+0, half_pi_tail = 0x1.0b4611a626331p-34;
static const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;

static double polynomial(const double *terms, size_t count, double x) {
    double sum = terms[count - 1];
    for (size_t i = count - 1; i-- > 0;) {
        sum = sum * x + terms[i];
    }
    return sum;
}

/* The sine of quarters * 90 degrees + x, for x within 45 degrees. */
static double sine_from_quarter(double quarters, double x) {
    static const double odd[] = {
        -1 / 6.0,        1 / 120.0,        -1 / 5040.0,          1 / 362880.0,
        -1 / 39916800.0, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0};
    static const double even[] = {
        -1 / 2.0,       1 / 24.0,        -1 / 720.0,         1 / 40320.0,
        -1 / 3628800.0, 1 / 479001600.0, -1 / 87178291200.0, 1 / 20922789888000.0};
    int64_t quarter = (int64_t)quarters & 3;
    double square = x * x;
    double value = quarter & 1 ? 1 + square * polynomial(even, VARVE_COUNT(even), square)
                               : x + x * square * polynomial(odd, VARVE_COUNT(odd), square);
    return quarter & 2 ? 0 - value : value;
}

static double sine_of_radians(double angle, double shift) {
    if (!isfinite(angle)) {
        return NAN;
    }
    if (fabs(angle) > 1e6) {
        angle = fmod(angle, 2 * VARVE_PI);
    }
    double quarters = rint(angle * (2 / VARVE_PI));
    return sine_from_quarter(quarters + shift,
                             angle - quarters * half_pi_head - quarters * half_pi_tail);
}

static double sine_of_degrees(double angle, double shift) {
    if (!isfinite(angle)) {
        return NAN;
    }
    angle = fmod(angle, 360);
    double quarters = rint(angle / 90);
    return sine_from_quarter(quarters + shift, (angle - quarters * 90) * (VARVE_PI / 180));
}

double varve_sin(double angle) {
    return sine_of_radians(angle, 0);
}

double varve_cos(double angle) {
    return sine_of_radians(angle, 1);
}

double varve_sin_degrees(double angle) {
    return sine_of_degrees(angle, 0);
}

double varve_cos_degrees(double angle) {
    return sine_of_degrees(angle, 1);
}

/* 1 + s/3 + s^2/5 + ..., for s within 0.04 of zero. */
static double odd_series(double s) {
    static const double terms[] = {1,        1 / 3.0,  1 / 5.0,  1 / 7.0,  1 / 9.0,  1 / 11.0,
                                   1 / 13.0, 1 / 15.0, 1 / 17.0, 1 / 19.0, 1 / 21.0, 1 / 23.0};
    return polynomial(terms, VARVE_COUNT(terms), s);
}

double varve_atan2(double y, double x) {
    double across = fabs(x), up = fabs(y);
    if (across == 0 && up == 0) {
        return 0;
    }
    double t = up > across ? across / up : up / across;
    t /= 1 + sqrt(1 + t * t); /* each of these halves the angle */
    t /= 1 + sqrt(1 + t * t);
    double angle = 4 * t * odd_series(-t * t);
    angle = up > across ? VARVE_PI / 2 - angle : angle;
    angle = x < 0 ? VARVE_PI - angle : angle;
    return y < 0 ? -angle : angle;
}

double varve_exp(double x) {
    static const double terms[] = {1,
                                   1,
                                   1 / 2.0,
                                   1 / 6.0,
                                   1 / 24.0,
                                   1 / 120.0,
                                   1 / 720.0,
                                   1 / 5040.0,
                                   1 / 40320.0,
                                   1 / 362880.0,
                                   1 / 3628800.0,
                                   1 / 39916800.0,
                                   1 / 479001600.0,
                                   1 / 6227020800.0};
    if (isnan(x)) {
        return NAN;
    }
    x = varve_clamp(x, -800, 800);
    double twos = rint(x / (ln2_head + ln2_tail));
    double rest = x - twos * ln2_head - twos * ln2_tail;
    return ldexp(polynomial(terms, VARVE_COUNT(terms), rest), (int)twos);
}

double varve_log(double x) {
    if (!(x > 0) || isinf(x)) {
        return x == 0 ? -INFINITY : x > 0 ? INFINITY : NAN;
    }
    int twos;
    double fraction = frexp(x, &twos);
    if (fraction < 0.7071) {
        fraction *= 2;
        twos--;
    }
    double t = (fraction - 1) / (fraction + 1);
    return twos * ln2_head + (2 * t * odd_series(t * t) + twos * ln2_tail);
}

double varve_cbrt(double x) {
    if (x == 0 || !isfinite(x)) {
        return x;
    }
    double root = varve_exp(varve_log(fabs(x)) / 3);
    root -= (root - fabs(x) / (root * root)) / 3;
    return x < 0 ? -root : root;
}

/* Turns the plane of two components from the first towards the second. */
static void turn(double *first, double *second, double sine, double cosine) {
    double a = *first, b = *second;
    *first = cosine * a - sine * b + 0; /* adding 0 leaves no negative zeros */
    *second = sine * a + cosine * b + 0;
}

varve_axes varve_rotation(varve_vec3 degrees) {
    varve_vec3 sine = {varve_sin_degrees(degrees.x), varve_sin_degrees(degrees.y),
                       varve_sin_degrees(degrees.z)};
    varve_vec3 cosine = {varve_cos_degrees(degrees.x), varve_cos_degrees(degrees.y),
                         varve_cos_degrees(degrees.z)};
    varve_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (varve_vec3 *axis = axes; axis < axes + 3; axis++) {
        turn(&axis->y, &axis->z, sine.x, cosine.x);
        turn(&axis->z, &axis->x, sine.y, cosine.y);
        turn(&axis->x, &axis->y, sine.z, cosine.z);
    }
    return (varve_axes){axes[0], axes[1], axes[2]};
}
