<!-- Every way to take a mass from a mesh. -->
<mujoco>
  <compiler meshdir="parts"/>
  <default><mesh scale="0.1 0.05 0.08"/><geom type="mesh"/><joint type="ball"/></default>
  <asset>
    <mesh file="notch.obj"/>
    <mesh name="exact" file="notch.obj" inertia="exact" scale="-0.1 0.1 0.1" refpos="1 0 0" refquat="1 0.2 0 0.4"/>
    <mesh name="convex" file="notch.obj" inertia="convex"/>
    <mesh name="shell" file="notch.obj" inertia="shell"/>
    <mesh name="cloud" vertex="0 0 0  2 0 0  0 2 0  0 0 2  0.2 0.2 0.2  2 2 0  1 1 0"/>
  </asset>
  <worldbody>
    <body><joint/><geom mesh="notch"/></body>
    <body><joint/><geom mesh="exact" euler="0 30 0"/></body>
    <body><joint/><geom mesh="convex"/><geom mesh="shell" density="20"/><geom mesh="cloud" mass="2"/></body>
    <body><joint/><geom mesh="exact" type="capsule" fitscale="0.8"/><geom mesh="convex" type="box"/></body>
  </worldbody>
</mujoco>
