<!-- Free bodies whose frames move to their principal axes, two whose frames stay, and a free joint's spring. -->
<mujoco>
  <compiler alignfree="true"/>
  <default><geom type="box" size="0.1 0.2 0.3" pos="0.1 0.05 -0.2" euler="10 20 30" density="20"/></default>
  <worldbody>
    <body name="one" pos="0 0 1" euler="5 10 15"><freejoint/><geom/><site name="jet" pos="0.1 0 0" euler="20 0 40"/></body>
    <body name="two" pos="1 0 1"><freejoint/><geom/><geom pos="0.3 0.4 0.1" euler="50 0 10"/></body>
    <body name="diagonal"><freejoint/><inertial pos="0.1 0.2 0" euler="0 30 5" mass="1" diaginertia="0.1 0.2 0.25"/></body>
    <body name="full"><freejoint/><inertial pos="0.1 0.2 0" mass="1" fullinertia="0.1 0.2 0.25 0.01 0.02 0.03"/></body>
    <body name="kept"><freejoint align="false"/><geom/></body>
    <body name="sprung" pos="0.3 0.2 1" euler="40 10 15">
      <joint type="free" stiffness="30 20 10"/>
      <geom/>
      <body><geom/></body>
    </body>
  </worldbody>
  <actuator><motor site="jet" gear="10 20 30 4 5 6"/></actuator>
</mujoco>
