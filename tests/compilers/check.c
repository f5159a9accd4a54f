/* Checks the code generated from probe.toml against the C library, on a host or an AVR. */
#include <float.h>
#include <math.h>
#include <stddef.h>

#include "probe.h"

#if defined(SCALAR_f32)
typedef float real;
#else
typedef double real;
#endif

static bool is_near(double found, double wanted, double size) {
    return fabs(found - wanted) <= 4 * size * (sizeof(real) == 4 ? FLT_EPSILON : DBL_EPSILON);
}

/* The number of the first check that fails, or 0. */
static int failure(void) {
    probe_parameters parameters = probe_default_parameters;
    probe_model model;
    probe_prepare(&model, &parameters);
    real state[PROBE_STATES] = {0}, found[3];

    const real farthest = sizeof(real) == 4 ? 1e4 : 1e6;
    for (int i = -300; i <= 300; ++i) {
        const real share = (real)i / 301, theta = state[PROBE_STATE_theta] = farthest * share * share * share;
        if (!probe_outputs(&model, 0, state, NULL, found)) return 1;
        if (!is_near(found[0], sin(theta), fabs(sin(theta))) || !is_near(found[1], cos(theta), fabs(cos(theta)))) return 2;
        if (!probe_accelerations(&model, 0, state, NULL, found) || !is_near(found[0], -21.8 * sin(theta), 21.8)) return 3;
    }

    const real broken[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 3 * PROBE_STATES; ++i) {
        state[i / 3] = broken[i % 3];
        if (probe_accelerations(&model, 0, state, NULL, found)) return 4;
        state[i / 3] = 0;
    }
    state[PROBE_STATE_x] = -2;
    if (probe_outputs(&model, 0, state, NULL, found)) return 5;

    /* Rounding leaves some of these pivots a little off zero. */
    for (int i = 1; i < 30; ++i) {
        parameters.m = (real)i / 7;
        parameters.e = 0;
        probe_prepare(&model, &parameters);
        if (probe_accelerations(&model, 0, state, NULL, found)) return 6;
    }
    return 0;
}

#ifdef __AVR__
#include <avr/io.h>
#include <avr/sleep.h>

int main(void) {
    const int code = failure();
    char failed[] = "failed 0\n";
    failed[7] += code;
    UCSR0B = 1 << TXEN0;
    for (const char *letter = code ? failed : "passed\n"; *letter; ++letter) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *letter;
    }
    /* With interrupts off, this ends the emulation. */
    sleep_mode();
}
#else
int main(void) { return failure(); }
#endif
