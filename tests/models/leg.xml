<!-- A leg on a vertical rail, above a floor. -->
<mujoco>
  <default>
    <geom type="capsule" size="0.03"/>
    <joint axis="0 1 0" armature="0.01" damping="0.1"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 0.1"/>
    <body name="trunk" pos="0 0 1">
      <joint name="height" type="slide" axis="0 0 1" ref="1" armature="0" damping="0"/>
      <geom type="box" size="0.1 0.06 0.05" mass="4"/>
      <body name="thigh">
        <joint name="hip" range="-60 60"/>
        <geom fromto="0 0 0 0.1 0 -0.3"/>
        <body name="shank" pos="0.1 0 -0.3">
          <joint name="knee" range="-30 110"/>
          <geom name="shin" fromto="0 0 0 -0.1 0 -0.3"/>
          <site name="foot" pos="-0.1 0 -0.3"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="hip" gear="20" ctrlrange="-1 1"/>
    <position joint="knee" kp="50" kv="2"/>
  </actuator>
</mujoco>
