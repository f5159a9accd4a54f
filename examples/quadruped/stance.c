/*
 * A quadruped that sways on four planted feet. The controller finds the stance forces that the trunk's motion takes,
 * and from those the joints' torques. The plant knows only the torques, and must find the same forces.
 *
 *     qddot generate quadruped.toml --fold --with inverse_dynamics,multipliers,step --frame foot_1,foot_2,foot_3,foot_4 -o dog.c
 *     cc -O1 stance.c dog.c -lm -o stance && ./stance
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "dog.h"

/* The velocities are the trunk's six, and then three for each leg. */
enum { LEGS = 4, TRUNK = 6, VELOCITIES = TRUNK + 3 * LEGS };

static const double DT = 0.002, FRICTION = 0.6;

/* Replaces b by the solution of a x = b, for the first n rows and columns. */
static void solve(int n, double a[TRUNK][TRUNK], double b[TRUNK]) {
    for (int k = 0; k < n; ++k) {
        int best = k;
        for (int i = k; i < n; ++i) best = fabs(a[i][k]) > fabs(a[best][k]) ? i : best;
        for (int j = 0; j <= n; ++j) {
            double *own = j < n ? &a[k][j] : &b[k], *other = j < n ? &a[best][j] : &b[best], kept = *own;
            *own = *other;
            *other = kept;
        }
        for (int i = 0; i < n; ++i) {
            const double share = i == k ? 0 : a[i][k] / a[k][k];
            for (int j = 0; j < n; ++j) a[i][j] -= share * a[k][j];
            b[i] -= share * b[k];
        }
    }
    for (int i = 0; i < n; ++i) b[i] /= a[i][i];
}

/* The trunk is to go round a circle, bob and twist, and come to rest after three seconds. */
static void wanted_error(double t, const double *state, double error[TRUNK]) {
    const double size = t < 3 ? pow(sin(acos(-1) * t / 3), 2) : 0;
    const double offsets[TRUNK] = {0.04 * cos(4 * t), 0.03 * sin(4 * t), -0.03 * sin(6 * t), 0, 0, 0.15 * sin(3 * t)};
    for (int i = 0; i < 3; ++i) {
        error[i] = dog_initial_state[DOG_STATE_trunk_x + i] + size * offsets[i] - state[DOG_STATE_trunk_x + i];
        /* For a small turn, the rotation vector is twice the quaternion's vector part. */
        error[3 + i] = size * offsets[3 + i] - 2 * state[DOG_STATE_trunk_qx + i];
    }
}

static bool control(const dog_model *model, double t, const double *state, double forces[LEGS][3], double *torques) {
    const double none[DOG_INPUTS] = {0};
    dog_frame_result feet[LEGS];
    bool valid = dog_frame_foot_1(model, t, state, none, &feet[0]);
    valid &= dog_frame_foot_2(model, t, state, none, &feet[1]);
    valid &= dog_frame_foot_3(model, t, state, none, &feet[2]);
    valid &= dog_frame_foot_4(model, t, state, none, &feet[3]);

    /* The trunk's acceleration comes from feedback, and each leg's keeps its foot still: J v' + bias = 0. */
    double accelerations[VELOCITIES], error[TRUNK];
    wanted_error(t, state, error);
    for (int i = 0; i < TRUNK; ++i) accelerations[i] = 400 * error[i] - 40 * state[DOG_STATE_trunk_vx + i];
    for (int leg = 0; leg < LEGS; ++leg) {
        double own[TRUNK][TRUNK], rest[TRUNK];
        for (int i = 0; i < 3; ++i) {
            memcpy(own[i], &feet[leg].jacobian[i][TRUNK + 3 * leg], sizeof(double[3]));
            rest[i] = -feet[leg].bias[i];
            for (int j = 0; j < TRUNK; ++j) rest[i] -= feet[leg].jacobian[i][j] * accelerations[j];
        }
        solve(3, own, rest);
        memcpy(&accelerations[TRUNK + 3 * leg], rest, sizeof(double[3]));
    }

    /* The trunk has no motor, so the feet supply its six rows of the inverse dynamics, by the least forces that do. */
    double needed[VELOCITIES], gram[TRUNK][TRUNK] = {{0}};
    valid &= dog_inverse_dynamics(model, t, state, none, accelerations, needed);
    for (int row = 0; row < 3 * LEGS; ++row) {
        const double *entries = feet[row / 3].jacobian[row % 3];
        for (int i = 0; i < TRUNK; ++i)
            for (int j = 0; j < TRUNK; ++j) gram[i][j] += entries[i] * entries[j];
    }
    solve(TRUNK, gram, needed);

    /* The motors supply the rest of the legs' rows. */
    memcpy(torques, &needed[TRUNK], sizeof(double[DOG_INPUTS]));
    for (int row = 0; row < 3 * LEGS; ++row) {
        const double *entries = feet[row / 3].jacobian[row % 3];
        double force = 0;
        for (int i = 0; i < TRUNK; ++i) force += entries[i] * needed[i];
        for (int i = 0; i < DOG_INPUTS; ++i) torques[i] -= entries[TRUNK + i] * force;
        forces[row / 3][row % 3] = force;
    }
    return valid;
}

int main(void) {
    dog_model model;
    dog_prepare(&model);
    double state[DOG_STATES], forces[LEGS][3], disagreement = 0, farthest = 0;
    memcpy(state, dog_initial_state, sizeof state);
    bool holds = true;
    puts("   t      FL      FR      HL      HR   (upward force, N)");
    for (int tick = 0; tick <= 2000; ++tick) {
        const double t = tick * DT;
        double torques[DOG_INPUTS], felt[DOG_MULTIPLIERS], next[DOG_STATES];
        bool valid = control(&model, t, state, forces, torques);
        /* The plant. On a real machine, write the torques to the motors here, wait, and read the sensors. */
        valid &= dog_multipliers(&model, t, state, torques, felt);
        valid &= dog_step(&model, t, state, torques, DT, next);
        if (!valid) return puts("invalid state: cut the motors"), 1;
        memcpy(state, next, sizeof state);

        for (int i = 0; i < 3 * LEGS; ++i) disagreement = fmax(disagreement, fabs(felt[i] - forces[i / 3][i % 3]));
        for (int leg = 0; leg < LEGS; ++leg) holds &= hypot(forces[leg][0], forces[leg][1]) < FRICTION * forces[leg][2];
        farthest = fmax(farthest, fabs(state[DOG_STATE_trunk_x]));
        if (tick % 250 == 0) printf("%4.1f %7.2f %7.2f %7.2f %7.2f\n", t, forces[0][2], forces[1][2], forces[2][2], forces[3][2]);
    }
    /* The model's masses add up to 10 kg. */
    const double borne = (forces[0][2] + forces[1][2] + forces[2][2] + forces[3][2]) / 9.81;
    printf("at rest the feet bear %.4f kg; controller and plant differ by at most %.1e N\n", borne, disagreement);
    if (!holds) puts("a foot would have slipped or lifted");
    return !(holds && farthest > 0.02 && disagreement < 1e-8 && fabs(borne - 10) < 1e-3);
}
