<!-- Every equality: a tilted planar linkage on a turntable, a welded pair, and gears. -->
<mujoco>
  <default><geom type="capsule" size="0.02" fromto="0 0 0 0.3 0 0.1"/></default>
  <worldbody>
    <body name="table">
      <joint name="table"/><geom/>
      <frame euler="20 0 30">
        <body name="crank" euler="0 -70 0">
          <joint name="crank" axis="0 1 0"/><geom/>
          <body name="coupler" pos="0.3 0 0.1" euler="0 60 0"><joint name="coupler" axis="0 1 0"/><geom/></body>
        </body>
        <body name="rocker" pos="0.5 0.1 0"><joint name="rocker" axis="0 1 0"/><geom/></body>
      </frame>
    </body>
    <body name="left" pos="0 1 0" euler="10 20 30"><freejoint/><geom/></body>
    <body name="right" pos="0.2 1.3 0"><freejoint/><geom/><site name="eye" pos="0.1 0 0"/></body>
    <body name="small" pos="0 2 0"><joint name="small" axis="0 1 0" ref="10"/><geom/></body>
    <body name="large" pos="1 2 0"><joint name="large" axis="1 0 0" ref="-5"/><geom/></body>
    <site name="nail" pos="0.3 1.3 0"/>
  </worldbody>
  <equality>
    <connect name="pin" body1="coupler" body2="rocker" anchor="0.3 0 0.1"/>
    <weld name="glue" body1="left" body2="right" anchor="0.1 0.1 0"/>
    <connect site1="eye" site2="nail"/>
    <joint name="gears" joint1="small" joint2="large" polycoef="0 -2 0.3"/>
    <weld body1="large" active="false"/>
  </equality>
</mujoco>
