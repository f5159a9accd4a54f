import numpy as np

CART_MASS, POLE_MASS = 1.13, 0.27
LENGTH, GRAVITY = 0.61, 9.81


def dynamics(t: float, y: np.ndarray, force: float) -> np.ndarray:
    s, c = np.sin(y[1]), np.cos(y[1])
    arm = POLE_MASS * LENGTH
    inertia = np.array([[CART_MASS + POLE_MASS, arm * c], [arm * c, arm * LENGTH]])
    loads = np.array([force + arm * y[3] ** 2 * c, arm * GRAVITY * s])
    accelerations = np.linalg.solve(inertia, loads)
    return np.concatenate([y[2:], accelerations])
