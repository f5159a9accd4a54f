//! Free joints: the mass matrix by the velocities, and small motions on the tangent space.

use qddot_analysis::{evaluate, linearize, linearize_in_formulas};

use super::*;

const TUMBLING: &str = "gravity = '-g*world.z'
    parameters = { g = 9.81, m = 2, A = 0.3, B = 0.5, C = 0.6 }
    coordinates = { J_qx = 0.1, J_qy = -0.5, J_qz = 0.7 }
    speeds = { J_vx = 1, J_vy = -2, J_vz = 0.5, J_wx = 0.3, J_wy = 1.1, J_wz = -0.7 }
    bodies.J = { joint = 'free', mass = 'm', inertia = ['A', 'B', 'C'] }
    outputs = { axes = 'axes(J)' }";

/// v' = Rᵀ g − ω × v, Euler's equations, x' = R v and r' = δω − ω × r, differentiated by hand.
#[test]
fn a_tumbling_body_has_the_newton_euler_jacobian() {
    use nalgebra::{DMatrix, Matrix3, Vector3};
    let model = read(TUMBLING);
    let (equations, state) = (model.equations(), start(&model.equations()));
    let at = evaluate(&model, &state).unwrap();
    let diagonal = DMatrix::from_diagonal(&vec![2.0, 2.0, 2.0, 0.3, 0.5, 0.6].into());
    assert_close(&at.mass_matrix.concat(), diagonal.as_slice(), 1e-14);

    let (turn, inertia) =
        (Matrix3::from_row_slice(&at.matrices["axes"].concat()), Matrix3::from_diagonal(&[0.3, 0.5, 0.6].into()));
    let (v, w, down) = (Vector3::new(1.0, -2.0, 0.5), Vector3::new(0.3, 1.1, -0.7), Vector3::new(0.0, 0.0, -9.81));
    let euler = inertia.try_inverse().unwrap() * ((inertia * w).cross_matrix() - w.cross_matrix() * inertia);
    let blocks = [
        (0, 1, -turn * v.cross_matrix()),
        (0, 2, turn),
        (1, 1, -w.cross_matrix()),
        (1, 3, Matrix3::identity()),
        (2, 1, (turn.transpose() * down).cross_matrix()),
        (2, 2, -w.cross_matrix()),
        (2, 3, v.cross_matrix()),
        (3, 3, euler),
    ];
    let mut expected = DMatrix::zeros(12, 12);
    blocks.iter().for_each(|(i, j, block)| expected.view_mut((3 * i, 3 * j), (3, 3)).copy_from(block));
    let linear = linearize(&equations, &state, &Default::default()).unwrap();
    assert_eq!(linear.states[2..7], ["J_z", "J_rx", "J_ry", "J_rz", "J_vx"]);
    assert_close(&linear.a.concat(), expected.transpose().as_slice(), 1e-12);

    let formulas = linearize_in_formulas(&equations, Some(&state), &Default::default()).unwrap();
    assert_close(&formulas.model.evaluate(&formulas.a.concat(), &state).unwrap(), &linear.a.concat(), 1e-9);
}
